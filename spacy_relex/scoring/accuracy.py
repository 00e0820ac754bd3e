"""Accuracy, for corpora that list the tuples to be classified."""

from collections.abc import Iterable
from statistics import fmean
from typing import Any

from spacy.training import Example

from ..doc.relation import offsets
from ..doc.storage import get_relations, get_unrelated
from .semeval import best_answers


def score_accuracy(examples: Iterable[Example]) -> dict[str, Any]:
    """The share of listed tuples with the right answer, and with any relation told from none."""
    is_right, is_detected = [], []
    for example in examples:
        gold, answers = (
            best_answers(get_relations(doc)) for doc in (example.reference, example.predicted)
        )
        for args in {
            *gold,
            *(frozenset(offsets(args)) for args in get_unrelated(example.reference)),
        }:
            is_right.append(gold.get(args) == answers.get(args))
            is_detected.append((args in gold) == (args in answers))
    return {
        "accuracy": fmean(is_right or [0.0]),
        "binary_accuracy": fmean(is_detected or [0.0]),
    }
