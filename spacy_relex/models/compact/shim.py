"""The compact model's weights, and starting one such model from another."""

from collections.abc import Mapping
from typing import cast

from ...candidates.builder import CandidateBuilder
from ...candidates.schema import Schema
from ...nn.batch import Sizes
from ...nn.compact import CompactClassifier
from ..bert.shim import BertShim
from ..threads import fork_safe


class CompactShim(BertShim):
    """Holds a `CompactClassifier` and its word pieces."""

    def __init__(
        self,
        name: str,
        n_layers: int | None,
        learn_rate_scale: float,
        layer_decay: float,
        int8: bool,
    ) -> None:
        super().__init__(name, learn_rate_scale, layer_decay, int8)
        self.n_layers = n_layers

    def _count_layers(self, n_pretrained: int) -> int:
        return self.n_layers or n_pretrained

    @property
    def classifier(self) -> CompactClassifier:
        """The torch module, once it is built."""
        return cast(CompactClassifier, self.predictor)

    def _make_predictor(self, sizes: Sizes) -> CompactClassifier:
        return CompactClassifier(sizes, self.encoder_sizes)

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
        self._build_for(builder, source.encoder_sizes, source.pieces)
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
