"""What kind of mistake each wrong or missing relation is."""

from collections.abc import Collection, Iterator
from itertools import chain
from typing import Literal, NamedTuple

from spacy.training import Example

from ..doc.relation import Relation, offsets
from .matching import Matcher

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
    matcher = Matcher(example.predicted, example.reference, symmetric)
    missed: dict[frozenset, list[Relation]] = {}
    for key, relation in matcher.gold.items():
        if relation and key not in matcher.found:
            missed.setdefault(frozenset(key[1]), []).append(relation)
    for key, wrong in matcher.found.items():
        if key in matcher.gold:
            continue
        if rivals := missed.get(frozenset(key[1])):
            rivals.sort(key=lambda rival: rival.label == wrong.label)
            true = rivals.pop()
            yield Mistake("reversed" if true.label == wrong.label else "wrong label", true, wrong)
        else:
            yield Mistake("spurious", None, wrong)
    doc = example.predicted
    found = set(offsets([*doc.ents, *chain(*doc.spans.values())]))
    for relation in chain(*missed.values()):
        kind: Kind = "missed" if found.issuperset(offsets(relation.args)) else "missed entity"
        yield Mistake(kind, relation, None)
