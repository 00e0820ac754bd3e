"""Running and training a Hugging Face encoder quickly, above all on a CPU."""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import srsly
import torch
from spacy_transformers.layers.hf_shim import HFShim
from thinc.api import Optimizer
from thinc.types import ArgsKwargs
from transformers.modeling_outputs import BaseModelOutput

from ...nn.bert import Bert
from ...nn.int8 import Int8Copy, has_int8, quantise
from ...nn.precision import is_bfloat16_fast
from ...util.private import hugging_face_objects
from ..bert.pretrained import as_bert, is_plain_bert
from ..optimizer import LayerwiseAdamW
from ..threads import fork_safe
from .passes import quantise_encoder, sample_ids, split_into_passes
from .untrusted import OFFLINE, check_files, check_settings

SPARE_PIECES = 12


class EncoderShim(HFShim):
    """Reads passages of like length together, and learns more slowly than the layers above it."""

    def __init__(
        self, model: Any, *, learn_rate_scale: float, layer_decay: float, bfloat16: bool, int8: bool
    ) -> None:
        super().__init__(model)
        self.bfloat16, self.int8 = bfloat16, int8
        self._adam = LayerwiseAdamW(learn_rate_scale, layer_decay)
        self._forget_copies()

    def _forget_copies(self) -> None:
        self._rounded: torch.nn.Module | None = None
        self._int8_copy = Int8Copy()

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
        if self.int8 and has_int8(self._model.device):
            model = self._int8_copy(self._quantise)
            with torch.no_grad():
                if isinstance(model, Bert):
                    return _encode_unpadded(model, inputs.kwargs)
                return _encode(model, inputs.kwargs, is_int8=True)
        if self.bfloat16 and self._rounded is None:
            self._rounded = copy.deepcopy(self._model).bfloat16()
        with torch.no_grad():
            return _encode((self._rounded or self._model).eval(), inputs.kwargs)

    def _quantise(self) -> torch.nn.Module:
        """Our own BERT is the faster where it fits, since it reads all lengths in one pass."""
        tokenizer = hugging_face_objects(self).tokenizer
        if not is_plain_bert(self._model.config.to_dict()):
            return quantise_encoder(self._model, tokenizer)
        ids = sample_ids(tokenizer)
        sample = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        return quantise(as_bert(self._model), partial(_encode_unpadded, inputs=sample))

    @fork_safe()
    def begin_update(self, inputs: ArgsKwargs) -> tuple[BaseModelOutput, Callable]:
        """Encode a batch of passages, and return the output with its backward pass."""
        # The table of word pieces is up to two thirds of the weights, and gains nothing.
        self._model.get_input_embeddings().requires_grad_(False)
        device = self._model.device
        with torch.autocast(device.type, torch.bfloat16, enabled=is_bfloat16_fast(device)):
            output = _encode(self._model.train(), inputs.kwargs, is_train=True)

        @fork_safe()
        def backprop(grads: ArgsKwargs) -> ArgsKwargs:
            torch.autograd.backward(*grads.args, **grads.kwargs)
            return inputs

        return output, backprop

    @fork_safe()
    def finish_update(self, optimizer: Optimizer) -> None:
        """Take one step, in which each layer has its own learning rate."""
        self._adam.step(self._model, optimizer)
        self._forget_copies()

    @fork_safe()
    def from_bytes(self, bytes_data: bytes) -> EncoderShim:
        """spacy-transformers trusts the file names and settings in the bytes, so we check them."""
        self._adam.reset()
        self._forget_copies()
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


def _encode(model: Any, inputs: dict[str, torch.Tensor], **mode: bool) -> BaseModelOutput:
    mask = inputs["attention_mask"]
    states = torch.zeros(*mask.shape, model.config.hidden_size, device=mask.device)
    for rows, chunk in split_into_passes(inputs, **mode):
        encoded = model(**chunk).last_hidden_state[:, : mask.shape[1]]
        states[rows, : encoded.shape[1]] = encoded.float()
    return BaseModelOutput(last_hidden_state=states)


def _encode_unpadded(bert: Bert, inputs: dict[str, torch.Tensor]) -> BaseModelOutput:
    is_piece = inputs["attention_mask"].bool()
    windows = torch.nn.functional.pad(is_piece.sum(1).cumsum(0), (1, 0)).unfold(0, 2, 1)
    states = torch.zeros(*is_piece.shape, bert.sizes.width)
    states[is_piece] = bert(inputs["input_ids"][is_piece], 0.0, windows)
    return BaseModelOutput(last_hidden_state=states)
