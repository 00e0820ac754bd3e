"""The ready-made model's architecture: a small transformer that needs no extra."""

from collections.abc import Callable
from typing import cast

import torch
from thinc.api import Model

from ...candidates.batch import Candidates, ScoredCandidates
from ...candidates.gold import TrainingBatch
from ..threads import fork_safe
from ..wrapper import make_batch, make_gold, to_numpy
from .shim import CompactShim
from .windows import lay_out


def build_compact(
    name: str = "sentence-transformers/all-MiniLM-L6-v2",
    n_layers: int | None = None,
    learn_rate_scale: float = 0.2,
    layer_decay: float = 0.9,
    int8: bool = False,
) -> Model:
    """A small BERT that reads only the windows with a candidate, each once for all its pairs.

    A span's type is added to the embeddings of its word pieces. The head is `SpanPair`'s, with an
    attention from each pair over its window, and the objective is `Sigmoid`. It takes only pairs.

    Args:
        name: A BERT or a RoBERTa, on the Hugging Face hub or in a folder. It isn't read if the
            component is initialised with `start_from`.
        n_layers: Keep only this many of its layers, from the lowest up.
        learn_rate_scale: The encoder's top layer learns at this share of the optimizer's rate.
        layer_decay: Each layer learns at this share of the rate of the one above.
        int8: Predict with 8-bit products on an x86 CPU, as `spacy-relex optimize` sets it.
    """
    return Model(
        "compact_relation_model",
        _forward,
        shims=[CompactShim(name, n_layers, learn_rate_scale, layer_decay, int8)],
        attrs={"dropout_rate": 0.0, "predicts_types": False},
    )


@fork_safe()
def _forward(
    model: Model, inputs: Candidates | TrainingBatch, is_train: bool
) -> tuple[ScoredCandidates | float, Callable]:
    shim = cast(CompactShim, model.shims[0])
    candidates = inputs.candidates if isinstance(inputs, TrainingBatch) else inputs
    device = shim.classifier.encoder.pieces.device
    pieces, batch = lay_out(shim.pieces, candidates, make_batch(candidates, False, device))
    shim.set_mode(is_train, model.attrs["dropout_rate"])
    if not isinstance(inputs, TrainingBatch):
        with torch.inference_mode():
            return to_numpy(candidates, shim.fast_predictor.predict(pieces, batch)), lambda _: None
    loss = shim.classifier.loss(pieces, batch, make_gold(inputs, device))
    return loss.item(), fork_safe()(lambda d_loss: (loss * d_loss).backward())
