"""What every component that fills `doc._.relations` does, whatever scores its candidates."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..candidates.batch import Candidates, ScoredCandidates
from ..candidates.builder import CandidateBuilder
from ..candidates.decisions import Candidate, Threshold, check_threshold, decide, list_candidates
from ..candidates.protocols import Suggester
from ..candidates.rules import RuleOverrides, Setup
from ..doc.storage import register_relations, replace_relations
from ..models.threads import fork_safe
from ..scoring.thresholds import DevScores, collect_scores
from ..util.escaping import escape, unescape
from ..util.streams import batches
from .callers import calling_pipeline, emptied_settings, host_pipeline, remember_maker
from .checks import LabelCheck

#: `pipe` closes a batch at this many tokens, however large `batch_size` is.
BATCH_TOKENS = 8192


@dataclass(frozen=True, kw_only=True)
class ExtractorSettings:
    """The settings that all our extractors share, as their config gives them."""

    candidates: RuleOverrides
    suggester: Suggester
    spans_key: str | None
    entity_labels: dict[str, str]
    symmetric: list[str]
    threshold: Threshold | list[list]
    scorer: Callable | None


class BaseExtractor:
    """All of an `Extractor` but the scoring. A subclass lists it before one of spaCy's pipes."""

    name: str
    get_error_handler: Callable

    def __init__(self, nlp: Language, name: str, settings: ExtractorSettings) -> None:
        register_relations(take_over=True)
        remember_maker(self, nlp)
        self.name = name
        self.suggester = settings.suggester
        self.spans_key = settings.spans_key
        self.scorer = settings.scorer
        self.symmetric: list[str] = unescape(settings.symmetric)
        # `spacy.load` drops an override of {}, so `settings` still has the saved value for those.
        emptied = emptied_settings(name)
        self.overrides = settings.candidates
        if "candidates.types" in emptied:
            self.overrides = RuleOverrides(self.overrides.settings | {"types": {}})
        self.entity_labels = {} if "entity_labels" in emptied else unescape(settings.entity_labels)
        # `spacy.load` can't override null with a mapping, so that may come as a list of pairs.
        threshold = {} if "threshold" in emptied else unescape(settings.threshold)
        self._threshold: Threshold = dict(threshold) if isinstance(threshold, list) else threshold
        #: What training has chosen, for the labels that `threshold` says nothing about.
        self.learned_thresholds: dict[str, float] = {}
        self._label_check = LabelCheck()
        check_threshold(self.threshold, None)

    @property
    def threshold(self) -> Threshold:
        """None for what training has chosen, one number, or a number for some labels. Settable."""
        return self._threshold

    @threshold.setter
    def threshold(self, threshold: Threshold) -> None:
        check_threshold(threshold, None)
        self._threshold = threshold
        self.update_config()

    @property
    def effective_threshold(self) -> Threshold:
        """The setting `threshold`, and where that is silent, what training has chosen."""
        if self.threshold is None:
            return self.learned_thresholds or None
        if isinstance(self.threshold, Mapping):
            return self.learned_thresholds | dict(self.threshold)
        return self.threshold

    def find_host(self) -> Language | None:
        """The pipeline that is calling this component, or else the one that made it."""
        return host_pipeline(self)

    def settings(self) -> dict[str, Any]:
        """The settings that can change after the component is made, or that need escaping."""
        threshold = self.threshold
        return {
            "spans_key": self.spans_key,
            "entity_labels": self.entity_labels,
            "symmetric": self.symmetric,
            "threshold": list(threshold.items()) if isinstance(threshold, Mapping) else threshold,
        }

    def update_config(self) -> None:
        """Write the present settings to the pipeline's config, so that saving keeps them."""
        if (nlp := self.find_host()) is None:
            return
        for config in (nlp.get_pipe_config(name) for name, pipe in nlp.components if pipe is self):
            config.update(escape(self.settings()))
            if (types := self.overrides.settings.get("types")) is not None:
                config["candidates"]["types"] = escape(list(types.items()))

    def save_config(self, folder: Path) -> None:
        """Write the pipeline's `config.cfg` again, with the present settings.

        `nlp.to_disk` writes that file before it calls any component, too early for `update_config`.
        """
        self.update_config()
        if (nlp := calling_pipeline(self)) and (folder.parent / "config.cfg").exists():
            nlp.config.to_disk(folder.parent / "config.cfg")

    @property
    def builder(self) -> CandidateBuilder:
        """What turns a batch's spans into candidates, under the present settings."""
        raise NotImplementedError

    def score_batch(self, candidates: Candidates) -> ScoredCandidates:
        """Run the model on the candidates."""
        raise NotImplementedError

    @property
    def labels(self) -> tuple[str, ...]:
        """The relation labels."""
        return tuple(self.builder.schema.labels)

    @property
    def arity(self) -> int:
        """The number of arguments of its relations."""
        return self.builder.schema.rules.arity

    @property
    def predicts_types(self) -> bool:
        """Whether the model sets the spans' entity types too."""
        return False

    @property
    def span_setup(self) -> Setup:
        """What the model pairs up, as `Rules.spans` says."""
        return "given"

    def __call__(self, doc: Doc) -> Doc:
        """Set a Doc's relations. Those with labels that aren't this component's stay."""
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Set the relations of a stream of Docs, in batches, which is far faster than one by one.

        Example:
            >>> pipe = nlp.get_pipe("relation_extractor")
            >>> [len(each._.relations) for each in pipe.pipe([doc, doc.copy()])]
            [1, 1]
        """
        # The components before this one run as their Docs are fetched, and may use torch too.
        fetch = fork_safe()(partial(next, batches(stream, len, BATCH_TOKENS, batch_size), None))
        while docs := fetch():
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(self, docs: Iterable[Doc]) -> ScoredCandidates | None:
        """Score the candidates of a batch, without changing its Docs. None if there are none."""
        builder = self.builder
        busy, spans = [], []
        # spacy-transformers misaligns its output if one Doc is twice in a batch.
        for doc in dict.fromkeys(docs):
            given = builder.input_spans(doc)
            if given and not builder.knows_any_type(given):
                self._label_check(self.find_host, builder, given)
            if len(usable := builder.argument_spans(doc, given)) >= builder.min_spans:
                busy.append(doc)
                spans.append(usable)
        if not (busy and (candidates := builder(busy, spans)).has_work):
            return None
        return builder.decode_entities(self.score_batch(candidates))

    def set_annotations(self, docs: Iterable[Doc], scored: ScoredCandidates | None) -> None:
        """Write the relations that `predict`'s scores give to the Docs."""
        builder, labels = self.builder, self.labels
        found = decide(scored, builder.schema, self.effective_threshold) if scored else {}
        if scored:
            builder.set_entities(scored.candidates.layout)
        for doc in docs:
            replace_relations(doc, labels, found.get(doc, []))

    def score_candidates(self, docs: Iterable[Doc]) -> list[list[Candidate]]:
        """For each Doc, every `Candidate`, with all its scores. The Docs aren't changed.

        Example:
            >>> [candidates] = nlp.get_pipe("relation_extractor").score_candidates([doc])
            >>> [candidate.args for candidate in candidates]
            [(Ada Byron, Acme)]
        """
        candidates = []
        for batch in batches(docs, len, BATCH_TOKENS):
            scored = self.predict(batch)
            found = list_candidates(scored, self.builder.schema) if scored else {}
            candidates += [found.get(doc, []) for doc in batch]
        return candidates

    def score_dev(
        self, examples: Iterable[Example]
    ) -> Iterator[tuple[list[Doc], ScoredCandidates | None, DevScores]]:
        """For each batch of examples: its Docs, their scores, and those beside the gold data."""
        for batch in batches(examples, len, BATCH_TOKENS):
            references = {example.predicted: example.reference for example in batch}
            scored = self.predict(references)
            yield list(references), scored, collect_scores(scored, references, self.builder.schema)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Score the predictions in the examples with the component's `scorer`."""
        if self.scorer is None:
            return {}
        # spaCy passes `kwargs` on from `nlp.evaluate(scorer_cfg=...)`.
        own = partial(self.scorer, symmetric=self.symmetric, extractors=[self])
        return own(examples, **kwargs)
