"""What a network is given, and what it must do with it."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import neg
from typing import Literal, NamedTuple, Self

import torch
from torch import Tensor, nn

from .bags import Bags

#: With these instructions, training is far faster in bfloat16. The weights stay float32.
HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


def is_bfloat16_fast(device: torch.device) -> bool:
    """Whether training on this device gains from bfloat16."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and HAS_BFLOAT16


def float64_device(device: torch.device) -> torch.device:
    """The nearest device that has double precision, which Apple's GPUs lack."""
    return torch.device("cpu") if device.type == "mps" else device


@dataclass(frozen=True)
class Batch:
    """Candidates in a text of concatenated tokens. A range is a start and an exclusive end.

    spans: (spans, 2) The ranges of all spans.
    span_types: (spans,)
    args: (candidates, arity) Indices of spans. Those of a pair are in text order.
    windows: (candidates, 2) The range that a candidate may look at.
    allowed: (candidates, classes) Which classes are possible.
    heads: (tokens,) Each token's syntactic head, for networks that need a parse.
    span_windows: (spans, 2) The context of each span, for models that type them.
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
        """(candidates, arity, 2)"""
        return self.spans[self.args]


class Task(NamedTuple):
    """The sizes that follow from the training data and the token encoder."""

    token_width: int
    n_types: int
    n_classes: int
    arity: int


class Gold(NamedTuple):
    """
    classes: (candidates, classes) The true classes.
    bags: If given, only the classes of a whole bag are trusted.
    span_types: (spans,) The true types, for models that predict them.
    """

    classes: Tensor
    bags: Bags | None = None
    span_types: Tensor | None = None


class Prediction(NamedTuple):
    """
    scores: (candidates, classes)
    favoured: (candidates, classes) The classes that beat "no relation".
    span_types: (spans,)
    """

    scores: Tensor
    favoured: Tensor
    span_types: Tensor | None = None


class Predictor(nn.Module):
    """The torch side of a model: everything above the token vectors (tokens, token_width)."""

    needs_parse = False
    pairs_only = False
    multi_label = False

    def loss(self, tokens: Tensor, batch: Batch, gold: Gold) -> Tensor:
        raise NotImplementedError

    def predict(self, tokens: Tensor, batch: Batch) -> Prediction:
        raise NotImplementedError


class Network(nn.Module):
    """Turns token vectors and candidates into one feature vector per candidate."""

    output_width: int
    needs_parse = False
    pairs_only = False

    def forward(self, tokens: Tensor, batch: Batch, class_vectors: Tensor) -> Tensor:
        """(tokens, token_width) -> (candidates, output_width).

        `class_vectors` (classes, output_width) belong to the objective. Most networks ignore them.
        """
        raise NotImplementedError


def unroll(ranges: Tensor) -> tuple[Tensor, Tensor]:
    """Every position in the ranges (n, 2), and the index of the range that it lies in."""
    starts, ends = ranges.unbind(1)
    lengths = ends - starts
    owners = torch.repeat_interleave(lengths)
    positions = torch.arange(len(owners), device=ranges.device)
    return positions + (ends - lengths.cumsum(0))[owners], owners


def distinct_windows(windows: Tensor) -> tuple[Tensor, Tensor]:
    """The distinct rows of (n, 2), and which of them each row is."""
    keys, copies = (windows[:, 0] << 32 | windows[:, 1]).unique(return_inverse=True)
    return torch.stack([keys >> 32, keys & 0xFFFFFFFF], 1), copies


def length_chunks(
    lengths: list[int], max_size: int, least_share: float = 0.0
) -> Iterator[tuple[slice, int]]:
    """Cut falling lengths into runs, each with its longest length.

    Padded to that length, a run has at most `max_size` items, and no row is shorter than
    `least_share` of it.
    """
    start = 0
    while start < len(lengths):
        longest = lengths[start]
        limit = min(start + max(max_size // longest, 1), len(lengths))
        end = bisect_right(lengths, -least_share * longest, start, limit, key=neg)
        yield slice(start, end), longest
        start = end


def pool_ranges(tokens: Tensor, ranges: Tensor, mode: Literal["mean", "max"] = "mean") -> Tensor:
    """(tokens, width), (..., 2) -> (..., width). An empty range gives zeros."""
    flat = ranges.reshape(-1, 2)
    lengths = flat[:, 1] - flat[:, 0]
    offsets = lengths.cumsum(0) - lengths
    pooled = nn.functional.embedding_bag(unroll(flat)[0], tokens, offsets, mode=mode)
    return pooled.view(*ranges.shape[:-1], -1)


def max_over_tokens(values: Tensor) -> Tensor:
    """(n, tokens, width) -> (n, width). On a CPU, pooling is ten times as fast as `max`."""
    image = values.transpose(1, 2).unsqueeze(2)
    return nn.functional.max_pool2d(image, (1, values.shape[1])).flatten(1)
