"""Precision, recall and F1 over relations."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..relation import Relation, get_relations, get_unrelated, is_complete, offsets
from ..spans import entity_type
from .entities import score_entities


def is_judged(reference: Doc) -> Callable[[Sequence[Span]], bool]:
    """A test of whether the annotation says anything about a tuple."""
    if is_complete(reference):
        return lambda args: True
    tuples = [*(relation.args for relation in get_relations(reference)), *get_unrelated(reference)]
    known = {frozenset(offsets(args)) for args in tuples}
    return lambda args: frozenset(offsets(args)) in known


def judged_predictions(example: Example) -> list[Relation]:
    judged = is_judged(example.reference)
    return [relation for relation in get_relations(example.predicted) if judged(relation.args)]


def relation_key(
    relation: Relation, symmetric: Collection[str], types: Mapping[str, str] | None = None
) -> tuple[str, tuple]:
    """What must agree for a relation to be right. With `types`, which renames some of them, the
    arguments' types must too.
    """
    places: Sequence = offsets(relation.args)
    if types is not None:
        places = [
            (*at, entity_type(arg, types)) for at, arg in zip(places, relation.args, strict=True)
        ]
    return relation.label, tuple(sorted(places) if relation.label in symmetric else places)


def score_relations(
    examples: Iterable[Example],
    *,
    symmetric: Collection[str] = (),
    types: Mapping[str, str] | None = None,
    **kwargs: Any,
) -> dict[str, Any]:
    """A prediction is right if its label and its arguments' character offsets are.

    Every gold relation counts, also one that never became a candidate.
    """
    key = partial(relation_key, symmetric=symmetric, types=types)
    per_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for example in examples:
        gold = set(map(key, get_relations(example.reference)))
        predicted = set(map(key, judged_predictions(example)))
        for label in {label for label, _ in gold | predicted}:
            per_label[label].score_set(
                {entry for entry in predicted if entry[0] == label},
                {entry for entry in gold if entry[0] == label},
            )
    micro = sum(per_label.values(), PRFScore())
    return {
        "rel_micro_p": micro.precision,
        "rel_micro_r": micro.recall,
        "rel_micro_f": micro.fscore,
        "rel_macro_f": sum(score.fscore for score in per_label.values()) / max(len(per_label), 1),
        "rel_per_type": {label: per_label[label].to_dict() for label in sorted(per_label)},
    }


def score_extractor(
    examples: Iterable[Example], *, extractors: Sequence[Any] = (), **settings: Any
) -> dict[str, Any]:
    """The relation scores, and the entity scores too for a model that predicts types."""
    examples = list(examples)
    scores = score_relations(examples, **settings)
    if typing := [pipe for pipe in extractors if pipe.predicts_types]:
        scores |= score_entities(examples, typing[0].spans_key)
    return scores


def make_scorer() -> Callable[..., dict[str, Any]]:
    return score_extractor
