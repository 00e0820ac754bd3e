"""Storing matrices in a quarter of their size: 8-bit integers, and a scale for each row."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

SCALES = ".scales"


def round_weights(module: nn.Module) -> None:
    """Round each matrix in place to values that `pack` can store as integers."""
    for weight in module.state_dict().values():
        if weight.dim() == 2:
            integers, scales = _quantise(weight)
            weight.copy_(integers * scales.float())


def pack(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The weights, with those matrices as integers that lose nothing by it."""
    packed = dict(weights)
    for name, weight in weights.items():
        if weight.dim() == 2:
            integers, scales = _quantise(weight)
            if torch.equal(integers * scales.float(), weight):
                packed[name], packed[name + SCALES] = integers, scales
    return packed


def unpack(packed: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The reverse of `pack`."""
    return {
        name: weight * packed[name + SCALES].float() if weight.dtype == torch.int8 else weight
        for name, weight in packed.items()
        if not name.endswith(SCALES)
    }


def _quantise(matrix: Tensor) -> tuple[Tensor, Tensor]:
    # A 16-bit scale times an 8-bit integer is exact in float32. So rounded weights give the same
    # scales again.
    least = torch.finfo(torch.float16).tiny
    scales = (matrix.abs().amax(1, keepdim=True) / 127).clamp(min=least).half()
    return (matrix / scales.float()).round().to(torch.int8), scales
