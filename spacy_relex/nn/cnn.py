"""The CNN of Zeng et al. (2014), which is also CR-CNN's network (dos Santos et al. 2015)."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from .batch import Batch
from .convolution import Cells, SplitConvolution
from .network import Network
from .ranges import max_over_tokens, pool_ranges

MakeConvolution = Callable[..., SplitConvolution]


class CNN(Network):
    """Convolution, maximum over the window, and then a dense layer unless `hidden_width` is 0.

    With `lexical_features`, the vectors of both arguments and of their neighbours stand beside
    that.
    """

    pairs_only = True
    n_pieces = 1

    def __init__(
        self,
        *,
        token_width: int,
        arity: int = 2,
        convolution: MakeConvolution,
        hidden_width: int = 0,
        lexical_features: bool = False,
    ) -> None:
        super().__init__()
        self.convolution = convolution(token_width=token_width)
        self.needs_parse = self.convolution.uses_path
        self.bias = nn.Parameter(torch.zeros(self.convolution.output_width))
        width = self.n_pieces * self.convolution.output_width
        self.hidden = (
            nn.Sequential(nn.Dropout(), nn.Linear(width, hidden_width), nn.Tanh())
            if hidden_width
            else None
        )
        self.lexical_features = lexical_features
        self.output_width = hidden_width or width
        if lexical_features:
            self.output_width += 3 * arity * token_width

    def forward(self, tokens: Tensor, batch: Batch, class_vectors: Tensor) -> Tensor:
        """The candidates' features. (tokens, token_width) -> (pairs, output_width)"""
        features = self.convolution(tokens, batch, self.pool)
        if self.hidden:
            features = self.hidden(features)
        if self.lexical_features:
            features = torch.cat([features, lexical_features(tokens, batch)], 1)
        return features

    def pool(self, cells: Cells) -> Tensor:
        """Each filter's maximum over the window. -> (pairs, filters)"""
        # Bias and activation are monotonic, so they can be applied after the maximum, cheaply.
        return self.convolution.activation(max_over_tokens(cells.values) + self.bias)


def lexical_features(tokens: Tensor, batch: Batch) -> Tensor:
    """For each argument: its left neighbour, its mean vector and its right neighbour.

    A neighbour beyond the window is zeros. -> (candidates, arity * 3 * token_width)
    """
    starts, ends = batch.arg_ranges.unbind(2)
    ranges = torch.stack([starts - 1, starts, starts, ends, ends, ends + 1], 2)
    ranges = ranges.clamp(batch.windows[:, :1, None], batch.windows[:, 1:, None])
    return pool_ranges(tokens, ranges.view(len(batch), -1, 2)).flatten(1)
