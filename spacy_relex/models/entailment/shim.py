"""Training, running and saving an entailment model inside `relation_extractor`."""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from spacy.util import minibatch
from thinc.api import Model, Optimizer
from thinc.util import get_torch_default_device
from wasabi import msg

from ...candidates.batch import Candidates, ScoredCandidates
from ...candidates.builder import CandidateBuilder
from ...candidates.gold import GoldAnnotation, TrainingBatch, make_training_batch
from ...nn.int8 import Int8Copy
from ...util.errors import RelexError
from ..optimizer import LayerwiseAdamW, freeze_lower_layers
from ..shim import RelationShim
from ..threads import fork_safe
from ..transformer.untrusted import check_files
from .nli import Entailment
from .queries import Query, Templates, class_queries, score_by_entailment
from .templates import choose_templates

#: Templates are chosen on at most this many texts.
SAMPLE_TEXTS = 2000
#: A pair's labels compete unless over this share of the related pairs have several.
FEW_WITH_SEVERAL_LABELS = 0.05
#: A stream of more queries than this is no dev set, and its scores aren't kept.
MAX_DEV_SCORES = 100_000


class EntailmentShim(RelationShim):
    """Holds an `Entailment` and its templates. `build_entailment` describes the arguments."""

    multi_label = True
    # A premise is a Span, which can't reach into a second Doc.
    reads_joined_docs = False
    entailment: Entailment

    def __init__(
        self,
        name: str,
        described: Templates,
        *,
        max_queries: int,
        adam: LayerwiseAdamW,
        frozen_share: float,
        bfloat16: bool,
        int8: bool,
    ) -> None:
        super().__init__(None)
        self.name, self.described = name, described
        self.max_queries, self.adam = max_queries, adam
        self.frozen_share = frozen_share
        self.precision = {"bfloat16": bfloat16, "int8": int8}
        self.device = get_torch_default_device()
        self.templates: dict[str, list[str]] = {}
        self.labels_compete = False
        #: The scores since the last step of training, which runs the dev set more than once.
        self._dev_scores: dict[tuple[str, str], float] | None = None

    def initialize(
        self, model: Model, builder: CandidateBuilder, annotations: Sequence[GoldAnnotation]
    ) -> None:
        """Load the pretrained model, and find a template for each label that has none."""
        schema = builder.schema
        if schema.rules.arity != 2:
            raise RelexError(
                f"The relations have {schema.rules.arity} arguments, and an entailment model takes "
                "only pairs. The presets transformer and aggcn take any number."
            )
        schema.require_labels(self.described, "The setting `templates`")
        self.entailment = Entailment(self.name, self.device, **self.precision)
        self.adam.reset()
        batches = _sample_batches(annotations, builder)
        n_labels = np.concatenate([batch.classes.sum(axis=1) for batch in batches])
        n_several, n_related = int((n_labels > 1).sum()), int((n_labels > 0).sum())
        self.labels_compete = 0 < n_several <= FEW_WITH_SEVERAL_LABELS * n_related
        self._add_templates(builder, batches, self.described)

    def grow(
        self, old: CandidateBuilder, new: CandidateBuilder, annotations: Sequence[GoldAnnotation]
    ) -> None:
        """Find a template for each new label. No weight belongs to a single label."""
        self._add_templates(
            new, _sample_batches(annotations, new), {**self.described, **self.templates}
        )

    def _add_templates(
        self, builder: CandidateBuilder, batches: Sequence[TrainingBatch], known: Templates
    ) -> None:
        self.templates = choose_templates(self.entailment, builder.schema, batches, known)
        for label in sorted(self.templates.keys() - known.keys()):
            msg.text(f"The template for {label} is: {self.templates[label][0]}")

    def predict(self, fwd_args: Candidates) -> ScoredCandidates:
        """Score every allowed class of the candidates."""
        entailment = self.entailment if self._dev_scores is None else self._score_once
        return score_by_entailment(
            entailment, fwd_args, self.templates, labels_compete=self.labels_compete
        )

    def _score_once(self, queries: Sequence[Query]) -> np.ndarray:
        known = self._dev_scores
        assert known is not None
        keys = [(next(each.premises()), each.hypothesis()) for each in queries]
        if new := {key: each for key, each in zip(keys, queries, strict=True) if key not in known}:
            known.update(zip(new, self.entailment(list(new.values())).tolist(), strict=True))
        scores = np.array([known[key] for key in keys], np.float32)
        if len(known) > MAX_DEV_SCORES:
            self._dev_scores = None
        return scores

    @fork_safe()
    def begin_update(self, fwd_args: TrainingBatch) -> tuple[float, Callable]:
        """The loss of a sample of the batch's queries, and its backward pass."""
        batch, candidates = fwd_args, fwd_args.candidates
        if batch.bags:
            raise RelexError("An entailment model can't train on bags.")
        true = np.argwhere(batch.classes).tolist()
        false = np.argwhere(candidates.allowed & ~batch.classes).tolist()
        n_true = min(len(true), max(self.max_queries * 2 // 5, self.max_queries - len(false), 1))
        n_false = min(len(false), self.max_queries - n_true)
        queries = [
            random.choice(class_queries(candidates, self.templates, row, column))
            for row, column in random.sample(true, n_true) + random.sample(false, n_false)
        ]
        freeze_lower_layers(self.entailment.model.train(), self.frozen_share)
        logits = self.entailment.logits(queries, is_train=True)
        if n_true and n_false:
            # Positives are drawn more readily than negatives, which would make the model say yes
            # too often. Adding the log of that ratio here would undo it. Half of it is added, since
            # F1 is best at a probability below 0.5.
            logits = logits + 0.5 * math.log((n_true / len(true)) / (n_false / len(false)))
        targets = (torch.arange(len(queries)) < n_true).to(logits)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, targets)
        return loss.item(), fork_safe()(lambda d_loss: (loss * d_loss).backward())

    @fork_safe()
    def finish_update(self, optimizer: Optimizer) -> None:
        """Take one step."""
        self.adam.step(self.entailment.model, optimizer)
        self.entailment.int8_copy, self._dev_scores = Int8Copy(), {}

    def dump(self, model: Model) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The templates, and the files of the fine-tuned model."""
        files = self.entailment.to_files() if self.templates else {}
        meta = {"templates": self.templates, "labels_compete": self.labels_compete}
        return meta | {"files": list(files)}, files

    def load(self, model: Model, meta: dict[str, Any], read: Callable[[str], bytes]) -> None:
        """The reverse of `dump`. It needs no network."""
        check_files(dict.fromkeys(meta["files"], b"{}"))  # No name may lead out of the folder.
        self.entailment = Entailment.from_files(
            {name: read(name) for name in meta["files"]}, self.device, **self.precision
        )
        self.templates, self._dev_scores = meta["templates"], None
        self.labels_compete = meta.get("labels_compete", False)
        self.adam.reset()


def _sample_batches(
    annotations: Sequence[GoldAnnotation], builder: CandidateBuilder
) -> list[TrainingBatch]:
    sample = [each for each in annotations if len(each.doc)]
    groups = minibatch(sample[:: len(sample) // SAMPLE_TEXTS + 1], 64)
    return [make_training_batch(group, builder) for group in groups]
