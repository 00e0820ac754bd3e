"""Telling which labels of a corpus of facts have no direction."""

from collections import Counter
from collections.abc import Collection, Sequence

from ..corpus.record import Record

#: A label is symmetric if this share of its facts, and at least this many, are listed both ways.
BOTH_WAYS_SHARE, LEAST_BOTH_WAYS = 0.8, 4
#: Pairs are listed in no order if this share of those with two types have the rarer order of those
#: types. Where that is true of a whole corpus, a smaller share shows it for one label.
UNORDERED_SHARE, SMALLER_SHARE = 0.15, 0.05
#: It takes this many pairs with two types to tell.
LEAST_MIXED = 20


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

    is_rule = (_share_of_rarer_orders(orders, totals) or 0) >= UNORDERED_SHARE

    def is_symmetric(label: str) -> bool:
        if both_ways[label] >= max(BOTH_WAYS_SHARE * totals[label], LEAST_BOTH_WAYS):
            return True
        if (share := _share_of_rarer_orders(orders, [label])) is None:
            return is_rule
        return share >= (SMALLER_SHARE if is_rule else UNORDERED_SHARE)

    return sorted(filter(is_symmetric, totals))


def _share_of_rarer_orders(
    orders: Counter[tuple[str, str, str]], labels: Collection[str]
) -> float | None:
    """None if these labels have too few pairs with two types."""
    counts = [
        (count, orders[label, tail, head])
        for (label, head, tail), count in orders.items()
        if label in labels
    ]
    total = sum(count for count, _ in counts)
    return sum(map(min, counts)) / 2 / total if total >= LEAST_MIXED else None
