"""When two mentions are of the same entity."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence

from spacy.tokens import Span

from ..util.words import word_set

#: A leading "the" and a possessive, which spaCy's English recognisers often include in a span.
TRIMMINGS = re.compile(r"^the | ?['’]s?$")
#: Legal forms that English texts write or leave out at will.
_LEGAL_FORM = re.compile(r",? (inc|incorporated|corp|corporation|ltd|limited|plc|llc|co)$")
TITLES = word_set("""
    capt captain chancellor col colonel dame doctor dr emperor empress gen general gov governor
    judge justice king lady lord lt madame mayor minister miss mme mr mrs ms pope president prince
    princess prof professor queen rep rev reverend sen senator sgt sir
""")
_LEADING_TITLES = re.compile(f"^(({'|'.join(sorted(TITLES))}) )+")
_PERSON_LABELS = frozenset({"person", "per", "pers", "people", "peop", "prs", "persname"})


def normalise(name: str) -> str:
    """Ignore letter case, Unicode's variants, and how words are parted."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def look_up[Value](table: Mapping[str, Value], name: str) -> Value | None:
    """Find a mention among normalised names."""
    key = normalise(name)
    return table.get(key) or table.get(TRIMMINGS.sub("", key))


def is_person(label: str) -> bool:
    """Whether an entity type is the one for people, in any of the usual schemes."""
    return label.casefold() in _PERSON_LABELS


def plain_name(span: Span) -> str:
    """A mention's text without an article or a possessive. "The Hague" keeps its own article."""
    start, end = span.start, span.end
    first, last = span[0], span[-1]
    if end - start > 1 and first.lower_ == "the" and (first.is_lower or first.is_sent_start):
        start += 1
    # With a parse, a possessive can be told from the end of a name such as McDonald's.
    if end - start > 1 and last.text in ("'s", "’s", "'", "’") and last.head.dep_ in ("poss", ""):
        end -= 1
    return " ".join(span.doc[start:end].text.split())


def name_key(name: str, label: str) -> str:
    """What the usual ways to write a name have in common."""
    key = " ".join(TRIMMINGS.sub("", normalise(name)).replace(".", "").split())
    return (_LEADING_TITLES if is_person(label) else _LEGAL_FORM).sub("", key) or normalise(name)


def is_partial_name(key: str, label: str) -> bool:
    """Whether this is a bare surname or first name, which many people share."""
    # In a script without capitals, such as Chinese, a full name may well be one word.
    return is_person(label) and " " not in key and key != key.upper()


def kb_id_of(span: Span) -> str:
    """The span's `kb_id`, or "". spaCy's linker writes NIL for no id."""
    return "" if (kb_id := span.kb_id_) == "NIL" else kb_id


def entity_key(span: Span) -> str:
    """A mention's `kb_id`, or else its normalised name."""
    return kb_id_of(span) or normalise(span.text)


def fact_key(label: str, keys: Sequence[str], symmetric: Collection[str]) -> tuple[str, ...]:
    """What two mentions of one fact share. For a symmetric label, the order is ignored."""
    return label, *(sorted(keys) if label in symmetric else keys)
