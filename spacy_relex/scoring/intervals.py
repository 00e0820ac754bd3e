"""How far a micro F1 could be off, had the corpus been another sample of the same kind."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from spacy.training import Example

from .matching import match_examples

N_RESAMPLES = 2000
#: With fewer texts than this, the relations of each first argument are drawn, not whole texts.
FEW_TEXTS = 10


def f_interval(
    examples: Sequence[Example],
    *,
    symmetric: Collection[str] = (),
    types: Mapping[str, str] | None = None,
    by_entity: bool = False,
) -> list[float]:
    """The 95% bootstrap interval of the `rel_micro_f` that `score_relations` gives.

    Whole texts are resampled, since the mistakes in one text go together.
    """
    # For each unit: twice its right relations, and its found and gold ones. F1 is their ratio.
    units: dict[object, list[int]] = defaultdict(lambda: [0, 0])
    for number, each in enumerate(match_examples(examples, symmetric, types, by_entity=by_entity)):
        gold, found = each.gold, each.found
        for key in [*gold, *found]:
            unit = units[number if len(examples) >= FEW_TEXTS else (number, key[1][0])]
            unit[1] += 1
            if key in gold and key in found:
                unit[0] += 1
    # One more hit and one more miss keep five right answers of five from looking certain.
    kinds = Counter([*map(tuple, units.values()), (2, 2), (0, 2)])
    counts, sizes = map(np.array, zip(*sorted(kinds.items()), strict=True))
    drawn = np.random.default_rng(0).multinomial(sizes.sum(), sizes / sizes.sum(), N_RESAMPLES)
    right, total = (drawn @ counts).T
    low, high = np.quantile(right / total, [0.025, 0.975]).tolist()
    observed = sum(unit[0] for unit in units.values()) / max(
        sum(unit[1] for unit in units.values()), 1
    )
    return [min(low, observed), max(high, observed)]


def describe_interval(interval: Sequence[float] | None) -> str:
    """An interval in words, or nothing if there is none."""
    return f"(95%: {100 * interval[0]:.1f} to {100 * interval[1]:.1f})" if interval else ""
