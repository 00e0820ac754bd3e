"""Precision, recall and F1 over typed spans."""

from collections.abc import Iterable
from typing import Any

from spacy.scorer import Scorer
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..doc.spans import UNTYPED, find_spans


def typed_spans(doc: Doc, spans_key: str | None) -> list[Span]:
    """The Doc's spans that have an entity type."""
    spans = find_spans(doc, spans_key) or find_spans(doc) or ()
    return [span for span in spans if span.label_ not in ("", UNTYPED)]


def score_entities(examples: Iterable[Example], spans_key: str | None = None) -> dict[str, Any]:
    """spaCy's `ents_p`, `ents_r`, `ents_f` and `ents_per_type`, wherever the spans are kept."""
    annotated = [
        example
        for example in examples
        if any(find_spans(example.reference, key) is not None for key in (spans_key, None))
    ]
    return Scorer.score_spans(
        annotated, "ents", getter=lambda doc, _: typed_spans(doc, spans_key), allow_overlap=True
    )
