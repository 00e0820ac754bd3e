"""Making, training and saving the weights of a model on our own BERT."""

from collections.abc import Callable, Sequence
from typing import Any

import safetensors.torch
import srsly
import torch
from thinc.api import Model, Optimizer

from ...candidates.builder import CandidateBuilder
from ...candidates.gold import GoldAnnotation
from ...nn import packing
from ...nn.batch import Sizes
from ...nn.bert import BertSizes
from ...nn.int8 import SAMPLE, Int8Copy, has_int8, quantise
from ..optimizer import LayerwiseAdamW
from ..shim import NETWORK, PredictorShim
from ..threads import fork_safe
from .pieces import WordPieces
from .pretrained import read_pretrained

TOKENIZER = "tokenizer.json"


class BertShim(PredictorShim):
    """Holds a torch module whose `encoder` is a `Bert`, and its word pieces.

    Args:
        name: The pretrained model.
        learn_rate_scale: Its top layer learns at this share of the optimizer's rate.
        layer_decay: Each layer learns at this share of the rate of the one above.
        int8: Its layers predict in 8 bits.
    """

    pieces: WordPieces

    def __init__(self, name: str, learn_rate_scale: float, layer_decay: float, int8: bool) -> None:
        super().__init__(self._make_predictor)
        self.name = name
        self.learn_rate_scale, self.layer_decay = learn_rate_scale, layer_decay
        self._adams: list[tuple[torch.nn.Module, LayerwiseAdamW]] = []
        self.int8, self._int8_copy = int8, Int8Copy()

    @property
    def fast_predictor(self) -> Any:
        """The module that predicts: with `int8`, a copy whose encoder multiplies in 8 bits."""
        if self.int8 and has_int8(self._device):
            return self._int8_copy(lambda: quantise(self.predictor, self._read_sample))
        return self.predictor

    def _read_sample(self, predictor: Any) -> None:
        ids = torch.tensor(self.pieces.tokenizer.encode(SAMPLE).ids)
        predictor.encoder(ids, 0.0, torch.tensor([[0, len(ids)]]))

    def _make_predictor(self, sizes: Sizes) -> Any:
        """The untrained module, around an encoder of `encoder_sizes`."""
        raise NotImplementedError

    def _count_layers(self, n_pretrained: int) -> int:
        """How many of the pretrained layers are kept, from the lowest up."""
        raise NotImplementedError

    def build(self, sizes: Sizes) -> None:
        """Make the module, with random weights."""
        super().build(sizes)
        self._adams, self._int8_copy = [], Int8Copy()

    def _build_for(self, builder: CandidateBuilder, encoder: BertSizes, pieces: WordPieces) -> None:
        self.encoder_sizes, self.pieces = encoder, pieces
        schema = builder.schema
        self.build(
            Sizes(
                encoder.width, builder.n_types, len(self._list_outputs(schema)), schema.rules.arity
            )
        )

    @fork_safe()
    def initialize(
        self, model: Model, builder: CandidateBuilder, annotations: Sequence[GoldAnnotation]
    ) -> None:
        """Start from the pretrained encoder, under a new head."""
        pretrained = read_pretrained(self.name, self._count_layers)
        self._build_for(builder, pretrained.sizes, pretrained.pieces)
        self.predictor.get_submodule("encoder").load_state_dict(pretrained.weights)

    @fork_safe()
    def finish_update(self, optimizer: Optimizer) -> None:
        """Take one step, in which the encoder learns more slowly than the new parts."""
        self._adams = self._adams or [
            (part, LayerwiseAdamW(*(self._encoder_rates() if name == "encoder" else (1.0, 1.0))))
            for name, part in self.predictor.named_children()
        ]
        for module, adam in self._adams:
            adam.step(module, optimizer)
        self._int8_copy = Int8Copy()

    def _encoder_rates(self) -> tuple[float, float]:
        return self.learn_rate_scale, self.layer_decay

    def dump(self, model: Model) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The sizes, and a file each for the weights and the word pieces."""
        return self._dump()

    def load(self, model: Model, meta: dict[str, Any], read: Callable[[str], bytes]) -> None:
        """The reverse of `dump`."""
        self._load(meta, read)

    def to_bytes(self) -> bytes:
        """What `dump` gives, in one piece."""
        return srsly.msgpack_dumps(self._dump())

    def from_bytes(self, bytes_data: bytes) -> BertShim:
        """The reverse of `to_bytes`."""
        meta, files = srsly.msgpack_loads(bytes_data)
        if files:
            self._load(meta, files.__getitem__)
        return self

    @fork_safe()
    def _dump(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        if not self.cfg:
            return {}, {}
        files = {
            NETWORK: safetensors.torch.save(packing.pack(self.predictor.state_dict())),
            TOKENIZER: self.pieces.saved.encode(),
        }
        return {"task": self.cfg["task"], "bert": self.encoder_sizes._asdict()}, files

    @fork_safe()
    def _load(self, meta: dict[str, Any], read: Callable[[str], bytes]) -> None:
        self.encoder_sizes = BertSizes(**meta["bert"])
        self.pieces = WordPieces(read(TOKENIZER).decode())
        self.build(Sizes(*meta["task"]))
        self.predictor.load_state_dict(packing.unpack(safetensors.torch.load(read(NETWORK))))
