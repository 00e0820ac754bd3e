"""When two mentions are of the same entity."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

from spacy.tokens import Span

Value = TypeVar("Value")
#: A leading "the" and a possessive, which spaCy's English recognisers often include in a span.
TRIMMINGS = re.compile(r"^the | ?['’]s?$")


def normalise(name: str) -> str:
    """Ignore letter case, Unicode's variants, and how words are parted."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def look_up(table: Mapping[str, Value], name: str) -> Value | None:
    """Find a mention among normalised names."""
    key = normalise(name)
    return table.get(key) or table.get(TRIMMINGS.sub("", key))


def entity_key(span: Span) -> str:
    """A mention's `kb_id`, or else its normalised name. spaCy's linker writes NIL for no id."""
    kb_id = span.kb_id_
    return kb_id if kb_id and kb_id != "NIL" else normalise(span.text)


def fact_key(label: str, keys: Sequence[str], symmetric: Collection[str]) -> tuple[str, ...]:
    """What two mentions of one fact share. For a symmetric label, the order is ignored."""
    return label, *(sorted(keys) if label in symmetric else keys)
