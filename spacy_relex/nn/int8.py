"""Predicting with 8-bit matrix products, which a CPU does two to four times as fast.

Each token is rounded by a scale of its own, so its result doesn't depend on the rest of its batch.
"""

import copy
import platform
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from threading import Lock
from typing import Any

import torch
from torch import Tensor, nn

from .threads import one_thread

#: What an encoder reads to show which of its inputs tend to be large. That is a trait of its
#: weights, so any text will do.
SAMPLE = (
    "Ada Berg, 41, left Oslo in May 1992 to join Acme Corp. She didn't stay long: the firm was "
    "sold (for $3 million), and its plants closed. Why? Some drugs inhibit this enzyme, which "
    "causes pain in children."
)
#: Without VNNI, a CPU adds two products in 16 bits, and those of larger weights would overflow.
MAX_WEIGHT = 63
#: An input that is n times the usual size is divided by n to this power, and its weights make up
#: for that (Xiao et al. 2023). Otherwise a few such inputs would leave the rest no precision.
SMOOTHING = 0.3
#: While this is set, models predict as if they had no setting `int8`.
FULL_PRECISION = ContextVar("FULL_PRECISION", default=False)
_THREAD_COUNT_LOCK = Lock()


def has_int8(device: torch.device) -> bool:
    """Whether torch has fast 8-bit products for this device, and they are wanted."""
    if device.type != "cpu" or FULL_PRECISION.get():
        return False
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return is_x86 and torch.backends.mkldnn.is_available()


class Int8Linear(nn.Module):
    """Stands in for a trained linear layer. `sample` (tokens, width) holds some of its inputs."""

    def __init__(self, layer: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        self.weight = layer.weight  # Some models ask a layer's weight for its dtype.
        mean = sample.mean(0)
        spreads = (sample - mean).abs().amax(0) + 1e-12
        divisors = (spreads / spreads.median()).clamp(1, 1000) ** SMOOTHING
        self.factors, self.shifts = 1 / divisors, -mean / divisors
        # The inputs' mean goes into the bias, where it isn't rounded.
        self.bias = layer.weight @ mean + (0 if layer.bias is None else layer.bias)
        weight = layer.weight * divisors
        self.scales = weight.abs().amax(1) / MAX_WEIGHT + 1e-12
        integers = (weight / self.scales[:, None]).round_().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(integers, None)
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)
        # A byte stores zero as 128, and the half makes the cast round to the nearest.
        self.middle = torch.tensor(128.5)

    def forward(self, inputs: Tensor) -> Tensor:
        """(..., width) -> (..., output_width)"""
        rows = torch.addcmul(self.shifts, inputs.flatten(0, -2), self.factors)
        largest = torch.maximum(rows.amax(1, keepdim=True), rows.amin(1, keepdim=True).neg_())
        steps = largest.div_(127).add_(1e-12)
        torch.addcdiv(self.middle, rows, steps, out=rows)
        # torch casts a float to a byte three times as fast by way of 16 bits.
        integers = rows.to(torch.int16).to(torch.uint8)
        weights = self.packed, self.scales, self.zero_points
        outputs = torch.ops.onednn.qlinear_pointwise.default(
            integers, 1.0, 128, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        torch.addcmul(self.bias, outputs, steps, out=outputs)
        return outputs.view(*inputs.shape[:-1], -1)


class Int8Copy:
    """Keeps a module's 8-bit copy. Make a new one whenever the weights change."""

    def __init__(self) -> None:
        self._copy: Any = None

    def __reduce__(self) -> tuple:
        # Packed weights can't be pickled, so each process makes its own.
        return Int8Copy, ()

    def __call__[M: nn.Module](self, make: Callable[[], M]) -> M:
        """The copy, which `make` gives the first time."""
        if self._copy is None:
            self._copy = make()
        return self._copy


@torch.no_grad()
def quantise[M: nn.Module](module: M, read_sample: Callable[[M], object]) -> M:
    """A copy of the module, with an `Int8Linear` for each layer that `read_sample` runs."""
    shared = {id(weight): weight for weight in module.parameters()}
    module = copy.deepcopy(module, shared).eval()
    replacements: dict[str, Int8Linear] = {}

    def replace(name: str, layer: nn.Linear, inputs: tuple[Tensor]) -> None:
        # A layer that reads a single vector is a classifier's, which is small and needs precision.
        if name not in replacements and inputs[0].numel() > layer.in_features:
            replacements[name] = Int8Linear(layer, inputs[0].flatten(0, -2))

    hooks = [
        layer.register_forward_pre_hook(partial(replace, name))
        for name, layer in module.named_modules()
        if type(layer) is nn.Linear
    ]
    # Threads change the order of sums, and every process must round the weights alike.
    with _THREAD_COUNT_LOCK, one_thread():
        read_sample(module)
    for hook in hooks:
        hook.remove()
    for name, replacement in replacements.items():
        module.set_submodule(name, replacement)
    return module
