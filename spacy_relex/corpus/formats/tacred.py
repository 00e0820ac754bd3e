"""TACRED's JSON, and that of the PubMed n-ary corpus: inclusive token offsets, and a parse."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...util.errors import RelexError
from ..draft import Draft, read_items
from ..offsets import whole_number
from ..record import Record
from ..source import Source
from ..tokens import Tokens

ROLES = ("subj", "obj", "first", "second", "third")


def recognise(source: Source) -> bool:
    """Whether the items have the offsets of a first role."""
    return bool({"subj_start", "first_start"} & source.keys)


def read(source: Source) -> Iterator[Record]:
    """A record for each item, with its one tuple and its parse."""
    return read_items(source.respelled("token", "relation"), _draft, source.report)


def _draft(place: str, item: dict[str, Any]) -> Draft:
    tokens = Tokens(item["token"])
    draft = Draft(
        tokens,
        place,
        id=item.get("id"),
        tags=item.get("stanford_pos"),
        heads=to_forest([int(head) for head in item.get("stanford_head", ())]) or None,
        deps=item.get("stanford_deprel"),
        complete=False,
    )
    for role in (role for role in ROLES if f"{role}_start" in item):
        where = whole_number(item[f"{role}_start"]), whole_number(item[f"{role}_end"]) + 1
        # The n-ary files give no types. Each of their roles is filled by one kind of entity.
        draft.add_span(role, where, label=item.get(f"{role}_type", role.upper()))
    draft.add_relation(list(draft.spans), item["relation"])
    return draft


def to_forest(heads: Sequence[int]) -> list[int]:
    """From heads that count from 1, with 0 for a root and -1 for a detached token, to spaCy's.

    A detached token hangs from the nearest attached one before it, or else from the first root.
    So does one token of each cycle, from the root.
    """
    if not all(-1 <= head <= len(heads) for head in heads):
        raise RelexError("a head lies outside the text")
    root = heads.index(0) if 0 in heads else 0
    parents, anchor = [], root
    for token, head in enumerate(heads):
        parents.append(anchor if head < 0 else head - 1 if head else token)
        anchor = token if head >= 0 else anchor
    rooted = {root, *(token for token, head in enumerate(heads) if head == 0)}
    if heads:
        parents[root] = root
    for token in range(len(heads)):
        trail = set()
        while token not in rooted:
            if token in trail:
                parents[token] = root
            trail.add(token)
            token = parents[token]
        rooted |= trail
    return parents
