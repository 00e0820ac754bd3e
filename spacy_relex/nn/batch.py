"""What a network is given, and what it gives back."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from torch import Tensor

from .bags import Bags


@dataclass(frozen=True, kw_only=True)
class Batch:
    """The candidates in a text of concatenated tokens. A range is a start and an exclusive end.

    Attributes:
        spans: (spans, 2) The ranges of all spans.
        span_types: (spans,) The id of each span's entity type.
        args: (candidates, arity) Indices of spans. Those of a pair are in text order.
        windows: (candidates, 2) The range that a candidate may look at.
        allowed: (candidates, classes) Which classes are possible.
        heads: (tokens,) Each token's syntactic head, for a network that sets `needs_parse`.
        span_windows: (spans, 2) The context of each span, for a model that predicts types.

    Example:
        >>> batch = Batch(
        ...     spans=torch.tensor([[0, 2], [3, 4]]),
        ...     span_types=torch.tensor([1, 2]),
        ...     args=torch.tensor([[0, 1]]),
        ...     windows=torch.tensor([[0, 7]]),
        ...     allowed=torch.tensor([[True, False]]),
        ... )
        >>> batch.arg_ranges.tolist()
        [[[0, 2], [3, 4]]]
    """

    spans: Tensor
    span_types: Tensor
    args: Tensor
    windows: Tensor
    allowed: Tensor
    heads: Tensor | None = None
    span_windows: Tensor | None = None

    def __len__(self) -> int:
        return self.args.shape[0]

    def __getitem__(self, rows: slice | Tensor) -> Self:
        return replace(
            self, args=self.args[rows], windows=self.windows[rows], allowed=self.allowed[rows]
        )

    @property
    def arg_ranges(self) -> Tensor:
        """The range of each argument of each candidate. -> (candidates, arity, 2)"""
        return self.spans[self.args]


class Sizes(NamedTuple):
    """What follows from the training data and the token encoder.

    Attributes:
        one_tuple: Whether the corpus's texts have a single tuple of spans each.
        multi_label: Whether any tuple has several labels.
    """

    token_width: int
    n_types: int
    n_classes: int
    arity: int
    one_tuple: bool = False
    multi_label: bool = False


class Gold(NamedTuple):
    """The right answers for a `Batch`.

    Attributes:
        classes: (candidates, classes) The true classes.
        bags: If given, only the classes of a whole bag are trusted.
        span_types: (spans,) The true types, for a model that predicts them.
    """

    classes: Tensor
    bags: Bags | None = None
    span_types: Tensor | None = None


class Prediction(NamedTuple):
    """A predictor's output for a `Batch`.

    Attributes:
        scores: (candidates, classes) From 0 to 1.
        predicted: (candidates, classes) The classes that beat "no relation".
        span_types: (spans,) The predicted types, from a model that predicts them.
        type_scores: (spans, types) Each type's probability, by the span's own words and context.
    """

    scores: Tensor
    predicted: Tensor
    span_types: Tensor | None = None
    type_scores: Tensor | None = None
