"""Running a Hugging Face model on rows of word pieces, with little padding."""

from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ...nn.int8 import SAMPLE, quantise
from ...nn.ranges import length_chunks

#: The most word pieces, padding included, in one pass.
CHUNK_PIECES = 2048
#: An 8-bit pass spends more of its time outside the products, and so must fit a CPU's cache.
INT8_CHUNK_PIECES = 768
#: In 8 bits, a row is padded to the next multiple of this, whatever else is in its batch. Other
#: padding would change the last digit of its sums, and rounding can make that a visible change.
PADDING_STEP = 4


def split_into_passes(
    inputs: Mapping[str, Tensor], *, is_train: bool = False, is_int8: bool = False
) -> Iterator[tuple[Tensor, dict[str, Tensor]]]:
    """Group a tokenizer's padded rows by length. Yield each group's row numbers and its inputs."""
    lengths, order = inputs["attention_mask"].sum(1).long().sort(descending=True)
    if is_int8:
        chunks = length_chunks((lengths + -lengths % PADDING_STEP).tolist(), INT8_CHUNK_PIECES, 1.0)
    else:
        # Each backward pass also fills every weight's gradient, so training takes fewer passes.
        chunks = length_chunks(lengths.tolist(), CHUNK_PIECES, 0.5 if is_train else 0.8)
    for rows, length in chunks:
        # A negative padding cuts the rows.
        yield (
            order[rows],
            {
                name: functional.pad(values[order[rows]], (0, length - values.shape[1]))
                for name, values in inputs.items()
            },
        )


def sample_ids(tokenizer: Any) -> Tensor:
    """The text by which an encoder is rounded to 8 bits. -> (1, pieces)"""
    return torch.tensor([tokenizer(SAMPLE, truncation=True, max_length=64)["input_ids"]])


def quantise_encoder(model: Any, tokenizer: Any) -> Any:
    """A copy of a Hugging Face model whose encoder multiplies in 8 bits."""
    return quantise(model, lambda copied: copied.base_model(sample_ids(tokenizer)))
