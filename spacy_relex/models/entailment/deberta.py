"""Making DeBERTa about twice as fast on short texts, with the same output."""

import copy
from functools import partial
from typing import Any

from torch import Tensor, nn


def skip_far_positions(model: nn.Module) -> None:
    """Have DeBERTa's attention use only the relative positions that occur in its input.

    As transformers has it, each layer projects all 512 relative positions, copies them for each row
    of the batch and multiplies every token with them. A query of 50 word pieces needs 100 of them.
    Any other kind of model is left as it is.
    """
    attention: Any
    for attention in model.modules():
        if hasattr(attention, "disentangled_attention_bias") and hasattr(attention, "pos_ebd_size"):
            attention.disentangled_attention_bias = partial(_near_attention_bias, attention)


def _near_attention_bias(
    attention: Any, queries: Tensor, keys: Tensor, distances: Tensor, table: Tensor, scale: float
) -> Tensor:
    middle = attention.pos_ebd_size
    reach = min(keys.shape[-2], middle)
    # The size is set on a shallow copy, since another thread may be reading a longer text.
    narrowed = copy.copy(attention)
    narrowed.pos_ebd_size = reach
    near = table[middle - reach : middle + reach]
    return type(attention).disentangled_attention_bias(
        narrowed, queries, keys, distances, near, scale
    )
