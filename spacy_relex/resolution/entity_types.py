"""Giving all mentions of a name one entity type, unless the text shows two bearers of it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

from ..facts.names import is_person
from .first_names import FEMALE_NAMES, MALE_NAMES
from .groups import Name, is_organisation, is_place
from .lexicon import (
    FIRM_PARTS,
    FIRM_VERBS,
    FIRM_WORDS,
    FOUNDING_VERBS,
    HUMAN_VERBS,
    MANAGING_VERBS,
    PERSON_NOUNS,
)
from .syntax import descriptions, is_firm_noun, predicate_of

Kind = Literal["person", "thing"]
#: With this many signs of a person for each sign of a thing, a name is a person's by default.
CLEAR_MAJORITY = 2


def mend_types(names: Sequence[Name], *, reads_context: bool) -> None:
    """Change the labels of names that the recogniser has typed in two ways.

    "Berg" is a person in a text about Ada Berg, whatever its label. But if that text also says
    "founded Berg", or names Berg Holdings, each mention's own context or label decides.
    """
    by_words: dict[tuple[str, ...], list[Name]] = defaultdict(list)
    for name in names:
        by_words[name.words].append(name)
    _mend_full_names(by_words)
    people: dict[tuple[str, ...], str] = {}
    organisations: dict[tuple[str, ...], Name] = {}
    for words, (name, *others) in by_words.items():
        if len(words) > 1:
            [(label, _)] = Counter(each.label for each in [name, *others]).most_common(1)
            if is_person(label):
                people[words[-1:]] = label
            elif is_organisation(label):
                organisations.setdefault(words[:1], name)
                organisations.setdefault(words[:-1], name)
    for words, mentions in by_words.items():
        is_doubtful = words in people or words in organisations
        is_doubtful |= len({name.label for name in mentions}) > 1
        if is_doubtful or (reads_context and any(map(_is_firm_taken_for_person, mentions))):
            kinds = [_kind_from_context(name) if reads_context else None for name in mentions]
            _mend(mentions, kinds, people.get(words), organisations.get(words))


def _mend_full_names(by_words: dict[tuple[str, ...], list[Name]]) -> None:
    """Make "Jane Fonda" a person, whatever its label, if the text has a person called "Fonda"."""
    for words, mentions in by_words.items():
        if 1 < len(words) <= 4 and _is_first_name(words[0]) and words[-1] not in FIRM_WORDS:
            labels = (name.label for name in by_words.get(words[-1:], ()) if is_person(name.label))
            if (label := next(labels, None)) and not any(is_person(n.label) for n in mentions):
                for name in mentions:
                    if not (name.suffix or name.span[0].lower_ == "the"):
                        name.label = label


def _is_first_name(word: str) -> bool:
    return word in MALE_NAMES or word in FEMALE_NAMES


def _is_firm_taken_for_person(name: Name) -> bool:
    """As in "Acme bought Arlo Bakery". Being a verb's subject is too weak a sign of that."""
    if not is_person(name.label) or _is_first_name(name.words[0]):
        return False
    return name.root.dep_ != "nsubj" and _kind_from_context(name) == "thing"


def _mend(
    mentions: Sequence[Name],
    kinds: Sequence[Kind | None],
    person_label: str | None,
    longer: Name | None,
) -> None:
    """`person_label` is set if the words are someone's surname, `longer` if they start a firm's."""
    labels = [label for label, _ in Counter(name.label for name in mentions).most_common()]
    has_person = bool(person_label) or "person" in kinds
    is_firm = longer is not None and (
        not has_person or bool(longer.suffix) or longer.words[-1] in FIRM_WORDS
    )
    has_thing = "thing" in kinds or is_firm
    person_label = person_label or next(filter(is_person, labels), None)
    things = [label for label in labels if not is_person(label)]
    if longer and not any(map(is_place, things[:1])):
        things.insert(0, longer.label)
    # A scheme that has PERSON is spaCy's, whose label for an organisation we know.
    thing_label = things[0] if things else "ORG" if person_label == "PERSON" else None
    # In a biography, the recogniser's label says less about one mention than all the others do.
    n_human = sum(
        kind == "person" if kind else is_person(name.label)
        for name, kind in zip(mentions, kinds, strict=True)
    )
    is_mostly_human = n_human >= CLEAR_MAJORITY * (kinds.count("thing") + is_firm)
    for name, kind in zip(mentions, kinds, strict=True):
        if has_person and has_thing:
            is_human = kind == "person" if kind else is_mostly_human or is_person(name.label)
        else:
            is_human = has_person or (not has_thing and is_person(labels[0]))
        name.label = (person_label if is_human else thing_label) or name.label


def _kind_from_context(name: Name) -> Kind | None:
    root, is_labelled_person = name.root, is_person(name.label)
    if name.title:
        return "person"
    if name.suffix:
        return "person" if is_labelled_person else "thing"
    for noun in descriptions(root):
        if noun in PERSON_NOUNS or is_firm_noun(noun):
            return "person" if noun in PERSON_NOUNS else "thing"
    for clause in root.rights:
        if clause.dep_ == "relcl" and (word := clause.left_edge.lower_) in ("who", "which"):
            return "person" if word == "who" else "thing"
    role, head = root.dep_, root.head.lower_
    if role in ("nsubj", "nsubjpass"):
        verb = predicate_of(root).lower_
        if verb in HUMAN_VERBS:
            return "person"
        is_active_founder = role == "nsubj" and verb in FOUNDING_VERBS
        if verb in FIRM_VERBS and not (
            is_active_founder or (is_labelled_person and verb == "based")
        ):
            return "thing"
    if role == "dobj" and head in FOUNDING_VERBS:
        return "thing"
    if role == "pobj" and head == "of" and root.head.head.lower_ in FIRM_PARTS:
        return "thing"
    if is_labelled_person:
        return None
    # These are too weak to overrule a recogniser that has seen a person.
    is_thing = (
        (role == "dobj" and head in MANAGING_VERBS)
        or (role in ("poss", "compound", "nmod") and head in FIRM_PARTS)
        or (role == "pobj" and head in ("at", "in"))
        or (role == "pobj" and head in ("to", "from", "near") and is_place(name.label))
    )
    return "thing" if is_thing else None
