"""What every component that fills `doc._.relations` does, whatever scores its candidates."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from .candidates import Candidates, Scored, Suggester
from .checks import LabelCheck
from .decisions import Candidate, Threshold, check_threshold, decide, list_candidates
from .relation import register_extensions, replace_relations
from .streams import batches, rare_collection

#: `pipe` closes a batch at this many tokens, however large `batch_size` is.
BATCH_TOKENS = 8192


class Extractor:
    """Goes before one of spaCy's pipe classes. `docs/component.md` explains the settings."""

    name: str
    get_error_handler: Callable

    def __init__(
        self,
        *,
        spans_key: str | None,
        entity_labels: dict[str, str],
        symmetric: list[str],
        threshold: Threshold | list[list],
        scorer: Callable | None,
    ) -> None:
        register_extensions(take_over=True)
        self.spans_key = spans_key
        self.entity_labels = entity_labels
        self.symmetric = symmetric
        # spacy.load() can't override null with a mapping, so that may come as a list of pairs.
        self.threshold: Threshold = dict(threshold) if isinstance(threshold, list) else threshold
        self.scorer = scorer
        self._label_check = LabelCheck()
        check_threshold(self.threshold, None)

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
                self._label_check(self, suggester, doc, given)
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
