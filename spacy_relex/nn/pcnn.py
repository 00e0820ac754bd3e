"""The piecewise CNN of Zeng et al. (2015)."""

import torch
from torch import Tensor

from .cnn import CNN
from .convolution import Cells
from .ranges import max_over_tokens


class PCNN(CNN):
    """A CNN that takes a maximum in each of three pieces of the window.

    The first piece runs to the end of the first argument, the second from there to the end of the
    second argument, and the third is the rest. An empty piece gives zeros.
    """

    n_pieces = 3

    def pool(self, cells: Cells) -> Tensor:
        """Each filter's maximum in each piece. -> (pairs, 3 * filters)"""
        cuts = cells.args[:, :, 1]
        pieces = (cells.positions.unsqueeze(2) >= cuts.unsqueeze(1)).sum(2, keepdim=True)
        pooled = []
        for piece in range(self.n_pieces):
            inside = pieces == piece
            # Adding a penalty is quicker than masking, above all in the backward pass.
            best = max_over_tokens(cells.values + ~inside * -1e9)
            pooled.append(self.convolution.activation(best + self.bias) * inside.any(1))
        return torch.cat(pooled, 1)
