"""A network and an objective, put together."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import torch
from torch import Tensor, nn

from .bags import merge_bags
from .batch import Batch, Gold, Prediction, Sizes
from .network import Network, Predictor
from .objectives import IMPOSSIBLE, Objective, Sigmoid, Softmax
from .ranges import unroll

#: A network sees at most this many candidates at once, from a stretch of about this many tokens.
SLICE, STRETCH = 4096, 2560


class Dropout(nn.Dropout):
    """A faster dropout. On a CPU, uniform numbers come twice as fast as torch's own mask."""

    def forward(self, values: Tensor) -> Tensor:
        """In training, set a share `p` of the values to zero, and scale up the rest."""
        if not (self.training and self.p):
            return values
        return values * torch.rand_like(values).ge_(self.p).div_(1 - self.p)


class Classifier(Predictor):
    """Gives each token the types of the spans that it lies in, and classifies the candidates.

    With no `objective`, the corpus decides.
    """

    def __init__(
        self,
        sizes: Sizes,
        *,
        network: Callable[..., Network],
        objective: Callable[..., Objective] | None,
        type_width: int,
    ) -> None:
        super().__init__()
        self.types = (
            nn.Parameter(torch.randn(sizes.n_types, type_width) * 0.5) if type_width else None
        )
        self.network = network(token_width=sizes.token_width + type_width, arity=sizes.arity)
        objective = objective or (Softmax if sizes.one_tuple and not sizes.multi_label else Sigmoid)
        self.objective = objective(width=self.network.output_width, n_classes=sizes.n_classes)
        self.dropout = Dropout()
        self.needs_parse, self.pairs_only = self.network.needs_parse, self.network.pairs_only
        self.learns_from_parse = self.network.learns_from_parse
        self.multi_label = self.objective.multi_label

    def forward(self, tokens: Tensor, batch: Batch) -> Tensor:
        """(tokens, token_width) -> logits (candidates, classes + 1)"""
        tokens = self.dropout(tokens)
        if self.types is not None:
            positions, spans = unroll(batch.spans)
            types = tokens.new_zeros(len(tokens), self.types.shape[1])
            types.index_add_(0, positions, self.types[batch.span_types[spans]])
            tokens = torch.cat([tokens, types], 1)
        slices = _slices(batch) if len(tokens) > STRETCH or len(batch) > SLICE else [batch]
        features = (self.network(tokens, part, self.objective.class_vectors) for part in slices)
        logits = torch.cat([self.objective(self.dropout(part)) for part in features])
        return logits.masked_fill(nn.functional.pad(~batch.allowed, (0, 1)), IMPOSSIBLE)

    def loss(self, tokens: Tensor, batch: Batch, gold: Gold) -> Tensor:
        """The objective's mean loss over the candidates, or over the bags if there are any."""
        logits, classes = self(tokens, batch), gold.classes
        if gold.bags:
            logits, classes = merge_bags(logits, classes, gold.bags)
        return self.objective.loss(logits, classes).mean() + self.network.take_side_loss()

    def predict(self, tokens: Tensor, batch: Batch) -> Prediction:
        """The scores, and the classes that beat "no relation": the best, or all if multi-label."""
        logits = self(tokens, batch)
        predicted = logits[:, :-1] > logits[:, -1:]
        if not self.objective.multi_label:
            predicted &= logits[:, :-1] == logits.amax(1, keepdim=True)
        return Prediction(self.objective.scores(logits), predicted)


def _slices(batch: Batch) -> Iterator[Batch]:
    counts = (batch.windows[:, 0] // STRETCH).unique_consecutive(return_counts=True)[1]
    for first, last in pairwise([0, *counts.cumsum(0).tolist()]):
        yield from (batch[start : min(start + SLICE, last)] for start in range(first, last, SLICE))
