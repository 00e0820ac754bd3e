"""Running and training a Hugging Face encoder quickly, above all on a CPU."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import srsly
import torch
from spacy_transformers.layers.hf_shim import HFShim
from thinc.api import Optimizer
from thinc.types import ArgsKwargs
from transformers.modeling_outputs import BaseModelOutput

from ...nn.precision import is_bfloat16_fast
from ...nn.ranges import length_chunks
from ...util.private import hugging_face_objects
from ..optimizer import LayerwiseAdamW
from ..threads import fork_safe
from .untrusted import OFFLINE, check_files, check_settings

#: The most word pieces, padding included, in one pass.
CHUNK_PIECES = 2048
SPARE_PIECES = 12


class EncoderShim(HFShim):
    """Reads passages of like length together, and learns more slowly than the layers above it."""

    def __init__(
        self, model: Any, *, learn_rate_scale: float, layer_decay: float, bfloat16: bool
    ) -> None:
        super().__init__(model)
        self.bfloat16 = bfloat16
        self._adam = LayerwiseAdamW(learn_rate_scale, layer_decay)
        self._rounded: torch.nn.Module | None = None

    @property
    def max_pieces(self) -> int:
        """The most word pieces in a passage."""
        positions = getattr(self._model.config, "max_position_embeddings", 512)
        # Special tokens take a few, and a word may have one more at the start of a passage.
        return min(hugging_face_objects(self).tokenizer.model_max_length, positions) - SPARE_PIECES

    def count_pieces(self, words: Sequence[str]) -> list[int]:
        """How many word pieces each word has. Normalisation can make more pieces than bytes."""
        distinct = list(set(words))
        tokenizer = hugging_face_objects(self).tokenizer
        encoded = tokenizer(distinct, add_special_tokens=False, verbose=False)
        counts = dict(zip(distinct, map(len, encoded["input_ids"]), strict=True))
        return [counts[word] for word in words]

    @fork_safe()
    def predict(self, inputs: ArgsKwargs) -> BaseModelOutput:
        """Encode a batch of passages without gradients."""
        if self.bfloat16 and self._rounded is None:
            self._rounded = copy.deepcopy(self._model).bfloat16()
        with torch.no_grad():
            return _encode((self._rounded or self._model).eval(), inputs.kwargs, least_share=0.8)

    @fork_safe()
    def begin_update(self, inputs: ArgsKwargs) -> tuple[BaseModelOutput, Callable]:
        """Encode a batch of passages, and return the output with its backward pass."""
        # The table of word pieces is up to two thirds of the weights, and gains nothing.
        self._model.get_input_embeddings().requires_grad_(False)
        device = self._model.device
        with torch.autocast(device.type, torch.bfloat16, enabled=is_bfloat16_fast(device)):
            output = _encode(self._model.train(), inputs.kwargs, least_share=0.5)

        @fork_safe()
        def backprop(grads: ArgsKwargs) -> ArgsKwargs:
            torch.autograd.backward(*grads.args, **grads.kwargs)
            return inputs

        return output, backprop

    @fork_safe()
    def finish_update(self, optimizer: Optimizer) -> None:
        """Take one step, in which each layer has its own learning rate."""
        self._adam.step(self._model, optimizer)
        self._rounded = None

    @fork_safe()
    def from_bytes(self, bytes_data: bytes) -> EncoderShim:
        """spacy-transformers trusts the file names and settings in the bytes, so we check them."""
        self._adam.reset()
        self._rounded = None
        saved = srsly.msgpack_loads(bytes_data)
        if not saved["config"]:
            return self  # It was saved before initialisation, for which our own settings hold.
        options = saved["tokenizer"].pop("kwargs", {})
        check_settings(saved["config"])
        check_settings(options)
        check_files(saved["tokenizer"])
        saved["tokenizer"]["kwargs"] = {"use_fast": bool(options.get("use_fast", True)), **OFFLINE}
        # With `auto_map`, transformers would offer to run the author's code.
        saved["config"].pop("auto_map", None)
        saved["config"]["dtype"] = "float32"
        return super().from_bytes(srsly.msgpack_dumps(saved))


def _encode(model: Any, inputs: dict[str, torch.Tensor], least_share: float) -> BaseModelOutput:
    mask = inputs["attention_mask"]
    lengths, order = mask.sum(1).long().sort(descending=True)
    states = torch.zeros(*mask.shape, model.config.hidden_size, device=mask.device)
    for rows, length in length_chunks(lengths.tolist(), CHUNK_PIECES, least_share):
        chunk = {name: values[order[rows], :length] for name, values in inputs.items()}
        states[order[rows], :length] = model(**chunk).last_hidden_state.float()
    return BaseModelOutput(last_hidden_state=states)
