"""Scores for a ranking of facts, which is how distant supervision is evaluated."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import numpy as np
from spacy.training import Example

from ..candidates.protocols import Extractor
from ..doc.relation import offsets
from ..doc.spans import gold_spans
from ..doc.storage import get_entity_relations, get_relations
from ..facts.names import entity_key, fact_key
from .matching import make_annotated_test
from .relations import score_relations

CUTS = (100, 200, 300)


def rank_facts(
    examples: Iterable[Example], extractors: Sequence[Extractor], symmetric: Collection[str] = ()
) -> tuple[list[bool], int]:
    """Whether each possible fact is true, from the best scored down, and how many are true.

    A fact has the score of its best mention. A true one that never became a candidate counts too.
    """
    examples = list(examples)
    true = {
        fact_key(relation.label, [entity_key(arg) for arg in relation.args], symmetric)
        for example in examples
        for relation in get_relations(example.reference)
    }
    facts = (fact for each in examples for fact in get_entity_relations(each.reference) or ())
    true |= {fact_key(label, ids, symmetric) for ids, label in facts}
    scores = defaultdict(list)
    for extractor in extractors:
        found = extractor.score_candidates(example.predicted for example in examples)
        for example, candidates in zip(examples, found, strict=True):
            is_annotated = make_annotated_test(example.reference)
            spans = gold_spans(example.reference)
            gold_keys = dict(zip(offsets(spans), map(entity_key, spans), strict=True))
            relations = (relation for each in candidates for relation in each.relations)
            for relation in (each for each in relations if is_annotated(each.args, each.label)):
                places = zip(offsets(relation.args), relation.args, strict=True)
                keys = [gold_keys.get(place) or entity_key(arg) for place, arg in places]
                scores[fact_key(relation.label, keys, symmetric)].append(relation.score)
    return [fact in true for fact in sorted(scores, key=lambda fact: -max(scores[fact]))], len(true)


def curve_scores(hits: Sequence[bool], n_true: int) -> dict[str, Any]:
    """The area is the average precision. The curve has [recall, precision] at each hit."""
    ranks = np.flatnonzero(hits) + 1
    found = np.arange(1, len(ranks) + 1)
    precision, recall = found / ranks, found / max(n_true, 1)
    return {
        "bag_auc": float(precision.sum() / max(n_true, 1)),
        "bag_best_f": float((2 * precision * recall / (precision + recall)).max(initial=0)),
        **{f"bag_p@{cut}": sum(hits[:cut]) / cut if len(hits) >= cut else None for cut in CUTS},
        "bag_curve": np.column_stack([recall, precision]).round(5).tolist(),
    }


def score_bags(
    examples: Iterable[Example],
    *,
    extractors: Sequence[Extractor],
    symmetric: Collection[str] = (),
) -> dict[str, Any]:
    """The area under the precision-recall curve of the ranked facts, and that curve."""
    return curve_scores(*rank_facts(examples, extractors, symmetric))


def score_for_training(
    examples: Iterable[Example],
    *,
    extractors: Sequence[Extractor],
    symmetric: Collection[str] = (),
    **ignored: Any,
) -> dict[str, Any]:
    """The relation scores and the bag scores, without the curve, which spaCy can't log."""
    examples = list(examples)
    scores = score_relations(examples, symmetric=symmetric)
    scores |= score_bags(examples, extractors=extractors, symmetric=symmetric)
    del scores["bag_curve"]
    return scores


def make_bag_scorer() -> Callable[..., dict[str, Any]]:
    """The scores of `Scorer`, with `bag_auc`, `bag_best_f` and `bag_p@100`, `200` and `300`."""
    return score_for_training
