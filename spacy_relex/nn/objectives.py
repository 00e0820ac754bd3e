"""Objectives turn features into a loss and into scores, and own the class vectors.

All of them give logits with one more column, the last, for "no relation". A class is predicted
where it beats that column.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

#: The logit of an impossible class. It is finite, so that gradients stay defined.
IMPOSSIBLE = -1e4


class Objective(nn.Module):
    """`forward` maps features (n, width) to logits (n, classes + 1)."""

    #: Whether it can learn several classes for one candidate.
    multi_label: bool

    def __init__(self, *, width: int, n_classes: int) -> None:
        super().__init__()
        # Where classes are scored one by one, "no relation" has no vector, and the logit 0.
        n_vectors = n_classes if self.multi_label else n_classes + 1
        bound = width**-0.5
        self.class_vectors = nn.Parameter(torch.empty(n_vectors, width).uniform_(-bound, bound))

    def loss(self, logits: Tensor, gold: Tensor) -> Tensor:
        """(n, classes + 1) and a mask of the true classes (n, classes) -> (n,)"""
        raise NotImplementedError

    def scores(self, logits: Tensor) -> Tensor:
        """(n, classes + 1) -> (n, classes), in [0, 1]"""
        return logits[:, :-1].sigmoid() if self.multi_label else logits.softmax(1)[:, :-1]


class Softmax(Objective):
    """Cross-entropy. Of several true classes, any one will do."""

    multi_label = False

    def __init__(self, *, width: int, n_classes: int) -> None:
        super().__init__(width=width, n_classes=n_classes)
        self.bias = nn.Parameter(torch.zeros(n_classes + 1))

    def forward(self, features: Tensor) -> Tensor:
        """A linear layer. (n, width) -> (n, classes + 1)"""
        return functional.linear(features, self.class_vectors, self.bias)

    def loss(self, logits: Tensor, gold: Tensor) -> Tensor:
        """The negative log of the true classes' total probability. -> (n,)"""
        true_logits = logits.masked_fill(~with_no_relation(gold), IMPOSSIBLE)
        return logits.logsumexp(1) - true_logits.logsumexp(1)


class Sigmoid(Objective):
    """A binary cross-entropy for each class."""

    multi_label = True

    def __init__(self, *, width: int, n_classes: int) -> None:
        super().__init__(width=width, n_classes=n_classes)
        self.bias = nn.Parameter(torch.zeros(n_classes))

    def forward(self, features: Tensor) -> Tensor:
        """A linear layer, with 0 for "no relation". (n, width) -> (n, classes + 1)"""
        return functional.pad(functional.linear(features, self.class_vectors, self.bias), (0, 1))

    def loss(self, logits: Tensor, gold: Tensor) -> Tensor:
        """The sum of the classes' binary cross-entropies. -> (n,)"""
        return functional.softplus(torch.where(gold, -logits[:, :-1], logits[:, :-1])).sum(1)


class Ranking(Objective):
    """CR-CNN's loss: each true class above one margin, the best wrong class below another."""

    multi_label = True

    def __init__(
        self,
        *,
        width: int,
        n_classes: int,
        scale: float = 2.0,
        positive_margin: float = 2.5,
        negative_margin: float = 0.5,
    ) -> None:
        super().__init__(width=width, n_classes=n_classes)
        self.scale = scale
        self.positive_margin = positive_margin
        self.negative_margin = negative_margin

    def forward(self, features: Tensor) -> Tensor:
        """The products with the class vectors, and 0 for "no relation". -> (n, classes + 1)"""
        return functional.pad(functional.linear(features, self.class_vectors), (0, 1))

    def loss(self, logits: Tensor, gold: Tensor) -> Tensor:
        """How far true classes lie below their margin, and the best wrong one above its. -> (n,)"""
        logits = logits[:, :-1]
        too_low = functional.softplus(self.scale * (self.positive_margin - logits))
        best_wrong = logits.masked_fill(gold, IMPOSSIBLE).amax(1)
        too_high = functional.softplus(self.scale * (self.negative_margin + best_wrong))
        return (too_low * gold).sum(1) + too_high


class Distance(Objective):
    """The loss of Wang et al. (2016), whose logits are negated, scaled distances.

    The normalised features must be nearer to the true class's vector than to any other, by a
    margin.
    """

    multi_label = False
    #: With this scale, a class that leads by a margin of 1 has a score near 1.
    scale = 6.0

    def __init__(self, *, width: int, n_classes: int, margin: float = 1.0) -> None:
        super().__init__(width=width, n_classes=n_classes)
        self.margin = margin

    def forward(self, features: Tensor) -> Tensor:
        """The negated, scaled distance to each class vector. (n, width) -> (n, classes + 1)"""
        points = functional.normalize(features, dim=1)
        squares = 1 - 2 * points @ self.class_vectors.T + self.class_vectors.square().sum(1)
        return -self.scale * squares.clamp(min=1e-8).sqrt()

    def loss(self, logits: Tensor, gold: Tensor) -> Tensor:
        """The hinge between the nearest true class and the nearest wrong one. -> (n,)"""
        gold = with_no_relation(gold)
        true = logits.masked_fill(~gold, IMPOSSIBLE).amax(1)
        wrong = logits.masked_fill(gold, IMPOSSIBLE).amax(1)
        return functional.relu(self.margin + (wrong - true) / self.scale)


def with_no_relation(gold: Tensor) -> Tensor:
    """Add a last column that is true where no class is. (n, classes) -> (n, classes + 1)"""
    return torch.cat([gold, ~gold.any(1, keepdim=True)], 1)
