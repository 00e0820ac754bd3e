"""Making, training and saving the compact model's weights."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

import safetensors.torch
import srsly
import torch
from thinc.api import Model, Optimizer

from ...candidates.builder import CandidateBuilder
from ...candidates.gold import GoldAnnotation
from ...candidates.schema import Schema
from ...nn import int8
from ...nn.batch import Sizes
from ...nn.bert import BertSizes
from ...nn.compact import CompactClassifier
from ..optimizer import LayerwiseAdamW
from ..shim import NETWORK, PredictorShim
from ..threads import fork_safe
from .pieces import WordPieces
from .pretrained import read_pretrained

VOCABULARY = "vocabulary.txt"


class CompactShim(PredictorShim):
    """Holds a `CompactClassifier` and its word pieces. The settings are `build_compact`'s."""

    pieces: WordPieces

    def __init__(
        self, name: str, n_layers: int | None, learn_rate_scale: float, layer_decay: float
    ) -> None:
        super().__init__(self._make_predictor)
        self.name, self.n_layers = name, n_layers
        self._rates = learn_rate_scale, layer_decay
        self._adams: list[tuple[torch.nn.Module, LayerwiseAdamW]] = []

    @property
    def classifier(self) -> CompactClassifier:
        """The torch module, once it is built."""
        return cast(CompactClassifier, self.predictor)

    def _make_predictor(self, sizes: Sizes) -> CompactClassifier:
        self._adams = []
        return CompactClassifier(sizes, self._encoder_sizes)

    def _build_for(
        self, builder: CandidateBuilder, encoder: BertSizes, vocabulary: Sequence[str]
    ) -> None:
        self._encoder_sizes, self.pieces = encoder, WordPieces(vocabulary)
        schema = builder.schema
        self.build(Sizes(encoder.width, builder.n_types, len(schema.classes), schema.rules.arity))

    @fork_safe()
    def initialize(
        self, model: Model, builder: CandidateBuilder, annotations: Sequence[GoldAnnotation]
    ) -> None:
        """Start from the pretrained encoder, under a new head."""
        pretrained = read_pretrained(self.name, self.n_layers)
        self._build_for(builder, pretrained.sizes, pretrained.vocabulary)
        self.classifier.encoder.load_state_dict(pretrained.weights)

    @fork_safe()
    def initialize_from(
        self,
        source: CompactShim,
        source_schema: Schema,
        builder: CandidateBuilder,
        labels: Mapping[str, str],
        types: Mapping[str, str],
    ) -> None:
        """Start from a trained model. `labels` and `types` give its names for some of ours."""
        schema = builder.schema
        self._build_for(builder, source.classifier.encoder.sizes, source.pieces.vocabulary)
        classes = {
            column: source_schema.class_id(labels[label], order)
            for column, (label, order) in enumerate(schema.classes)
            if label in labels
        }
        type_ids = {schema.type_id(name): source_schema.type_id(types[name]) for name in types}
        kept_rows = {
            "head.objective.class_vectors": classes,
            "head.objective.bias": classes,
            "marks.types": type_ids,
        }
        trained = source.classifier.state_dict()
        for name, weight in self.classifier.state_dict().items():
            if name not in kept_rows:
                weight.copy_(trained[name])
            for row, source_row in kept_rows.get(name, {}).items():
                weight[row] = trained[name][source_row]

    @fork_safe()
    def finish_update(self, optimizer: Optimizer) -> None:
        """Take one step, in which the encoder learns more slowly than the head and the marks."""
        classifier = self.classifier
        self._adams = self._adams or [
            (classifier.encoder, LayerwiseAdamW(*self._rates)),
            (classifier.marks, LayerwiseAdamW(1.0, 1.0)),
            (classifier.head, LayerwiseAdamW(1.0, 1.0)),
        ]
        for module, adam in self._adams:
            adam.step(module, optimizer)

    def dump(self, model: Model) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The sizes, and a file each for the weights and the word pieces."""
        return self._dump()

    def load(self, model: Model, meta: dict[str, Any], read: Callable[[str], bytes]) -> None:
        """The reverse of `dump`."""
        self._load(meta, read)

    def to_bytes(self) -> bytes:
        """What `dump` gives, in one piece."""
        return srsly.msgpack_dumps(self._dump())

    def from_bytes(self, bytes_data: bytes) -> CompactShim:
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
            NETWORK: safetensors.torch.save(int8.pack(self.classifier.state_dict())),
            VOCABULARY: "\n".join(self.pieces.vocabulary).encode(),
        }
        return {"task": self.cfg["task"], "bert": self._encoder_sizes._asdict()}, files

    @fork_safe()
    def _load(self, meta: dict[str, Any], read: Callable[[str], bytes]) -> None:
        self._encoder_sizes = BertSizes(**meta["bert"])
        self.pieces = WordPieces(read(VOCABULARY).decode().split("\n"))
        self.build(Sizes(*meta["task"]))
        self.classifier.load_state_dict(int8.unpack(safetensors.torch.load(read(NETWORK))))
