"""What every component that fills `doc._.relations` does, whatever scores its candidates."""

import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from .callers import calling_pipeline, emptied_settings
from .candidates import Candidates, Scored, Suggester
from .checks import LabelCheck
from .decisions import Candidate, Threshold, check_threshold, decide, list_candidates
from .escaping import escape, unescape
from .relation import register_extensions, replace_relations
from .rules import Overrides
from .streams import batches, rare_collection

#: The pipeline that made each component. It is kept apart, so a pickled component is no larger.
_MAKERS: weakref.WeakKeyDictionary[Any, weakref.ref[Language]] = weakref.WeakKeyDictionary()
#: `pipe` closes a batch at this many tokens, however large `batch_size` is.
BATCH_TOKENS = 8192


class Extractor:
    """Goes before one of spaCy's pipe classes. `docs/component.md` explains the settings."""

    name: str
    get_error_handler: Callable

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        candidates: Overrides,
        spans_key: str | None,
        entity_labels: dict[str, str],
        symmetric: list[str],
        threshold: Threshold | list[list],
        scorer: Callable | None,
    ) -> None:
        register_extensions(take_over=True)
        _MAKERS[self] = weakref.ref(nlp)
        emptied = emptied_settings(name)
        if "candidates.types" in emptied:
            candidates = Overrides(candidates.settings | {"types": {}})
        self.name, self.overrides, self.spans_key, self.scorer = name, candidates, spans_key, scorer
        self.entity_labels = {} if "entity_labels" in emptied else unescape(entity_labels)
        self.symmetric: list[str] = unescape(symmetric)
        # spacy.load() can't override null with a mapping, so that may come as a list of pairs.
        threshold = {} if "threshold" in emptied else unescape(threshold)
        self._threshold: Threshold = dict(threshold) if isinstance(threshold, list) else threshold
        self._label_check = LabelCheck()
        check_threshold(self.threshold, None)

    @property
    def threshold(self) -> Threshold:
        """None for the model's own rule, one number, or a number for some labels."""
        return self._threshold

    @threshold.setter
    def threshold(self, threshold: Threshold) -> None:
        check_threshold(threshold, None)
        self._threshold = threshold
        self.update_config()

    def find_host(self) -> Language | None:
        """The pipeline that is calling this component, or else the one that made it."""
        maker = _MAKERS[self]() if self in _MAKERS else None
        return calling_pipeline(self) or maker

    def settings(self) -> dict[str, Any]:
        """The settings that may have changed since the component was made, or that hold labels."""
        threshold = self.threshold
        return {
            "spans_key": self.spans_key,
            "entity_labels": self.entity_labels,
            "symmetric": self.symmetric,
            "threshold": list(threshold.items()) if isinstance(threshold, Mapping) else threshold,
        }

    def update_config(self) -> None:
        """Put the present settings in the pipeline's config, from which a saved one is built."""
        if (nlp := self.find_host()) is None:
            return
        for config in (nlp.get_pipe_config(name) for name, pipe in nlp.components if pipe is self):
            config.update(escape(self.settings()))
            if (types := self.overrides.settings.get("types")) is not None:
                config["candidates"]["types"] = escape(list(types.items()))

    def save_config(self, folder: Path) -> None:
        """spaCy writes the config before it saves the components, so it is written once more."""
        self.update_config()
        if (nlp := calling_pipeline(self)) and (folder.parent / "config.cfg").exists():
            nlp.config.to_disk(folder.parent / "config.cfg")

    @property
    def suggester(self) -> Suggester:
        raise NotImplementedError

    def judge(self, candidates: Candidates) -> Scored:
        raise NotImplementedError

    @property
    def predicts_types(self) -> bool:
        return False

    @property
    def finds_spans(self) -> bool:
        return False

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in batches(stream, len, BATCH_TOKENS, batch_size):
            try:
                self._annotate(docs)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def _annotate(self, docs: list[Doc]) -> None:
        with rare_collection() if max(map(len, docs)) > BATCH_TOKENS else nullcontext():
            self.set_annotations(docs, self.predict(docs))

    def predict(self, docs: Iterable[Doc]) -> Scored | None:
        """The scores for those of the Docs that have anything to score."""
        suggester = self.suggester
        busy, spans = [], []
        for doc in docs:
            given = suggester.given(doc)
            if given and not suggester.knows(given):
                self._label_check(self.find_host, suggester, given)
            if len(usable := suggester.usable(doc, given)) >= suggester.min_spans:
                busy.append(doc)
                spans.append(usable)
        if not (busy and (candidates := suggester(busy, spans)).has_work):
            return None
        return suggester.settle(self.judge(candidates))

    def set_annotations(self, docs: Iterable[Doc], scored: Scored | None) -> None:
        suggester = self.suggester
        found = decide(scored, suggester.schema, self.threshold) if scored else {}
        if scored:
            suggester.annotate(scored.candidates.layout)
        for doc in docs:
            replace_relations(doc, suggester.schema.labels, found.get(doc, []))

    def score_candidates(self, docs: Iterable[Doc]) -> list[list[Candidate]]:
        """For each Doc, every candidate with a score for each label and direction it can have."""
        candidates = []
        for batch in batches(docs, len, BATCH_TOKENS):
            scored = self.predict(batch)
            found = list_candidates(scored, self.suggester.schema) if scored else {}
            candidates += [found.get(doc, []) for doc in batch]
        return candidates

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        settings = {"symmetric": self.symmetric, "extractors": [self], **kwargs}
        return self.scorer(examples, **settings) if self.scorer else {}
