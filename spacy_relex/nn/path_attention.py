"""Attention that learns from a parser where to look, and then needs none."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .convolution import Cells
from .positions import is_on_path, path_codes


class PathAttention(nn.Module):
    """Weights each token by how likely it is to lie on the dependency path between the arguments.

    It tells that from a few wide filters, which know the distances to both arguments.
    """

    filter_width, n_filters = 7, 48
    #: A token away from the path, such as "not", still counts this much.
    least_weight = 0.2

    def __init__(self) -> None:
        super().__init__()
        self.output = nn.Linear(self.n_filters, 1)
        self._losses: list[Tensor] = []

    def forward(self, values: Tensor, cells: Cells, heads: Tensor | None) -> Tensor:
        """Its filters' `values` (pairs, length, filters) -> weights (pairs, length, 1)

        In training, its loss against the path in `heads` is kept for `take_loss`.
        """
        logits = self.output(values.relu())
        if self.training and heads is not None:
            words = ~cells.is_padding
            self._losses.append(
                functional.binary_cross_entropy_with_logits(
                    logits.squeeze(2)[words], _true_path(cells, heads)[words], reduction="none"
                )
            )
        return self.least_weight + (1 - self.least_weight) * logits.sigmoid()

    def take_loss(self) -> Tensor | float:
        """The mean loss over the tokens of all pairs since the last call."""
        losses, self._losses = self._losses, []
        return torch.cat(losses).mean() if losses else 0.0


def _true_path(cells: Cells, heads: Tensor) -> Tensor:
    starts, ends = cells.positions[:, :1], cells.positions[:, -1:] + 1
    steps = torch.arange(cells.positions.shape[1], device=heads.device)
    places = path_codes(starts + steps, cells.args, heads, ends)
    return is_on_path(places).to(cells.values.dtype)
