"""The multi-level attention CNN of Wang et al. (2016)."""

from functools import partial
from typing import Literal

import torch
from torch import Tensor, nn

from .batch import Batch
from .cnn import MakeConvolution
from .convolution import Cells
from .network import Network
from .path_attention import PathAttention
from .ranges import argmax_over_tokens, max_over_tokens, pool_ranges

Fusion = Literal["mean", "concatenation", "difference"]


class AttentionCNN(Network):
    """A CNN with attention to the arguments on its input, and to the classes in its pooling.

    A token's input weight scales its whole n-gram, and so its cell of the split convolution.

    In their published form both attentions cost accuracy. Here each starts out as the plain CNN,
    and learns how far to depart from it: input weights are scaled to average 1 and start out
    equal, and attentive pooling is added to the plain maximum with a learned gain.

    input_attention: How the two arguments' weights are fused, or None to switch them off.
    attentive_pooling: If false, each filter's plain maximum is taken.
    path_attention: Weight the cells by `PathAttention` too.
    path_supervision: The weight of that attention's own loss.
    """

    pairs_only = True

    def __init__(
        self,
        *,
        token_width: int,
        arity: int = 2,
        convolution: MakeConvolution,
        input_attention: Fusion | None,
        attentive_pooling: bool,
        path_attention: bool = False,
        path_supervision: float = 0.0,
    ) -> None:
        super().__init__()
        self.fusion = input_attention
        # Filters over two concatenated, weighted copies of the input are two sets of filters.
        copies = 2 if input_attention == "concatenation" else 1
        further = [(PathAttention.filter_width, PathAttention.n_filters)] * path_attention
        self.convolution = convolution(token_width=token_width, copies=copies, further=further)
        self.needs_parse = self.convolution.uses_path
        self.output_width = width = self.convolution.output_width // copies
        self.bias = nn.Parameter(torch.zeros(width))
        self.similarity = nn.Parameter(torch.zeros(arity, token_width)) if input_attention else None
        self.attentive_pooling = attentive_pooling
        if attentive_pooling:
            self.correlation = nn.Parameter(torch.ones(width))  # The diagonal of the paper's U.
            self.gain = nn.Parameter(torch.full([width], 0.05))
        self.path_attention = PathAttention() if path_attention else None
        self.path_supervision = path_supervision
        self.learns_from_parse = path_attention and path_supervision > 0

    def forward(self, tokens: Tensor, batch: Batch, class_vectors: Tensor) -> Tensor:
        """The candidates' features. (tokens, token_width) -> (pairs, output_width)"""
        return self.convolution(tokens, batch, partial(self.pool, tokens, batch, class_vectors))

    def take_side_loss(self) -> Tensor | float:
        """How far the path attention has been from the parser's path."""
        return self.path_supervision * self.path_attention.take_loss() if self.path_attention else 0

    def pool(self, tokens: Tensor, batch: Batch, class_vectors: Tensor, cells: Cells) -> Tensor:
        """Reduce the cells to one vector for each pair. -> (pairs, output_width)"""
        activation, weights = self.convolution.activation, None
        if self.path_attention:
            sizes = [self.convolution.output_width, self.path_attention.n_filters]
            own, further = cells.values.split(sizes, 2)
            cells = cells._replace(values=own)
            weights = self.path_attention(further, cells, batch.heads)
        values = self.attend_to_arguments(tokens, cells) if self.fusion else cells.values
        if weights is None:
            best = activation(max_over_tokens(values) + self.bias)
        else:
            # Only each filter's best cell needs a gradient, which saves most of the backward pass.
            with torch.no_grad():
                at = argmax_over_tokens(activation(values + self.bias).mul_(weights))
            best = (activation(values.gather(1, at) + self.bias) * weights.mT.gather(2, at))[:, 0]
        if not self.attentive_pooling:
            return best
        values = activation(values + self.bias)
        weights = attend(values @ (class_vectors * self.correlation).T, cells.is_padding)
        return best + self.gain * max_over_tokens(weights.transpose(1, 2) @ values)

    def attend_to_arguments(self, tokens: Tensor, cells: Cells) -> Tensor:
        """Weight each cell by its token's similarity to the arguments. -> like `cells.values`"""
        assert self.similarity is not None
        queries = pool_ranges(tokens, cells.args) * self.similarity / tokens.shape[1] ** 0.5
        logits = nn.functional.embedding(cells.positions, tokens) @ queries.transpose(1, 2)
        lengths = (~cells.is_padding).sum(1)[:, None, None]
        weights = attend(logits, cells.is_padding) * lengths
        # Padding gets the last token's weight, so that it still can't win the maximum.
        steps = cells.positions - cells.positions[:, :1]
        first, second = weights.gather(1, steps.unsqueeze(2).expand(-1, -1, 2)).split(1, 2)
        if self.fusion == "concatenation":
            left, right = cells.values.reshape(*steps.shape, -1, 2).unbind(3)
            return first * left + second * right
        if self.fusion == "difference":
            return cells.values * (1 + (first - second) / 2)
        return cells.values * ((first + second) / 2)


def attend(logits: Tensor, is_padding: Tensor) -> Tensor:
    """A softmax over the tokens of (pairs, length, n), which gives padding no weight."""
    return logits.masked_fill(is_padding.unsqueeze(2), -torch.inf).softmax(1)
