"""From the facts that a record lists between entities to the mentions that show them."""

from collections import defaultdict
from itertools import groupby, pairwise, product

from .record import EntityRelationRecord, Record, RelationRecord

#: A span's start, its end, and its number in the record.
Place = tuple[int, int, int]


def shown_relations(record: Record) -> list[RelationRecord]:
    """The record's relations. Each fact between entities is put on their nearest mentions."""
    if not record.entity_relations:
        return record.relations
    mentions = _find_mentions(record)
    return [
        RelationRecord(args=_nearest(*(mentions[arg] for arg in fact.args)), label=fact.label)
        for fact in record.entity_relations
        if all(arg in mentions for arg in fact.args)
    ]


def find_unmentioned(record: Record) -> list[EntityRelationRecord]:
    """The facts that no model can find, since one of their entities has no mention."""
    mentions = _find_mentions(record) if record.entity_relations else {}
    facts = record.entity_relations or ()
    return [fact for fact in facts if not all(arg in mentions for arg in fact.args)]


def _find_mentions(record: Record) -> dict[str, list[Place]]:
    """The spans of each `kb_id`, which is their own or that of their entry under `entities`."""
    ids = {(at.start, at.end): each.kb_id for each in record.entities or () for at in each.mentions}
    mentions = defaultdict(list)
    for number, span in enumerate(record.spans):
        if kb_id := span.kb_id or ids.get((span.start, span.end)):
            mentions[kb_id].append((span.start, span.end, number))
    return mentions


def _nearest(heads: list[Place], tails: list[Place]) -> list[int]:
    """The numbers of a head and a tail that are nearest, if possible on different words."""
    is_tail = dict.fromkeys(heads, False) | dict.fromkeys(tails, True)
    # The nearest two are neighbours in the text. One mention may stand for both entities.
    at_one_place = (list(group) for _, group in groupby(sorted(is_tail), lambda place: place[:2]))
    neighbours = (pair for groups in pairwise(at_one_place) for pair in product(*groups))
    pairs = (pair for pair in neighbours if is_tail[pair[0]] != is_tail[pair[1]])
    nearest = min(pairs, key=lambda pair: pair[1][0] - pair[0][1], default=(heads[0], tails[0]))
    return [number for *_, number in sorted(nearest, key=is_tail.__getitem__)]
