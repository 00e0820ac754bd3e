"""BERT's encoder, for windows of word pieces that lie end to end without padding."""

from collections import Counter
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .classifier import Dropout
from .ranges import length_chunks, unroll

#: The most word pieces in one pass. More no longer fit a CPU's cache.
CHUNK_PIECES = 1024


class BertSizes(NamedTuple):
    """The shape of an encoder."""

    n_pieces: int
    n_positions: int
    n_layers: int
    n_heads: int
    width: int
    inner_width: int
    norm_epsilon: float = 1e-12


class BertLayer(nn.Module):
    """Self-attention and a feed-forward layer, each with a residual and then a layer norm."""

    def __init__(self, sizes: BertSizes) -> None:
        super().__init__()
        self.n_heads = sizes.n_heads
        self.query_key_value = nn.Linear(sizes.width, 3 * sizes.width)
        self.attention_output = nn.Linear(sizes.width, sizes.width)
        self.attention_norm = nn.LayerNorm(sizes.width, sizes.norm_epsilon)
        self.inner = nn.Linear(sizes.width, sizes.inner_width)
        self.output = nn.Linear(sizes.inner_width, sizes.width)
        self.output_norm = nn.LayerNorm(sizes.width, sizes.norm_epsilon)
        self.dropout = Dropout()

    def forward(self, states: Tensor, runs: list[tuple[int, int]]) -> Tensor:
        """(pieces, width) -> (pieces, width)

        Each run is a number of windows in a row, and the length that they all have. So nothing is
        padded, and a window's sums are the same in any batch.
        """
        parts = []
        projected = self.query_key_value(states).split([n * length for n, length in runs])
        for run, part in zip(runs, projected, strict=True):
            query, key, value = part.view(*run, 3, self.n_heads, -1).permute(2, 0, 3, 1, 4)
            attended = functional.scaled_dot_product_attention(query, key, value)
            parts.append(attended.transpose(1, 2).reshape(len(part), -1))
        mixed = torch.cat(parts)
        states = self.attention_norm(states + self.dropout(self.attention_output(mixed)))
        inner = functional.gelu(self.inner(states))
        return self.output_norm(states + self.dropout(self.output(inner)))


class Bert(nn.Module):
    """Reads each window by itself, and those of like length in one pass."""

    def __init__(self, sizes: BertSizes) -> None:
        super().__init__()
        self.sizes = sizes
        # The table of word pieces is half of the weights, and gains nothing from training.
        self.pieces = nn.Parameter(torch.zeros(sizes.n_pieces, sizes.width), requires_grad=False)
        self.positions = nn.Parameter(torch.zeros(sizes.n_positions, sizes.width))
        self.norm = nn.LayerNorm(sizes.width, sizes.norm_epsilon)
        self.layers = nn.ModuleList(BertLayer(sizes) for _ in range(sizes.n_layers))
        self.dropout = Dropout()

    def forward(self, ids: Tensor, marks: Tensor | float, windows: Tensor) -> Tensor:
        """The vector of each piece. -> (pieces, width)

        Args:
            ids: (pieces,) The pieces' ids.
            marks: (pieces, width) What is added to their embeddings.
            windows: (windows, 2) Ranges that cover the pieces, in order, and don't overlap.
        """
        return self.run_layers(self.embed(ids, marks, windows), windows, slice(None))

    def embed(self, ids: Tensor, marks: Tensor | float, windows: Tensor) -> Tensor:
        """The input of the lowest layer. -> (pieces, width)"""
        places, owners = unroll(windows)
        positions = (places - windows[owners, 0]).clamp(max=len(self.positions) - 1)
        states = self.pieces[ids] + functional.embedding(positions, self.positions)
        return self.dropout(self.norm(states + marks))

    def run_layers(self, inputs: Tensor, windows: Tensor, layers: slice) -> Tensor:
        """Pass the windows through some of the layers. (pieces, width) -> (pieces, width)"""
        lengths, order = (windows[:, 1] - windows[:, 0]).sort(descending=True)
        encoded = torch.zeros_like(inputs)
        for rows, _ in length_chunks(lengths.tolist(), CHUNK_PIECES):
            places = unroll(windows[order[rows]])[0]
            states = inputs.index_select(0, places)
            runs = [(n, length) for length, n in Counter(lengths[rows].tolist()).items()]
            for layer in list(self.layers)[layers]:
                states = layer(states, runs)
            encoded.index_copy_(0, places, states)
        return encoded
