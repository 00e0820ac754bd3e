"""The attention-guided graph convolutional network of Guo et al. (2019)."""

from collections.abc import Callable, Sequence
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batch import Batch
from .graph import AttentionAdjacency, BiLSTM, GraphConvolutions, tree_adjacency
from .network import Network
from .positions import is_on_path, path_codes
from .ranges import distinct_windows, length_chunks, max_over_tokens

Graph = Literal["tree", "chain"]

#: The most tokens, padding included, that are encoded or pooled at once.
CHUNK_TOKENS = 4096


class GraphEncoder(nn.Module):
    """Blocks of graph convolutions over a window's tokens.

    The first block runs on the given arcs. Later ones run on a full graph that attention weights,
    or with no heads on the same arcs.
    """

    def __init__(
        self,
        *,
        token_width: int,
        width: int,
        n_blocks: int,
        n_heads: int,
        sublayers: Sequence[int],
        dense: bool,
        lstm: bool,
    ) -> None:
        super().__init__()
        self.lstm = BiLSTM(input_width=token_width, width=width) if lstm else None
        self.project = nn.Linear(width if lstm else token_width, width)
        heads = [1] + [n_heads or 1] * (n_blocks - 1)
        self.groups = nn.ModuleList(
            GraphConvolutions(width=width, n_sublayers=n_sublayers, n_heads=each, dense=dense)
            for each in heads
            for n_sublayers in sublayers
        )
        self.groups_per_block = len(sublayers)
        self.attentions = nn.ModuleList(
            AttentionAdjacency(width=width, n_heads=n_heads) for _ in heads[1:] if n_heads
        )
        self.combine = nn.Linear(token_width + (len(self.groups) + 1) * width, 2 * width)
        self.dropout = nn.Dropout()

    def forward(self, tokens: Tensor, lengths: Tensor, parents: Tensor) -> Tensor:
        """(n, length, token_width), (n,), (n, length) -> (n, length, 2 * width), for n windows."""
        is_padding = torch.arange(tokens.shape[1], device=tokens.device) >= lengths.unsqueeze(1)
        nodes = self.project(self.dropout(self.lstm(tokens, lengths)) if self.lstm else tokens)
        adjacency = tree_adjacency(parents.masked_fill(is_padding, -1)).to(nodes.dtype)
        outputs = [tokens, nodes]
        for number, group in enumerate(self.groups):
            block, place = divmod(number, self.groups_per_block)
            if block and not place and self.attentions:
                adjacency = self.attentions[block - 1](nodes, is_padding)
            nodes = functional.layer_norm(nodes + group(nodes, adjacency), nodes.shape[2:])
            outputs.append(nodes)
        return self.combine(torch.cat(outputs, 2))


class AGGCN(Network):
    """Encodes each window once, and pools each candidate's features from that.

    A candidate takes the maximum over each of its arguments and over the rest of the window. With
    `path_pooling`, it also takes those over the paths and the words between its arguments.
    """

    def __init__(
        self,
        *,
        token_width: int,
        arity: int,
        width: int,
        graph: Graph,
        path_pooling: bool,
        encoder: Callable[..., GraphEncoder],
    ) -> None:
        super().__init__()
        self.needs_parse = graph == "tree"
        self.path_pooling = path_pooling
        self.encoder = encoder(token_width=token_width, width=width)
        self.output_width = width = 2 * width
        # Max-pooled features are all well above zero. Without the layer norm, that common offset
        # would drive the ReLUs all on or all off.
        pooled = (arity + (3 if path_pooling else 1)) * width
        self.output = nn.Sequential(
            nn.Dropout(), nn.Linear(pooled, width), nn.LayerNorm(width), nn.ReLU()
        )

    def forward(self, tokens: Tensor, batch: Batch, class_vectors: Tensor) -> Tensor:
        """The candidates' features. (tokens, token_width) -> (candidates, output_width)"""
        heads = self._heads(batch, len(tokens))
        windows, copies = distinct_windows(batch.windows)
        nodes, origins = self._encode(tokens, heads, windows)
        lengths, order = (batch.windows[:, 1] - batch.windows[:, 0]).sort(descending=True)
        pooled = [
            self._pool(nodes, origins[copies[order[rows]]], heads, batch[order[rows]], length)
            for rows, length in length_chunks(lengths.tolist(), CHUNK_TOKENS)
        ]
        return self.output(torch.cat(pooled)[order.argsort()])

    def _heads(self, batch: Batch, n_tokens: int) -> Tensor:
        """Each token's head, with each sentence's root hung from the root of the one before.

        That links the trees of a window of several sentences. It links different Docs too, which
        does no harm, since arcs that leave a window are never used.
        """
        steps = torch.arange(n_tokens, device=batch.args.device)
        if not self.needs_parse:
            return (steps - 1).clamp(min=0)
        assert batch.heads is not None
        roots = steps[batch.heads == steps]
        return batch.heads.index_put((roots[1:],), roots[:-1])

    def _encode(self, tokens: Tensor, heads: Tensor, windows: Tensor) -> tuple[Tensor, Tensor]:
        """All windows' nodes (n, width), and the row at which each window starts."""
        lengths, order = (windows[:, 1] - windows[:, 0]).sort(descending=True)
        encoded, padded_lengths = [], torch.empty_like(lengths)
        for rows, length in length_chunks(lengths.tolist(), CHUNK_TOKENS, least_share=0.6):
            starts, ends = windows[order[rows]].unsqueeze(2).unbind(1)
            positions = torch.minimum(starts + torch.arange(length, device=starts.device), ends - 1)
            parents = torch.where(heads[positions] < ends, heads[positions] - starts, -1)
            nodes = self.encoder(functional.embedding(positions, tokens), lengths[rows], parents)
            encoded.append(nodes.flatten(0, 1))
            padded_lengths[rows] = length
        origins = padded_lengths.cumsum(0) - padded_lengths
        return torch.cat(encoded), origins[order.argsort()]

    def _pool(
        self, nodes: Tensor, origins: Tensor, heads: Tensor, batch: Batch, length: int
    ) -> Tensor:
        starts, ends = batch.windows.unsqueeze(2).unbind(1)
        positions = starts + torch.arange(length, device=starts.device)
        args = batch.arg_ranges
        inside = (positions.unsqueeze(1) >= args[:, :, :1]) & (
            positions.unsqueeze(1) < args[:, :, 1:]
        )
        masks = [~inside.any(1) & (positions < ends), *inside.unbind(1)]
        if self.path_pooling:
            pairs = (args[:, [0, other]] for other in range(1, args.shape[1]))
            places = torch.stack([path_codes(positions, pair, heads, ends) for pair in pairs])
            masks.append(is_on_path(places).any(0))
            first, last = args[:, :, 1].amin(1, keepdim=True), args[:, :, 0].amax(1, keepdim=True)
            masks.append((positions >= first) & (positions < last))
        rows = positions - starts + origins.unsqueeze(1)
        return torch.cat([_max_where(nodes, rows, mask) for mask in masks], 1)


def _max_where(nodes: Tensor, rows: Tensor, mask: Tensor) -> Tensor:
    """The maximum over each line's marked rows of `nodes`, or zeros. Only those are gathered."""
    counts = mask.sum(1, keepdim=True)
    marked = (~mask).byte().argsort(dim=1, stable=True)
    steps = torch.arange(max(int(counts.max()), 1), device=mask.device)
    chosen = rows.gather(1, marked.gather(1, torch.minimum(steps, counts - 1).clamp(min=0)))
    return max_over_tokens(functional.embedding(chosen, nodes)) * (counts > 0)
