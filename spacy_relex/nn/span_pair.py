"""A small head for an encoder that has already read the context, such as a transformer."""

import torch
from torch import Tensor, nn

from .batch import Batch
from .network import Network
from .ranges import pool_ranges

#: The upper ends of the buckets for the number of tokens between the arguments.
DISTANCES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64)


class SpanPair(Network):
    """A feed-forward layer over the arguments, the tokens between them, and their distance.

    Each argument is max-pooled, as are the tokens between the first and the last.
    """

    def __init__(self, *, token_width: int, arity: int, hidden_width: int) -> None:
        super().__init__()
        self.output_width = hidden_width
        self.hidden = nn.Linear((arity + 1) * token_width, hidden_width)
        self.distances = nn.Parameter(torch.zeros(len(DISTANCES) + 1, hidden_width))

    def forward(self, tokens: Tensor, batch: Batch, class_vectors: Tensor) -> Tensor:
        """The candidates' features. (tokens, token_width) -> (candidates, output_width)"""
        args = batch.arg_ranges
        start = args[:, :, 1].amin(1)
        end = args[:, :, 0].amax(1).maximum(start)
        ranges = torch.cat([args, torch.stack([start, end], 1).unsqueeze(1)], 1)
        buckets = torch.bucketize(end - start, start.new_tensor(DISTANCES))
        hidden = self.hidden(pool_ranges(tokens, ranges, "max").flatten(1))
        return nn.functional.gelu(hidden + self.distances[buckets])
