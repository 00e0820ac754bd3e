"""Precision, recall and F1 over relations."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..candidates.protocols import Extractor
from ..doc.relation import Relation, offsets
from ..doc.spans import entity_type
from ..doc.storage import get_annotated_for, get_relations, get_unrelated, is_complete
from .entities import score_entities


def make_annotated_test(reference: Doc) -> Callable[[Sequence[Span], str], bool]:
    """A function that tells whether this Doc has the right answer for a tuple and a label."""
    if is_complete(reference):
        return lambda args, label: True
    labels, relations = get_annotated_for(reference), get_relations(reference)
    listed = {(frozenset(offsets(each.args)), each.label) for each in relations}
    # Where only some labels were looked for, a tuple with a relation may have others too.
    settled = [*get_unrelated(reference), *(each.args for each in relations if not labels)]
    known = {frozenset(offsets(args)) for args in settled}

    def is_annotated(args: Sequence[Span], label: str) -> bool:
        places = frozenset(offsets(args))
        return label in labels or places in known or (places, label) in listed

    return is_annotated


def scorable_predictions(example: Example) -> list[Relation]:
    """The predicted relations whose right answer is known."""
    is_annotated = make_annotated_test(example.reference)
    return [
        each for each in get_relations(example.predicted) if is_annotated(each.args, each.label)
    ]


def relation_key(
    relation: Relation, symmetric: Collection[str], types: Mapping[str, str] | None = None
) -> tuple[str, tuple]:
    """What a prediction and a gold relation must share to match: the label and the offsets.

    If `types` is given, the arguments' entity types must match too, after it has renamed them.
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
) -> dict[str, Any]:
    """A prediction is right if its label and its arguments' character offsets are.

    Every gold relation counts, also one that never became a candidate.
    """
    key = partial(relation_key, symmetric=symmetric, types=types)
    per_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for example in examples:
        gold = set(map(key, get_relations(example.reference)))
        predicted = set(map(key, scorable_predictions(example)))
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
    examples: Iterable[Example],
    *,
    extractors: Sequence[Extractor] = (),
    symmetric: Collection[str] = (),
    **ignored: Any,
) -> dict[str, Any]:
    """The relation scores, and the entity scores too for a model that predicts types."""
    examples = list(examples)
    scores = score_relations(examples, symmetric=symmetric)
    if typing := [pipe for pipe in extractors if pipe.predicts_types]:
        scores |= score_entities(examples, typing[0].spans_key)
    return scores


def make_scorer() -> Callable[..., dict[str, Any]]:
    """Gives `rel_micro_p`, `rel_micro_r`, `rel_micro_f`, `rel_macro_f` and `rel_per_type`.

    For a model that predicts entity types, it adds `ents_p`, `ents_r` and `ents_f`.
    """
    return score_extractor
