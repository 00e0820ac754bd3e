"""The split convolution, on which all convolutional networks are built.

A convolution is linear, so over `[word; distance to head; distance to tail]` it is the sum of a
word term and of position terms. The word term is computed once per window. A position term is a
row of a small table, one row for each code under each tap of the filter. A pair's output for one
token, a *cell*, is then a sum of a few rows.
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batch import Batch
from .positions import PathPlace, distance_codes, path_codes
from .precision import HAS_BFLOAT16
from .ranges import distinct_windows, length_chunks, unroll
from .sparse import PooledLinear

Activation = Literal["tanh", "relu"]

#: The most values in one chunk of cells. This bounds memory, and keeps a chunk in the cache.
CHUNK_VALUES = 2**20
#: Up to this many cells, sorting the pairs by length costs more than their padding.
FEW_CELLS = 1024


class Cells(NamedTuple):
    """The convolution's output, without bias, for a chunk of pairs.

    Shorter windows are padded by repeating their last cell, so a maximum needs no mask.

    Attributes:
        values: (pairs, length, filters)
        positions: (pairs, length) The token that each cell is centred on.
        is_padding: (pairs, length)
        args: (pairs, 2, 2) The arguments' ranges.
    """

    values: Tensor
    positions: Tensor
    is_padding: Tensor
    args: Tensor


class SplitConvolution(nn.Module):
    """`n_filters * copies` filters of each width, over windows that are padded with zeros.

    A filter of even width sees one token more to the right than to the left. With a
    `path_width`, a token's place on the dependency path is an input too. The `activation` is
    for the network to apply, after its bias and wherever that is cheapest. `further` is the
    width and the number of some more filters, which come last and aren't in `output_width`.
    """

    def __init__(
        self,
        *,
        token_width: int,
        n_filters: int,
        widths: Sequence[int],
        position_width: int,
        max_distance: int,
        path_width: int,
        activation: Activation,
        copies: int = 1,
        further: Sequence[tuple[int, int]] = (),
    ) -> None:
        super().__init__()
        n_filters *= copies
        filters = [*((width, n_filters) for width in widths), *further]
        self.widths = [width for width, _ in filters]
        self.max_distance = max_distance
        self.output_width = n_filters * len(widths)
        self.activation = nn.ReLU() if activation == "relu" else nn.Tanh()
        self.uses_path = path_width > 0
        shapes = [(2 * max_distance + 1, position_width)] * 2
        if self.uses_path:
            shapes.append((len(PathPlace), path_width))
        self.embeddings = nn.ParameterList(torch.randn(shape) * 0.5 for shape in shapes)
        code_width = sum(size for _, size in shapes)
        bounds = {width: (width * (token_width + code_width)) ** -0.5 for width in self.widths}
        self.word_filters = nn.ParameterList(
            torch.empty(n, token_width, width).uniform_(-bounds[width], bounds[width])
            for width, n in filters
        )
        self.position_filters = nn.ParameterList(
            torch.empty(width, code_width, n).uniform_(-bounds[width], bounds[width])
            for width, n in filters
        )
        sizes = torch.tensor([n_codes for n_codes, _ in shapes])
        # Code 0 is for a tap beyond the window's edge. Each input's codes follow in turn.
        self.first_codes: Tensor
        self.register_buffer("first_codes", 1 + sizes.cumsum(0) - sizes, persistent=False)
        self.n_codes = 1 + int(sizes.sum())
        self._kept_terms: list[Tensor] | None = None

    def train(self, mode: bool = True) -> Self:
        """Switch modes. Whoever changes the weights between two predictions must call this too."""
        self._kept_terms = None
        return super().train(mode)

    def _position_terms(self) -> list[Tensor]:
        """For each width, a row for each tap and code. Prediction computes them only once."""
        is_fixed = torch.is_inference_mode_enabled()
        if is_fixed and (terms := self._kept_terms):
            return terms
        codes = functional.pad(torch.block_diag(*self.embeddings), (0, 0, 1, 0))
        terms = [(codes @ filters).flatten(0, 1) for filters in self.position_filters]
        self._kept_terms = terms if is_fixed else None
        return terms

    def forward(self, tokens: Tensor, batch: Batch, pool: Callable[[Cells], Tensor]) -> Tensor:
        """Reduce each pair's cells to a vector with `pool`. -> (pairs, pooled width)"""
        text, window_starts = lay_out_windows(tokens, batch.windows, gap=max(self.widths) // 2)
        tables = [
            torch.cat([terms, convolve(text, filters)])
            for terms, filters in zip(self._position_terms(), self.word_filters, strict=True)
        ]
        lengths = batch.windows[:, 1] - batch.windows[:, 0]
        if len(batch) * (longest := int(lengths.max())) <= FEW_CELLS:
            return pool(self._cells(tables, batch, window_starts, longest))
        lengths, order = lengths.sort(descending=True)
        pooled = [
            pool(self._cells(tables, batch[order[rows]], window_starts[order[rows]], length))
            for rows, length in length_chunks(lengths.tolist(), CHUNK_VALUES // self.output_width)
        ]
        return torch.cat(pooled)[order.argsort()]

    def _cells(self, tables: list[Tensor], batch: Batch, word_starts: Tensor, length: int) -> Cells:
        starts, ends = batch.windows.unsqueeze(2).unbind(1)
        steps = torch.arange(length, device=starts.device)
        args = batch.arg_ranges
        codes = distance_codes(starts + steps, args, self.max_distance)
        if self.uses_path:
            assert batch.heads is not None
            places = path_codes(starts + steps, args, batch.heads, ends)
            codes = torch.cat([codes, places.unsqueeze(2)], 2)
        is_padding = starts + steps >= ends
        codes = (codes + self.first_codes).masked_fill_(is_padding.unsqueeze(2), 0).int()
        centres = torch.minimum(steps, ends - starts - 1)
        cells = (
            centres + length * torch.arange(len(batch), device=starts.device)[:, None]
        ).flatten()
        words = (word_starts[:, None] + steps).int().unsqueeze(2)

        values = []
        for width, table in zip(self.widths, tables, strict=True):
            padded = functional.pad(codes, (0, 0, (width - 1) // 2, width // 2))
            taps = [padded[:, tap : tap + length] + tap * self.n_codes for tap in range(width)]
            rows = torch.cat([words + width * self.n_codes, *taps], 2).flatten(0, 1)
            values.append(functional.embedding_bag(rows.index_select(0, cells), table, mode="sum"))
        joined = torch.cat(values, 1) if len(values) > 1 else values[0]
        return Cells(joined.view(len(batch), length, -1), starts + centres, is_padding, args)


def lay_out_windows(tokens: Tensor, windows: Tensor, gap: int) -> tuple[Tensor, Tensor]:
    """Copy each distinct window once into a new text, with `gap` rows of zeros after it.

    The zeros keep a filter from reading across windows. Also return where each pair's window starts
    in the new text.
    """
    distinct, copies = distinct_windows(windows)
    if len(distinct) == 1:  # This is a lone sentence, for which each further step would show.
        [[start, end]] = distinct.tolist()
        return functional.pad(tokens[start:end], (0, 0, 0, gap)), copies
    starts, ends = distinct.unbind(1)
    positions, owners = unroll(torch.stack([starts, ends + gap], 1))
    text = tokens.index_select(0, positions.clamp(max=len(tokens) - 1))
    lengths = ends + gap - starts
    return text * (positions < ends[owners]).unsqueeze(1), (lengths.cumsum(0) - lengths)[copies]


def convolve(text: Tensor, filters: Tensor) -> Tensor:
    """(tokens, token_width), (filters, token_width, width) -> (tokens, filters)

    This product is half of a training step, so training rounds it to bfloat16 where that pays.
    A kernel is compiled for each shape, hence the rows come in multiples of 64. On other
    processors, the backward pass is sparse.
    """
    n_tokens, width = len(text), filters.shape[2]
    if n_tokens < 256 or not text.is_cpu:
        padded = functional.pad(text, (0, 0, (width - 1) // 2, width // 2))
        return functional.linear(padded.unfold(0, width, 1).flatten(1), filters.flatten(1))
    is_rounded = HAS_BFLOAT16 and torch.is_grad_enabled()
    dtype, n_rows = (
        (torch.bfloat16, n_tokens + -n_tokens % 64) if is_rounded else (text.dtype, n_tokens)
    )
    padded = functional.pad(
        text.to(dtype), (0, 0, (width - 1) // 2, width // 2 + n_rows - n_tokens)
    )
    if not torch.is_grad_enabled() and (repeats := find_repeats(padded)):
        words, copies = repeats
        table = functional.linear(words, filters.permute(2, 0, 1).flatten(0, 1))
        rows = copies.unfold(0, width, 1) * width + torch.arange(width)
        return functional.embedding_bag(rows, table.view(-1, len(filters)), mode="sum")
    grams = torch.cat([padded[tap : tap + n_rows] for tap in range(width)], 1)
    is_sparse = torch.is_grad_enabled() and not is_rounded
    linear = PooledLinear.apply if is_sparse else functional.linear
    products = linear(grams, filters.to(dtype).transpose(1, 2).flatten(1))
    return products[:n_tokens].to(text.dtype)


def find_repeats(vectors: Tensor) -> tuple[Tensor, Tensor] | None:
    """The distinct rows and which of them each row is, or None if under half are repeats.

    An encoder that only looks words up repeats a row for each repeated word, and the convolution
    then needs to multiply it only once. Rows are grouped by a checksum, and then compared in full.
    """
    checksums = vectors @ torch.arange(1, vectors.shape[1] + 1, dtype=vectors.dtype).sin()
    distinct, copies = checksums.unique(return_inverse=True)
    if 2 * len(distinct) > len(vectors):
        return None
    samples = copies.new_empty(len(distinct)).scatter_(0, copies, torch.arange(len(copies)))
    rows = vectors.index_select(0, samples)
    return (rows, copies) if torch.equal(rows.index_select(0, copies), vectors) else None
