"""Which floating-point types a device is good at."""

import torch

from ..util.private import has_avx512_bf16

#: With these instructions, training is far faster in bfloat16. The weights stay float32.
HAS_BFLOAT16 = has_avx512_bf16()


def is_bfloat16_fast(device: torch.device) -> bool:
    """Whether training on this device gains from bfloat16."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and HAS_BFLOAT16


def float64_device(device: torch.device) -> torch.device:
    """The nearest device that has double precision, which Apple's GPUs lack."""
    return torch.device("cpu") if device.type == "mps" else device
