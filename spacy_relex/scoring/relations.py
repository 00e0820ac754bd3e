"""Precision, recall and F1 over relations."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from spacy.scorer import PRFScore
from spacy.training import Example

from ..candidates.protocols import Extractor
from .entities import score_entities
from .matching import Matcher, match_examples


def score_labels(matchers: Iterable[Matcher]) -> dict[str, PRFScore]:
    """The hits and misses of each label, in the order of their names."""
    per_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for each in matchers:
        for key in each.gold.keys() | each.found.keys():
            per_label[key[0]].score_set({key} & each.found.keys(), {key} & each.gold.keys())
    return dict(sorted(per_label.items()))


def score_relations(
    examples: Iterable[Example],
    *,
    symmetric: Collection[str] = (),
    types: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """A prediction is right if its label and its arguments are, as `Matcher` compares them.

    Every gold relation counts, also one that never became a candidate.
    """
    per_label = score_labels(match_examples(examples, symmetric, types))
    micro = sum(per_label.values(), PRFScore())
    return {
        "rel_micro_p": micro.precision,
        "rel_micro_r": micro.recall,
        "rel_micro_f": micro.fscore,
        "rel_macro_f": sum(score.fscore for score in per_label.values()) / max(len(per_label), 1),
        "rel_per_type": {label: score.to_dict() for label, score in per_label.items()},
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
