"""Telling which labels of a corpus of facts have no direction."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..corpus.record import Record

#: A label is symmetric if this share of its facts, and at least this many, are listed both ways.
BOTH_WAYS_SHARE, LEAST_BOTH_WAYS = 0.8, 4
#: Pairs are listed in no order if this share of those with two types have the rarer order of those
#: types. That takes at least this many such pairs to tell.
UNORDERED_SHARE, LEAST_MIXED = 0.2, 20


def find_symmetric(records: Sequence[Record]) -> list[str]:
    """The labels between entities whose pairs are listed both ways, or in no order.

    The latter shows in the types, as where a gene is now before its disease and now after it. A
    label with too few pairs of two types, such as one between two drugs, goes with its corpus.
    """
    totals: Counter[str] = Counter()
    both_ways: Counter[str] = Counter()
    orders: Counter[tuple[str, str, str]] = Counter()
    for record in records:
        types = {span.kb_id: span.label for span in reversed(record.spans)}
        facts = {(each.label, *each.args) for each in record.entity_relations or ()}
        for label, head, tail in facts:
            totals[label] += 1
            head_type, tail_type = types.get(head), types.get(tail)
            if (label, tail, head) in facts:
                both_ways[label] += 1
            elif head_type and tail_type and head_type != tail_type:
                orders[label, head_type, tail_type] += 1

    def is_unordered(labels: Iterable[str]) -> bool | None:
        wanted = set(labels)
        own = {key: count for key, count in orders.items() if key[0] in wanted}
        if sum(own.values()) < LEAST_MIXED:
            return None
        rarer = sum(min(n, orders[label, tail, head]) for (label, head, tail), n in own.items()) / 2
        return rarer >= UNORDERED_SHARE * sum(own.values())

    as_a_rule = is_unordered(totals)
    return [
        label
        for label, total in sorted(totals.items())
        if both_ways[label] >= max(BOTH_WAYS_SHARE * total, LEAST_BOTH_WAYS)
        or (as_a_rule if (own := is_unordered([label])) is None else own)
    ]
