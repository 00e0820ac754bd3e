"""A head in which each pair looks at its window once more, knowing where its arguments are."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batch import Batch
from .network import Network
from .ranges import pool_ranges, unroll
from .span_pair import SpanPair

N_HEADS, HEAD_WIDTH = 4, 48
#: The upper ends of the buckets for a token's signed distance from an argument.
OFFSETS = (-9, -5, -3, -2, -1, 0, 1, 2, 4, 8)


class PairAttention(Network):
    """`SpanPair`'s features, the product of the arguments, and what the pair attends to.

    The encoder reads a sentence once for all pairs, so it can't know which words matter to one of
    them. Here a pair queries its window. Keys and values tell each token's distance from both
    arguments.
    """

    pairs_only = True

    def __init__(self, *, token_width: int, arity: int, hidden_width: int) -> None:
        super().__init__()
        self.output_width = hidden_width
        width = N_HEADS * HEAD_WIDTH
        self.pair = SpanPair(token_width=token_width, arity=arity, hidden_width=hidden_width)
        self.query = nn.Linear(hidden_width, width)
        self.key_value = nn.Linear(token_width, 2 * width)
        self.offsets = nn.Parameter(torch.randn(arity * (len(OFFSETS) + 1), 2 * width) * 0.2)
        self.first, self.second = nn.Linear(token_width, width), nn.Linear(token_width, width)
        self.output = nn.Linear(2 * width, hidden_width)

    def forward(self, tokens: Tensor, batch: Batch, class_vectors: Tensor) -> Tensor:
        """The candidates' features. (tokens, token_width) -> (candidates, output_width)"""
        pair, args = self.pair(tokens, batch, class_vectors), batch.arg_ranges
        first, second = pool_ranges(tokens, args).unbind(1)
        product = self.first(first) * self.second(second)
        context = self._attend(self.query(pair), tokens, batch)
        return pair + functional.gelu(self.output(torch.cat([product, context], 1)))

    def _attend(self, queries: Tensor, tokens: Tensor, batch: Batch) -> Tensor:
        """(candidates, width) -> (candidates, width)"""
        places, owners = unroll(batch.windows)
        args, at = batch.arg_ranges[owners], places[:, None]
        offsets = (at - args[:, :, 0]).clamp(max=0) + (at + 1 - args[:, :, 1]).clamp(min=0)
        buckets = torch.bucketize(offsets, offsets.new_tensor(OFFSETS))
        buckets[:, 1] += len(OFFSETS) + 1
        used, rows = places.unique(return_inverse=True)
        both = self.key_value(tokens.index_select(0, used)).index_select(0, rows)
        both = both + functional.embedding_bag(buckets, self.offsets, mode="sum")
        keys, values = both.view(-1, 2, N_HEADS, HEAD_WIDTH).unbind(1)
        queries = queries.index_select(0, owners).view_as(keys)
        # Windows differ in length, so the softmax is written out. The bound keeps it finite.
        weights = ((queries * keys).sum(2, keepdim=True) / HEAD_WIDTH**0.5).clamp(-30, 30).exp()
        totals = weights.new_zeros(len(batch), N_HEADS, 1).index_add_(0, owners, weights)
        sums = values.new_zeros(len(batch), N_HEADS, HEAD_WIDTH)
        return (sums.index_add_(0, owners, weights * values) / totals).flatten(1)
