"""The `relation_extractor` pipeline component."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.training import Example, validate_examples, validate_get_examples
from thinc.api import Model, Optimizer, set_dropout_rate
from wasabi import msg

from . import saving
from .augment import draw_wrong_spans, join_at_random
from .bridge import find_listeners, get_shim, initialize_tok2vec
from .candidates import Candidates, Scored, Suggester
from .checks import EncoderCheck, find_encoder
from .decisions import check_threshold
from .entity_mapping import derive_entity_labels
from .errors import RelexError, listing
from .extractor import Extractor
from .gold import Annotation, make_lesson
from .nn.bags import Strategy
from .nn.batch import Task
from .relation import Relation
from .schema import Schema
from .survey import NO_RELATIONS, Survey, require_negatives, survey
from .table import TableSuggester
from .transformer.passages import widen_passages

#: A new model that has been shown this many examples and no relation stops the training.
PATIENCE = 1000


class RelationExtractor(Extractor, TrainablePipe):
    """Scores the candidates with a model that it trains."""

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str,
        *,
        bags: Strategy | None,
        overwrite_ents: bool,
        wrong_spans: float,
        assume_related: bool,
        **settings: Any,
    ) -> None:
        get_shim(model)
        TrainablePipe.__init__(self, nlp.vocab, model, name)
        Extractor.__init__(self, nlp, name, **settings)
        self.assume_related = assume_related
        self.bags = bags
        self.overwrite_ents = overwrite_ents
        self.wrong_spans = wrong_spans
        self.schema: Schema | None = None
        self.encoder_check = EncoderCheck()
        self._added_labels: list[str] = []
        self._known_misses: set[str] | None = set()
        #: How many examples a new model has seen before its first relation. None from then on.
        self._n_without_relations: int | None = None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.schema.labels if self.schema else self._added_labels)

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    @property
    def suggester(self) -> Suggester:
        if self.schema is None:
            raise RelexError(
                f"The component {self.name!r} is untrained. Train it with `spacy train`, or take "
                "a trained one: nlp.add_pipe('relation_extractor', source=spacy.load(...))."
            )
        kind = TableSuggester if self.schema.predicts_types else Suggester
        return kind(self.schema, self.spans_key, self.entity_labels, self.overwrite_ents)

    @property
    def predicts_types(self) -> bool:
        return self.model.attrs["predicts_types"]

    @property
    def finds_spans(self) -> bool:
        setup = self.schema.rules.spans if self.schema else self.overrides.settings.get("spans")
        return setup == "tokens"

    def add_label(self, label: str) -> int:
        if label in self.labels:
            return 0
        if self.schema:
            raise RelexError(
                f"Can't add {label!r}: a model's labels are fixed when it is initialised. Train a "
                "new one on the old and the new annotations together."
            )
        self._added_labels.append(label)
        return 1

    def judge(self, candidates: Candidates) -> Scored:
        self.encoder_check(self, self.find_host, candidates.layout.docs[0])
        scored = Scored(candidates, *self.model.predict(candidates))
        if not self.assume_related:
            return scored
        best = np.where(candidates.allowed, scored.scores, -1).argmax(axis=1, keepdims=True)
        return replace(
            scored, favoured=scored.favoured | (best == np.arange(scored.scores.shape[1]))
        )

    def settings(self) -> dict[str, Any]:
        own = {"overwrite_ents": self.overwrite_ents, "assume_related": self.assume_related}
        return super().settings() | own

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the gold spans, whatever a recogniser has predicted so far."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "RelationExtractor.update")
        annotations = [Annotation(example, self.spans_key) for example in examples]
        self._require_relations(annotations)
        # A shared encoder waits for an answer from each listener, if only for one of zeros.
        is_awaited = bool(find_listeners(self.model))
        if not any(len(each.doc) and (each.is_annotated or is_awaited) for each in annotations):
            return losses
        if self.wrong_spans and not self.predicts_types:
            for each in annotations:
                each.spans += draw_wrong_spans(each, self.spans_key, self.wrong_spans)
        lesson = make_lesson(annotations, self.suggester, join_at_random(annotations), self.bags)
        self._report_misses(lesson.missed)
        if not (lesson.candidates.has_work or is_awaited):
            return losses
        self.encoder_check.forget()
        set_dropout_rate(self.model, drop)
        loss, backprop = self.model.begin_update(lesson)
        backprop(1.0)
        if sgd is not None:
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def _require_relations(self, annotations: list[Annotation]) -> None:
        if self._n_without_relations is None or any(each.relations for each in annotations):
            self._n_without_relations = None
        elif self._n_without_relations >= PATIENCE:
            raise RelexError(NO_RELATIONS)
        else:
            self._n_without_relations += len(annotations)

    def _report_misses(self, missed: list[Relation]) -> None:
        """Warn, once, of gold relations that `initialize` hasn't counted as out of reach."""
        for relation in missed:
            if self._known_misses is not None and repr(relation) not in self._known_misses:
                self._known_misses = None
                warnings.warn(
                    f"{self.name} can't learn {relation} and others like it, which lie outside "
                    f"its candidate rules: {self.suggester.schema.rules.describe()}\nWiden them "
                    f"under [components.{self.name}.candidates].",
                    stacklevel=3,
                )

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Learn the labels and candidate rules from the examples, and build the network."""
        validate_get_examples(get_examples, "RelationExtractor.initialize")
        annotations = [Annotation(example, self.spans_key) for example in get_examples()]
        annotations = [each for each in annotations if each.is_annotated] or annotations
        if nlp and self.name in nlp.component_names and not self.predicts_types:
            self.entity_labels = derive_entity_labels(
                nlp, self.name, annotations, self.spans_key, self.entity_labels
            )
            self.update_config()
        found = survey(
            annotations,
            labels=[*self._added_labels, *(labels or [])],
            symmetric=self.symmetric,
            entity_labels=self.entity_labels,
            overrides=self.overrides,
            predicts_types=self.predicts_types,
        )
        # Labels are listed where these examples are only a sample, which shows nothing of the rest.
        if not (self.assume_related or labels or self._added_labels):
            require_negatives(annotations, found.schema.rules)
        self.set_schema(found.schema)
        self._n_without_relations = 0
        sample = list(islice((each.doc for each in annotations if len(each.doc)), 10))
        schema, shim = found.schema, get_shim(self.model)
        width = initialize_tok2vec(self.model, sample)
        shim.build(Task(width, self.suggester.n_types, len(schema.classes), schema.rules.arity))
        missed = make_lesson(annotations, self.suggester).missed
        self._known_misses = set(map(repr, missed))
        self.encoder_check.remember(self, nlp)
        self._print_summary(found, len(missed))

    def _print_summary(self, found: Survey, n_missed: int) -> None:
        total = len(found.sightings)
        kept, share = f"{total - n_missed} of {total} gold relations", 1 - n_missed / max(total, 1)
        msg.info(f"{self.name}: the candidates keep {kept} ({share:.1%})")
        print(found.schema.rules.describe())
        if found.n_extra_labels and not (self.bags or get_shim(self.model).predictor.multi_label):
            msg.warn(
                f"{self.name} can't learn {found.n_extra_labels} relations that share their "
                "arguments with another: its objective gives each candidate one label. "
                "spacy-relex.Ranking.v1 and spacy-relex.Sigmoid.v1 can learn them."
            )

    def set_schema(self, schema: Schema) -> None:
        """Adopt a learned or saved schema, if the settings agree with it."""
        check_threshold(self.threshold, schema)
        if set(self.symmetric) != set(schema.symmetric):
            raise RelexError(
                f"The model was trained with symmetric = {schema.symmetric}. To change that to "
                f"{self.symmetric}, train it again."
            )
        if schema.is_typed and (unknown := {*self.entity_labels.values()} - {*schema.entity_types}):
            warnings.warn(
                f"entity_labels maps to {listing(unknown)}, but the model's entity types are "
                f"{listing(schema.entity_types)}.",
                stacklevel=2,
            )
        if self.bags and schema.predicts_types:
            raise RelexError("A model that predicts entity types can't train on bags.")
        self.schema = schema
        encoder = (nlp := self.find_host()) and find_encoder(self, nlp)
        widen_passages((encoder or self).model, schema.rules)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self.update_config()
        return saving.pack(self._dump())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(saving.unpack(bytes_data).__getitem__, self.name)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, data in self._dump().items():
            Path(path, name).write_bytes(data)
        self.save_config(Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(lambda name: Path(path, name).read_bytes(), str(path))

    def _dump(self) -> dict[str, bytes]:
        learned = saving.Learned(self.schema, self.encoder_check.fingerprint(self))
        return saving.dump(self.model, learned)

    def _load(self, read: Callable[[str], bytes], origin: str) -> Self:
        schema, self.encoder_check.expected = saving.load(self.model, self.overrides, read, origin)
        if schema:
            self.set_schema(schema)
        return self
