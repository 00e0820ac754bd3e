"""The `general_relation_extractor` pipeline component."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..candidates.batch import ScoredCandidates
from ..candidates.builder import CandidateBuilder
from ..candidates.schema import Schema
from ..doc.spans import find_spans
from ..models.compact import build_compact
from ..util.errors import RelexError, listing
from .base import ExtractorSettings
from .checks import require_ontonotes
from .relation_extractor import RelationExtractor

WEIGHTS = Path(__file__).parent.parent / "weights"


class GeneralExtractor(RelationExtractor):
    """The ready-made English model, for 20 relations among people, organisations and places.

    It is a `relation_extractor` whose weights come with the package, and needs the entity types of
    spaCy's English pipelines. Of that component's settings it has `threshold`, `entity_labels`,
    `spans_key`, `candidates`, `suggester` and `scorer`. Its suggester skips lists of names.

    Settings:
        labels: Find only these relations. Their scores stay the same.
        int8: Predict with 8-bit products on an x86 CPU, which is faster.

    Example:
        >>> nlp = spacy.load("pipeline", exclude=["relation_extractor"])
        >>> pipe = nlp.add_pipe("general_relation_extractor", config={"labels": ["works_for"]})
        >>> [relation.args for relation in nlp("Bob is an engineer at Acme.")._.relations]
        [(Bob, Acme)]
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        settings: ExtractorSettings,
        *,
        labels: Sequence[str] | None,
        int8: bool,
    ) -> None:
        _require_english(nlp.lang, name)
        super().__init__(
            nlp,
            build_compact(int8=int8),
            name,
            settings,
            bags=None,
            overwrite_ents=False,
            wrong_spans=0.0,
            assume_related=False,
            soft_labels=False,
        )
        self._chosen = labels
        self._checked_vocab: int | None = None
        self.from_disk(WEIGHTS)

    @property
    def labels(self) -> tuple[str, ...]:
        """The relation labels that it finds."""
        return super().labels if self._chosen is None else tuple(self._chosen)

    @property
    def builder(self) -> CandidateBuilder:
        """What turns a batch's spans into candidates for the chosen labels."""
        return replace(super().builder, labels=self._chosen)

    def set_schema(self, schema: Schema, nlp: Language | None = None) -> None:
        """Adopt the schema of the weights, if it has the chosen labels."""
        if self._chosen is not None and not self._chosen:
            raise RelexError(
                f"The setting `labels` is empty. Give some of {listing(schema.labels, 99)}."
            )
        schema.require_labels(self._chosen or (), "The setting `labels`")
        self.symmetric = schema.symmetric
        super().set_schema(schema, nlp)

    def settings(self) -> dict[str, Any]:
        """Those of the changeable settings that this component's factory has."""
        settings = super().settings()
        return {name: settings[name] for name in ("spans_key", "entity_labels", "threshold")}

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
        start_from: str | None = None,
    ) -> None:
        """Keep the weights, so that other components of the pipeline can be initialised."""

    def predict(self, docs: Iterable[Doc]) -> ScoredCandidates | None:
        """Score the candidates of a batch, without changing its Docs. None if there are none."""
        docs = list(docs)
        if docs and self._checked_vocab != id(docs[0].vocab):
            # A component that is sourced into another pipeline isn't made again.
            _require_english(docs[0].lang_, self.name)
            spans = [span for doc in docs for span in find_spans(doc, self.spans_key) or ()]
            if require_ontonotes(self.find_host(), spans, self.entity_labels):
                self._checked_vocab = id(docs[0].vocab)
        return super().predict(docs)


def _require_english(lang: str | None, name: str) -> None:
    if lang != "en":
        raise RelexError(
            f"{name} reads only English, and this pipeline's language is {lang!r}. Describe your "
            "relations (--describe FILE, or describe= in Python), or use `spacy-relex train`."
        )
