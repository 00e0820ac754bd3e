"""Showing a model in training the faults that its input will have in use."""

import random
from collections.abc import Sequence

import numpy as np
from spacy.tokens import Span

from ..doc.layout import Bools
from ..doc.spans import find_spans
from .gold import GoldAnnotation


def join_at_random(annotations: Sequence[GoldAnnotation]) -> Bools:
    """Read some texts as the continuation of the one before.

    In a document, a headline or a sentence that ends in "Inc." runs into the next. A model that
    has only seen single sentences would find relations across that seam.
    """
    complete = np.array([each.complete for each in annotations])
    return np.append(False, complete[1:] & complete[:-1]) & (np.random.random(len(complete)) < 0.5)


def draw_wrong_spans(annotation: GoldAnnotation, spans_key: str | None, rate: float) -> list[Span]:
    """Spans that touch no gold span, and so have no relation.

    They are those that a recogniser has set on the Doc, and decoys for a share of the gold spans.
    A decoy has its gold span's label and length, and starts with a word of the same kind.
    """
    doc = annotation.doc
    is_free = np.ones(len(doc), bool)
    for span in annotation.spans:
        is_free[span.start : span.end] = False
    kinds = doc.to_array(["IS_ALPHA", "IS_LOWER", "IS_STOP", "IS_PUNCT"]) @ np.array([1, 2, 4, 8])
    spans = list(find_spans(doc, spans_key) or ())
    for span in (span for span in annotation.spans if random.random() < rate):
        if len(starts := np.flatnonzero(is_free & (kinds == kinds[span.start]))):
            start = int(random.choice(starts))
            spans.append(Span(doc, start, min(start + len(span), len(doc)), span.label))
    return [span for span in spans if is_free[span.start : span.end].all()]


def draw_labels(annotation: GoldAnnotation) -> None:
    """Keep each relation with the probability of its score, and make the others negatives.

    Over many steps, a cross-entropy then teaches the scores themselves.
    """
    relations = annotation.relations
    annotation.relations = [each for each in relations if random.random() < each.score]
    if not annotation.complete:
        annotation.unrelated += [list(each.args) for each in relations]
