"""From annotated Examples to the right answers for candidates."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from spacy.tokens import Span
from spacy.training import Example

from .candidates import Candidates, Suggester
from .errors import RelexError, listing
from .layout import Bools, Ints
from .names import entity_key
from .nn.bags import Strategy
from .relation import Relation, get_relations, get_unrelated, is_complete
from .schema import Schema
from .spans import copy_span, number_spans, with_arguments


class Annotation:
    """An Example's gold data, on the tokens of its predicted Doc."""

    def __init__(self, example: Example, spans_key: str | None) -> None:
        reference, self.doc = example.reference, example.predicted
        relations, unrelated = get_relations(reference), get_unrelated(reference)
        spans = with_arguments(reference, spans_key, relations, unrelated)
        self.spans = [copy_span(span, self.doc) for span in spans]
        number = number_spans(spans)
        self.relations = [
            Relation(tuple(self.spans[number(arg)] for arg in relation.args), relation.label)
            for relation in relations
        ]
        self.unrelated = [[self.spans[number(arg)] for arg in args] for args in unrelated]
        self.complete = is_complete(reference)

    @property
    def is_annotated(self) -> bool:
        """Whether anyone has said anything about the relations in this text."""
        return bool(self.complete or self.relations or self.unrelated)


@dataclass(frozen=True)
class Lesson:
    """The candidates whose answer is known.

    classes: (candidates, classes) The true classes; none for "no relation".
    missed: The gold relations that the candidate rules leave out.
    span_types: (spans,) The true types, for a model that predicts them.
    bags: The fields of `Bags`, for training on them.
    """

    candidates: Candidates
    classes: Bools
    missed: list[Relation]
    span_types: Ints | None = None
    bags: tuple[Ints, Ints, Strategy] | None = None


def make_lesson(
    annotations: Sequence[Annotation],
    suggester: Suggester,
    joined: Bools | None = None,
    bags: Strategy | None = None,
) -> Lesson:
    schema = suggester.schema
    spans = [
        suggester.usable(each.doc, each.spans) if each.is_annotated else [] for each in annotations
    ]
    candidates = suggester([each.doc for each in annotations], spans, joined)
    layout = candidates.layout
    rows = _Rows(candidates, suggester, annotations)
    complete = np.array([each.complete for each in annotations])
    known = complete[layout.span_docs[candidates.args[:, 0]]]
    span_types = suggester.gold_types(layout, [each.spans for each in annotations])
    if span_types is not None:
        is_drawn = np.random.random(len(known)) < schema.rules.negative_rate
        known &= is_drawn | span_types[candidates.args].any(axis=1)

    classes = np.zeros_like(candidates.allowed)
    missed = []
    for doc, annotation in enumerate(annotations):
        for unrelated in annotation.unrelated:
            known[list(rows.of(doc, unrelated))] = True
        for relation in annotation.relations:
            if relation.label not in schema.labels:
                raise RelexError(
                    f"The label {relation.label!r} in {annotation.doc.text[:60]!r} is new to the "
                    f"model, which has {listing(schema.labels)}. A trained model can't gain a "
                    "label: train a new one, from `spacy-relex init-config`, on the old and the "
                    "new annotations together. If this one is new and saw only a sample at "
                    "initialisation, list all labels under [initialize.components.NAME] labels."
                )
            found = False
            for row, order in rows.of(doc, relation.args).items():
                if candidates.allowed[row, column := schema.class_id(relation.label, order)]:
                    classes[row, column] = known[row] = found = True
            if not found:
                missed.append(relation)
    candidates = candidates.select(known)
    grouped = (*_find_bags(candidates, schema), bags) if bags and known.any() else None
    return Lesson(candidates, classes[known], missed, span_types, grouped)


class _Rows:
    """Finds the candidates that stand for a tuple of gold spans."""

    def __init__(
        self, candidates: Candidates, suggester: Suggester, annotations: Sequence[Annotation]
    ) -> None:
        self.parts = suggester.parts
        gold = {
            (doc, part)
            for doc, each in enumerate(annotations)
            for span in each.spans
            for part in self.parts(span)
        }
        layout = candidates.layout
        ranges = ((span.start, span.end) for span in layout.spans)
        places = list(zip(layout.span_docs.tolist(), ranges, strict=True))
        is_gold = np.array([place in gold for place in places], bool)
        self.rows = defaultdict(list)
        for row in np.flatnonzero(is_gold[candidates.args].all(axis=1)).tolist():
            args = [places[arg] for arg in candidates.args[row].tolist()]
            self.rows[tuple(sorted(args))].append((row, args))

    def of(self, doc: int, args: Sequence[Span]) -> dict[int, list[int]]:
        """Each candidate's row, and which of its arguments stands for each of `args`."""
        choices = product(*([(doc, part) for part in self.parts(arg)] for arg in args))
        return {
            row: [places.index(place) for place in roles]
            for roles in choices
            for row, places in self.rows.get(tuple(sorted(roles)), ())
        }


def _find_bags(candidates: Candidates, schema: Schema) -> tuple[Ints, Ints]:
    """Each candidate's bag, and for each class of that bag the candidate's own.

    A bag's classes are those of a candidate that names the entities in the order of their keys.
    """
    keys = np.unique([entity_key(span) for span in candidates.layout.spans], return_inverse=True)[1]
    keys = keys[candidates.args]
    ids = np.unique(np.sort(keys), axis=0, return_inverse=True)[1]
    orders, which = np.unique(keys.argsort(kind="stable"), axis=0, return_inverse=True)
    columns = [
        [schema.class_id(label, places[list(order)].tolist()) for label, order in schema.classes]
        for places in orders
    ]
    return ids.ravel(), np.array(columns)[which.ravel()]
