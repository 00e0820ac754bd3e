"""The official metric of SemEval-2010 Task 8: one answer for each pair, and a macro average."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from spacy.scorer import PRFScore
from spacy.training import Example

from ..doc.relation import Relation, offsets
from ..doc.storage import get_relations
from .matching import scorable_predictions

#: A relation's family and its direction. A pair without a relation has no answer.
Answer = tuple[str, Hashable]


def official_scores(gold: Mapping[Any, Answer], answers: Mapping[Any, Answer]) -> dict[str, Any]:
    """Average over the families in the gold data. The wrong direction is both kinds of error."""
    expected = Counter(family for family, _ in gold.values())
    given = Counter(family for family, _ in answers.values())
    right = Counter(answer[0] for pair, answer in answers.items() if gold.get(pair) == answer)
    families = {
        family: PRFScore(tp=right[family], fp=given[family] - right[family], fn=n - right[family])
        for family, n in sorted(expected.items())
    }
    per_family = {family: score.to_dict() for family, score in families.items()}
    means = {
        f"semeval_{name}": sum(row[name] for row in per_family.values()) / max(len(families), 1)
        for name in "prf"
    }
    return {**means, "semeval_per_type": per_family}


def score_semeval(examples: Iterable[Example]) -> dict[str, Any]:
    """`semeval_p`, `semeval_r` and `semeval_f`, from the best relation of each pair."""
    gold: dict[Hashable, Answer] = {}
    answers: dict[Hashable, Answer] = {}
    for number, example in enumerate(examples):
        sides = (gold, get_relations(example.reference)), (answers, scorable_predictions(example))
        for table, relations in sides:
            table.update(
                ((number, args), answer) for args, answer in best_answers(relations).items()
            )
    return official_scores(gold, answers)


def best_answers(relations: Iterable[Relation]) -> dict[frozenset, Answer]:
    """For each set of arguments, its best relation."""
    return {
        frozenset(offsets(relation.args)): (relation.label, offsets(relation.args))
        for relation in sorted(relations, key=lambda relation: relation.score)
    }
