"""A linear layer whose backward pass skips the zeros in its gradient."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

#: With more of the gradient than this filled, a dense product is quicker.
MAX_DENSITY = 0.1


class PooledLinear(torch.autograd.Function):
    """`functional.linear`, for outputs of which maximums are taken.

    A maximum passes its gradient to one token alone, so with few pairs to a sentence, nearly all of
    the gradient is zero.
    """

    @staticmethod
    def forward(context: Any, inputs: Tensor, weights: Tensor) -> Tensor:
        """(n, width), (outputs, width) -> (n, outputs)"""
        context.save_for_backward(inputs, weights)
        return functional.linear(inputs, weights)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        """The gradients of the inputs and of the weights."""
        (inputs, weights), [gradient] = context.saved_tensors, gradients
        if gradient.count_nonzero() > MAX_DENSITY * gradient.numel():
            return gradient @ weights, gradient.T @ inputs
        return _sparse_product(gradient, weights), _sparse_product(gradient.T, inputs)


def _sparse_product(sparse: Tensor, dense: Tensor) -> Tensor:
    """`sparse @ dense`, as a weighted sum of a few rows for each row of the result."""
    rows, columns = sparse.nonzero(as_tuple=True)
    starts = torch.searchsorted(rows.contiguous(), torch.arange(len(sparse)))
    return functional.embedding_bag(
        columns, dense.detach(), starts, mode="sum", per_sample_weights=sparse[rows, columns]
    )
