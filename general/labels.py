"""The ready-made model's labels, and making a training record that keeps to their types."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from spacy_relex.corpus.record import Record

PERSON, ORG, AGENT, PLACE = ["PERSON"], ["ORG"], ["PERSON", "ORG"], ["GPE", "LOC"]
#: The entity types of each label's head and tail. `guidelines.md` says what the labels mean.
ROLES = {
    "works_for": (PERSON, ORG),
    "leads": (PERSON, ["ORG", "GPE"]),
    "member_of": (PERSON, ORG),
    "founded": (AGENT, ORG),
    "owns": (AGENT, ORG),
    "acquired": (AGENT, ORG),
    "invested_in": (AGENT, ORG),
    "based_in": (ORG, PLACE),
    # spaCy's recognisers take most products for organisations.
    "makes": (ORG, ["PRODUCT", "ORG"]),
    "partner_of": (ORG, ORG),
    "competes_with": (ORG, ORG),
    "lives_in": (PERSON, PLACE),
    "born_in": (PERSON, PLACE),
    "died_in": (PERSON, PLACE),
    "citizen_of": (PERSON, ["GPE", "NORP"]),
    "studied_at": (PERSON, ORG),
    "married_to": (PERSON, PERSON),
    "parent_of": (PERSON, PERSON),
    "sibling_of": (PERSON, PERSON),
    "located_in": ([*PLACE, "FAC"], PLACE),
}
SYMMETRIC = ["competes_with", "married_to", "partner_of", "sibling_of"]
TYPES = {label: [list(pair) for pair in product(*roles)] for label, roles in ROLES.items()}
ENTITY_TYPES = {kind for pairs in TYPES.values() for pair in pairs for kind in pair}

#: A start and an end character, and an entity type.
Mention = tuple[int, int, str]
#: A head, a label and a tail.
Triple = tuple[Mention, str, Mention]


def make_record(
    text: str,
    mentions: Iterable[Mention],
    triples: Iterable[Triple],
    unrelated: Iterable[Sequence[Mention]] = (),
    **fields: Any,
) -> Record:
    """A record with those of the mentions and relations whose types the model takes."""
    kept = sorted({mention for mention in mentions if mention[2] in ENTITY_TYPES})
    numbers = {mention: number for number, mention in enumerate(kept)}
    relations = [
        {"args": [numbers[head], numbers[tail]], "label": label}
        for head, label, tail in dict.fromkeys(triples)
        if [head[2], tail[2]] in TYPES[label] and head[:2] != tail[:2]
    ]
    return Record.model_validate(
        {
            "text": text,
            "spans": [{"start": start, "end": end, "label": kind} for start, end, kind in kept],
            "relations": relations,
            "unrelated": [
                [numbers[each] for each in pair] for pair in unrelated if set(pair) <= set(numbers)
            ],
            **fields,
        }
    )


def overlap(first: Sequence, second: Sequence) -> int:
    """How many characters two mentions share."""
    return max(min(first[1], second[1]) - max(first[0], second[0]), 0)
