"""Sparing a large entailment model the queries that a small one finds plainly false."""

from collections.abc import Callable, Sequence

import numpy as np

from .queries import Query

type Scorer = Callable[[Sequence[Query]], np.ndarray]

#: The model that screens for another by default. Both have learned from the same data.
SCREENS = {"cross-encoder/nli-deberta-v3-base": "cross-encoder/nli-deberta-v3-xsmall"}
#: The small model reads only this many tokens on each side of an argument.
MARGIN = 5
#: A query with a lower score from the small model goes no further. At 0.2 a quarter fewer would go
#: on, but one in twelve of the large model's relations would be lost, where here one in sixty is.
LEAST_SCORE = 0.03


def score_screened(small: Scorer, large: Scorer, queries: Sequence[Query]) -> np.ndarray:
    """The large model's scores, or the small one's where those are under `LEAST_SCORE`."""
    scores = small([query._replace(margin=MARGIN) for query in queries])
    if passed := np.flatnonzero(scores >= LEAST_SCORE).tolist():
        scores[passed] = large([queries[at] for at in passed])
    return scores
