"""What kind of mistake each wrong or missing relation is."""

from collections.abc import Collection, Iterator
from itertools import chain
from typing import Literal, NamedTuple

from spacy.training import Example

from ..doc.relation import Relation, offsets
from ..doc.storage import get_relations
from .relations import relation_key, scorable_predictions

Kind = Literal["missed", "missed entity", "spurious", "reversed", "wrong label"]


class Mistake(NamedTuple):
    """A wrong prediction, a missed gold relation, or one of each between the same spans."""

    kind: Kind
    gold: Relation | None
    predicted: Relation | None


def find_mistakes(example: Example, symmetric: Collection[str] = ()) -> Iterator[Mistake]:
    """A wrong prediction is paired with a missed relation between the same spans, if any.

    A relation is a "missed entity" if the recogniser didn't find one of its arguments exactly.
    """
    gold, predicted = (
        {relation_key(relation, symmetric): relation for relation in side}
        for side in (get_relations(example.reference), scorable_predictions(example))
    )
    missed: dict[frozenset, list[Relation]] = {}
    for relation in (gold[key] for key in gold if key not in predicted):
        missed.setdefault(frozenset(offsets(relation.args)), []).append(relation)
    for wrong in (predicted[key] for key in predicted if key not in gold):
        if rivals := missed.get(frozenset(offsets(wrong.args))):
            rivals.sort(key=lambda rival: rival.label == wrong.label)
            true = rivals.pop()
            yield Mistake("reversed" if true.label == wrong.label else "wrong label", true, wrong)
        else:
            yield Mistake("spurious", None, wrong)
    doc = example.predicted
    found = set(offsets([*doc.ents, *chain(*doc.spans.values())]))
    for places, relations in missed.items():
        kind: Kind = "missed" if places <= found else "missed entity"
        yield from (Mistake(kind, relation, None) for relation in relations)
