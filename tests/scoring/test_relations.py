import pytest
from spacy.training import Example

from spacy_relex.corpus.docs import record_to_doc
from spacy_relex.scoring.relations import score_relations
from tests.helpers import record

TEXT = "[a] [b] [c] [d]"


def score(nlp, predicted, gold, symmetric=(), **fields):
    docs = record(TEXT, *predicted), record(TEXT, *gold, **fields)
    return score_relations(
        [Example(*(record_to_doc(each, nlp) for each in docs))], symmetric=symmetric
    )


def test_counts_by_hand(blank):
    scores = score(blank, [("x", 0, 1), ("x", 2, 1), ("y", 0, 3)], [("x", 0, 1), ("x", 1, 2)])
    assert scores["rel_micro_p"] == pytest.approx(1 / 3)
    assert scores["rel_micro_r"] == pytest.approx(1 / 2)
    assert scores["rel_micro_f"] == pytest.approx(0.4)
    assert scores["rel_macro_f"] == pytest.approx(0.25)
    assert list(scores["rel_per_type"]) == ["x", "y"]


def test_a_symmetric_label_counts_once_either_way(blank):
    assert score(blank, [("x", 0, 1)], [("x", 1, 0), ("x", 0, 1)], ["x"])["rel_micro_f"] == 1


def test_unknown_pairs_do_not_count(blank):
    predicted = [("x", 0, 1), ("x", 2, 0), ("x", 2, 3)]
    scores = score(blank, predicted, [("x", 0, 1)], complete=False, unrelated=[[0, 2]])
    assert scores["rel_micro_p"] == 0.5
