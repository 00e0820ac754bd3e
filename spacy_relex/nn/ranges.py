"""Tensor operations on ranges of tokens. A range is a start and an exclusive end."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import neg
from typing import Literal

import torch
from torch import Tensor, nn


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
    """Group rows of like length, so that little padding is needed.

    `lengths` must be sorted from the longest down. Each group is a slice of them, and comes with
    its longest length. Padded to that, it has at most `max_size` items, and no row is shorter than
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
    """The mean or the maximum of the token vectors in each range. An empty one gives zeros.

    The shapes are (tokens, width), (..., 2) -> (..., width).

    Example:
        >>> tokens = torch.tensor([[1.0], [3.0], [5.0]])
        >>> pool_ranges(tokens, torch.tensor([[0, 2], [2, 3]])).tolist()
        [[2.0], [5.0]]
    """
    flat = ranges.reshape(-1, 2)
    lengths = flat[:, 1] - flat[:, 0]
    offsets = lengths.cumsum(0) - lengths
    pooled = nn.functional.embedding_bag(unroll(flat)[0], tokens, offsets, mode=mode)
    return pooled.view(*ranges.shape[:-1], -1)


def max_over_tokens(values: Tensor) -> Tensor:
    """(n, tokens, width) -> (n, width). On a CPU, pooling is ten times as fast as `max`."""
    if values.requires_grad:
        # The pooling's own backward pass takes three times as long as this one.
        return values.gather(1, argmax_over_tokens(values)).squeeze(1)
    return nn.functional.max_pool2d(_as_image(values), (1, values.shape[1])).flatten(1)


def argmax_over_tokens(values: Tensor) -> Tensor:
    """Which token has each maximum. (n, tokens, width) -> (n, 1, width)"""
    image, kernel = _as_image(values.detach()), (1, values.shape[1])
    return nn.functional.max_pool2d(image, kernel, return_indices=True)[1].flatten(1).unsqueeze(1)


def _as_image(values: Tensor) -> Tensor:
    return values.transpose(1, 2).unsqueeze(2)
