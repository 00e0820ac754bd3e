"""Sparing a large entailment model the queries that a small one finds plainly false."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from .queries import Query

type Scorer = Callable[[Sequence[Query]], np.ndarray]

#: The model that screens for another by default. Both have learned from the same data.
SCREENS = {"cross-encoder/nli-deberta-v3-base": "cross-encoder/nli-deberta-v3-xsmall"}
#: The small model reads only this many tokens on each side of an argument.
MARGIN = 5
#: A query with a lower score from the small model goes no further.
LEAST_SCORE = 0.2


def score_screened(small: Scorer, large: Scorer, queries: Sequence[Query]) -> np.ndarray:
    """The large model's score for the likeliest template and direction of each pair and label.

    All other queries stay under `LEAST_SCORE`. So only the large model can accept a relation.
    """
    rough = small([query._replace(margin=MARGIN) for query in queries])
    keys = [_pair_and_label(query) for query in queries]
    likeliest = {keys[at]: at for at in rough.argsort(kind="stable").tolist()}
    scores = rough.copy()
    if chosen := [at for at in likeliest.values() if rough[at] >= LEAST_SCORE]:
        scores[chosen] = large([queries[at] for at in chosen])
    best = np.array([likeliest[key] for key in keys])
    # The large model may reject the likeliest query, and then its rivals mustn't outscore it.
    rivals = np.minimum(scores[best], rough) * LEAST_SCORE
    return np.where(best == np.arange(len(queries)), scores, rivals)


def _pair_and_label(query: Query) -> Hashable:
    return frozenset([query.head, query.tail]), query.label
