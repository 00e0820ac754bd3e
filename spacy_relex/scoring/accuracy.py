"""Accuracy, for corpora that list the tuples to be classified."""

from collections.abc import Iterable
from typing import Any

from spacy.training import Example

from ..relation import get_relations, get_unrelated, offsets
from .semeval import best_answers


def score_accuracy(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """The share of listed tuples with the right answer, and with any relation told from none."""
    n_tuples = n_right = n_detected = 0
    for example in examples:
        gold, answers = (
            best_answers(get_relations(doc)) for doc in (example.reference, example.predicted)
        )
        for args in {
            *gold,
            *(frozenset(offsets(args)) for args in get_unrelated(example.reference)),
        }:
            n_tuples += 1
            n_right += gold.get(args) == answers.get(args)
            n_detected += (args in gold) == (args in answers)
    return {
        "accuracy": n_right / max(n_tuples, 1),
        "binary_accuracy": n_detected / max(n_tuples, 1),
    }
