"""The candidates of a batch of Docs, as arrays, and their scores."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..doc.layout import Bools, Ints, Layout
from .schema import Schema


@dataclass(frozen=True, kw_only=True)
class Candidates:
    """The candidates of a batch, in text order.

    Attributes:
        layout: The batch's Docs and spans.
        schema: What the classes stand for.
        span_types: (spans,) The type id of each span in the layout.
        args: (candidates, arity) Indices of spans. A pair is in text order. More arguments are
            sorted by entity type first.
        windows: (candidates, 2) The start and the end of the words that the model reads for each.
        allowed: (candidates, classes) The classes that the arguments' types allow.
        span_windows: (spans, 2) The context of each span, for a model that predicts types.
        span_entities: (spans,) The number of each span's entity, for a model of entities.
    """

    layout: Layout
    schema: Schema
    span_types: Ints
    args: Ints
    windows: Ints
    allowed: Bools
    span_windows: Ints | None = None
    span_entities: Ints | None = None

    @property
    def has_work(self) -> bool:
        """Whether there is anything to score: a candidate, or a span whose type is wanted."""
        return len(self.args if self.span_windows is None else self.span_windows) > 0

    def select(self, rows: Bools | Ints) -> Self:
        """Only these candidates, by a mask or by their indices."""
        return replace(
            self, args=self.args[rows], windows=self.windows[rows], allowed=self.allowed[rows]
        )


@dataclass(frozen=True)
class ScoredCandidates:
    """Candidates with a model's output.

    Attributes:
        candidates: What was scored.
        scores: (candidates, classes) From 0 to 1.
        predicted: (candidates, classes) The classes that the model accepts if no threshold is set.
        span_types: (spans,) The tag of each span, from a model that predicts types.
        type_scores: (spans, tags) Each tag's probability, by the span's own words and context.
    """

    candidates: Candidates
    scores: NDArray[np.float32]
    predicted: Bools
    span_types: Ints | None = None
    type_scores: NDArray[np.float32] | None = None
