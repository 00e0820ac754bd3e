"""Relation extraction as textual entailment (Sainz et al. 2021), trained or untrained."""

from collections.abc import Callable

from thinc.api import Model

from ...candidates.batch import Candidates, ScoredCandidates
from ...candidates.gold import TrainingBatch
from ...util.errors import RelexError
from ...util.escaping import unescape
from ..optimizer import LayerwiseAdamW
from ..transformer import require_extra
from .queries import PLACEHOLDER
from .shim import EntailmentShim


def build_entailment(
    name: str = "cross-encoder/nli-deberta-v3-base",
    templates: dict[str, list[str]] | None = None,
    max_queries: int = 16,
    learn_rate_scale: float = 0.012,
    layer_decay: float = 1.0,
    frozen_share: float = 0.5,
    bfloat16: bool = True,
    int8: bool = False,
) -> Model:
    """An entailment model that is fine-tuned: a relation holds if its window entails a template.

    Before training, it is the zero-shot component. It needs a pass for each pair, label and
    direction, so it suits small corpora and teaching. It takes only pairs, and can't train on bags.

    Args:
        name: An entailment model on the Hugging Face hub, or a folder.
        templates: Sentences with `{head}` and `{tail}` for some labels. Initialisation makes one
            for each other label, from its name or its examples.
        max_queries: The most pairs of premise and hypothesis that a step trains on. They are drawn
            from the batch.
        learn_rate_scale: The top layer learns at this share of the optimizer's rate.
        layer_decay: Each layer learns at this share of the rate of the one above.
        frozen_share: This share of the layers, from the bottom, stays as it is, which saves time.
        bfloat16: Predict in bfloat16 where the hardware has it, as training always does.
        int8: Predict with 8-bit products on an x86 CPU, as `spacy-relex optimize` sets it.
            There it goes before `bfloat16`.
    """
    require_extra()
    described = unescape(templates or {})
    for label, sentences in described.items():
        if not sentences or any(len(set(PLACEHOLDER.findall(each))) < 2 for each in sentences):
            raise RelexError(f"Each template for {label!r} needs both {{head}} and {{tail}}.")
    shim = EntailmentShim(
        name,
        described,
        max_queries=max_queries,
        adam=LayerwiseAdamW(learn_rate_scale, layer_decay),
        frozen_share=frozen_share,
        bfloat16=bfloat16,
        int8=int8,
    )
    return Model("entailment", _forward, shims=[shim], attrs={"predicts_types": False})


def _forward(
    model: Model, inputs: Candidates | TrainingBatch, is_train: bool
) -> tuple[ScoredCandidates | float, Callable]:
    shim = model.shims[0]
    if isinstance(inputs, TrainingBatch):
        return shim.begin_update(inputs)
    return shim.predict(inputs), lambda _: None
