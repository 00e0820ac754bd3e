"""From annotated Examples to a schema, and to the right answers for candidates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from spacy.tokens import Span
from spacy.training import Example

from .candidates import Candidates, Suggester, entity_type
from .errors import RelexError, listing
from .layout import Bools, Ints, Layout
from .names import entity_key
from .relation import Relation, get_relations, get_unrelated, is_complete, offsets
from .rules import Overrides, Sighting, learn_rules
from .schema import Schema
from .spans import copy_span, gold_spans


class Annotation:
    """An Example's gold data, on the tokens of its predicted Doc."""

    def __init__(self, example: Example, spans_key: str | None) -> None:
        reference, self.doc = example.reference, example.predicted
        spans = gold_spans(reference, spans_key)
        self.spans = [copy_span(span, self.doc) for span in spans]
        moved = dict(zip(offsets(spans), self.spans, strict=True))
        self.relations = [
            Relation(tuple(moved[place] for place in offsets(relation.args)), relation.label)
            for relation in get_relations(reference)
        ]
        self.unrelated = [[moved[at] for at in offsets(args)] for args in get_unrelated(reference)]
        self.complete = is_complete(reference)


@dataclass(frozen=True)
class Lesson:
    """The candidates whose answer is known.

    classes: (candidates, classes) The true classes; none for "no relation".
    missed: The gold relations that the candidate rules leave out.
    """

    candidates: Candidates
    classes: Bools
    missed: list[Relation]


def make_lesson(
    annotations: Sequence[Annotation], suggester: Suggester, joined: Bools | None = None
) -> Lesson:
    schema = suggester.schema
    spans = [suggester.usable(annotation.spans) for annotation in annotations]
    candidates = suggester([annotation.doc for annotation in annotations], spans, joined)
    layout = candidates.layout
    places = list(zip(layout.span_docs.tolist(), offsets(layout.spans), strict=True))
    rows = defaultdict(list)
    for row, args in enumerate(candidates.args.tolist()):
        rows[tuple(places[arg] for arg in args)].append(row)

    def rows_of(doc: int, args: Sequence[Span]) -> list[int]:
        return rows.get(tuple((doc, place) for place in sorted(offsets(args))), [])

    complete = np.array([annotation.complete for annotation in annotations])
    known = complete[layout.span_docs[candidates.args[:, 0]]]
    classes = np.zeros_like(candidates.allowed)
    missed = []
    for doc, annotation in enumerate(annotations):
        for unrelated in annotation.unrelated:
            known[rows_of(doc, unrelated)] = True
        for relation in annotation.relations:
            if relation.label not in schema.labels:
                raise RelexError(
                    f"The label {relation.label!r} in {annotation.doc.text[:60]!r} is new to the "
                    f"model, which has {listing(schema.labels)}. Initialise it with examples of "
                    "every label, or list them under [initialize.components.NAME] labels."
                )
            if found := rows_of(doc, relation.args):
                column = schema.class_id(relation.label, _order(relation))
                found = [row for row in found if candidates.allowed[row, column]]
                classes[found, column] = known[found] = True
            if not found:
                missed.append(relation)
    return Lesson(candidates.select(known), classes[known], missed)


def find_bags(candidates: Candidates, schema: Schema) -> tuple[Ints, Ints]:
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


class Survey(NamedTuple):
    """What a corpus says about the model that it needs."""

    schema: Schema
    n_relations: int
    n_extra_labels: int


def survey(
    annotations: Sequence[Annotation],
    *,
    labels: Iterable[str],
    symmetric: Sequence[str],
    entity_labels: Mapping[str, str],
    overrides: Overrides,
) -> Survey:
    sightings = [seen for each in annotations for seen in _sightings(each, entity_labels)]
    all_labels = sorted({*labels, *(seen.label for seen in sightings)})
    if not all_labels:
        raise RelexError(
            "The training data has no relations. Give a corpus that has some, and read it with "
            "spacy-relex.Corpus.v1. A .spacy file keeps them only with store_user_data=True."
        )
    types = {entity_type(span, entity_labels) for each in annotations for span in each.spans}
    extra = sum(_count_extra_labels(each.relations, symmetric) for each in annotations)
    rules = learn_rules(sightings, overrides)
    schema = Schema(all_labels, sorted(symmetric), sorted(types), extra > 0, rules)
    return Survey(schema, len(sightings), extra)


def _order(relation: Relation) -> list[int]:
    places = offsets(relation.args)
    return [sorted(places).index(place) for place in places]


def _sightings(annotation: Annotation, entity_labels: Mapping[str, str]) -> Iterator[Sighting]:
    if not annotation.relations:
        return
    layout = Layout([annotation.doc], [annotation.spans])
    for relation in annotation.relations:
        first, *_, last = sorted(relation.args, key=lambda arg: (arg.start, arg.end))
        sentences = layout.sentence_of(np.array([first.end - 1, last.start]))
        yield Sighting(
            relation.label,
            tuple(entity_type(arg, entity_labels) for arg in relation.args),
            sentences=max(sentences[1] - sentences[0], 0) + 1,
            distance=max(last.start - first.end, 0),
        )


def _count_extra_labels(relations: Sequence[Relation], symmetric: Sequence[str]) -> int:
    """How many relations share their arguments with an earlier one, in any order."""
    distinct = {
        (frozenset(offsets(rel.args)), rel.label, rel.label in symmetric or offsets(rel.args))
        for rel in relations
    }
    return len(distinct) - len({args for args, *_ in distinct})
