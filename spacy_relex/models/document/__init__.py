"""The architecture for facts between entities, wherever in a document they are mentioned."""

from collections.abc import Callable
from math import ceil
from typing import cast

import numpy as np
import torch
from thinc.api import Model
from torch import Tensor

from ...candidates.batch import Candidates, ScoredCandidates
from ...candidates.gold import TrainingBatch
from ...candidates.schema import Schema
from ...doc.layout import Ints
from ...nn.batch import Prediction, Sizes
from ...nn.document import DocumentNetwork, threshold_loss
from ...nn.objectives import IMPOSSIBLE
from ..bert.shim import BertShim
from ..threads import fork_safe
from ..wrapper import to_numpy
from .inputs import lay_out

#: `learn_rate_scale` is that for an encoder of this width. A wider one must learn more slowly.
USUAL_WIDTH = 384


def build_document(
    name: str = "sentence-transformers/all-MiniLM-L12-v2",
    kept_share: float = 0.75,
    frozen_share: float = 0.67,
    learn_rate_scale: float = 0.3,
    layer_decay: float = 0.85,
    int8: bool = False,
) -> Model:
    """Encodes a document once, and scores each pair of its entities from all their mentions.

    A pair can have several labels: all that beat a threshold, which the model computes for that
    pair. The relation is set on the two mentions that counted most. It needs no extra.

    Args:
        name: A BERT or a RoBERTa, on the Hugging Face hub or in a folder.
        kept_share: Keep only this share of its layers, from the lowest up. The top ones serve
            its pretraining, and know less of single words.
        frozen_share: This share of the kept layers, from the lowest up, doesn't learn. Training
            runs them only once for each text. Fixed by training.
        learn_rate_scale: The top layer of an encoder of width 384 learns at this share of the
            optimizer's rate. At twice the width, it learns a quarter as fast.
        layer_decay: Each layer learns at this share of the rate of the one above.
        int8: Predict with 8-bit products on an x86 CPU, as `spacy-relex optimize` sets it.
    """
    return Model(
        "document_model",
        _forward,
        shims=[DocumentShim(name, kept_share, frozen_share, learn_rate_scale, layer_decay, int8)],
        attrs={"dropout_rate": 0.0, "predicts_types": False},
    )


class DocumentShim(BertShim):
    """Holds a `DocumentNetwork` and its word pieces. The settings are `build_document`'s."""

    reads_joined_docs = False
    relates_entities = True

    def __init__(
        self,
        name: str,
        kept_share: float,
        frozen_share: float,
        learn_rate_scale: float,
        layer_decay: float,
        int8: bool,
    ) -> None:
        super().__init__(name, learn_rate_scale, layer_decay, int8)
        self.kept_share, self.frozen_share = kept_share, frozen_share

    def _count_layers(self, n_pretrained: int) -> int:
        return ceil(self.kept_share * n_pretrained)

    def _make_predictor(self, sizes: Sizes) -> DocumentNetwork:
        n_frozen = round(self.frozen_share * self.encoder_sizes.n_layers)
        return DocumentNetwork(sizes, self.encoder_sizes, n_frozen)

    def _list_outputs(self, schema: Schema) -> list[str]:
        return schema.labels

    def _encoder_rates(self) -> tuple[float, float]:
        slowing = (self.encoder_sizes.width / USUAL_WIDTH) ** 2
        return self.learn_rate_scale / max(slowing, 1), self.layer_decay


@fork_safe()
def _forward(
    model: Model, inputs: Candidates | TrainingBatch, is_train: bool
) -> tuple[ScoredCandidates | float, Callable]:
    shim = cast(DocumentShim, model.shims[0])
    shim.set_mode(is_train, model.attrs["dropout_rate"])
    if not isinstance(inputs, TrainingBatch):
        with torch.inference_mode():
            rows, logits = _score_entities(shim, shim.fast_predictor, inputs)
            prediction = Prediction(logits.sigmoid(), logits > 0)
        return to_numpy(inputs.select(rows), prediction), lambda _: None
    rows, logits = _score_entities(shim, shim.predictor, inputs.candidates)
    loss = threshold_loss(logits, torch.as_tensor(inputs.classes[rows], device=logits.device))
    return loss.item(), fork_safe()(lambda d_loss: (loss * d_loss).backward())


def _score_entities(
    shim: DocumentShim, network: torch.nn.Module, candidates: Candidates
) -> tuple[Ints, Tensor]:
    """For each pair of entities: the candidate that supports it best, and that one's logits.

    Where two entities meet in several windows, each label has its best score among them.
    """
    device = next(shim.predictor.parameters()).device
    texts = lay_out(shim.pieces, candidates, shim.encoder_sizes.n_positions, device)
    logits, weights = network(texts)
    entities = cast(Ints, candidates.span_entities)[candidates.args]
    pairs = np.unique_inverse(np.sort(entities) @ [entities.max() + 1, 1]).inverse_indices
    # All candidates of one window have the same logits, so within it their weights decide.
    merits = [each.detach().cpu().numpy() for each in (weights, logits.amax((1, 2)))]
    order = np.lexsort([-merits[0], -merits[1], pairs])
    rows = order[np.unique(pairs[order], return_index=True)[1]]

    is_reversed = torch.as_tensor(entities[:, 0] != entities[rows[pairs], 0], device=device)
    logits = torch.where(is_reversed[:, None, None], logits.flip(1), logits).flatten(1)
    owners = torch.as_tensor(pairs, device=device)[:, None].expand_as(logits)
    best = logits.new_full((len(rows), logits.shape[1]), IMPOSSIBLE)
    best = best.scatter_reduce(0, owners, logits, "amax")
    by_class = best[:, torch.tensor(_class_columns(candidates.schema), device=device)].mean(2)
    is_allowed = torch.as_tensor(candidates.allowed[rows], device=device)
    return rows, by_class.masked_fill(~is_allowed, IMPOSSIBLE)


def _class_columns(schema: Schema) -> list[list[int]]:
    """Two of the table's outputs for each class. A symmetric label has both its directions."""
    numbers = {label: number for number, label in enumerate(schema.labels)}
    return [
        [
            side * len(numbers) + numbers[label]
            for side in (order if label in schema.symmetric else [order[0]] * 2)
        ]
        for label, order in schema.classes
    ]
