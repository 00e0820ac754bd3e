import pytest

from spacy_relex.scoring.bags import curve_scores, rank_facts
from tests.helpers import TOY, examples, record


def test_the_curve_by_hand():
    scores = curve_scores([True, False, True] + [False] * 147, n_true=4)
    assert scores["bag_auc"] == pytest.approx((1 + 2 / 3) / 4)
    assert scores["bag_best_f"] == pytest.approx(4 / 7)
    assert (scores["bag_p@100"], scores["bag_p@200"]) == (0.02, None)
    assert curve_scores([], 0)["bag_auc"] == 0


def test_mentions_merge_across_texts_and_unreachable_facts_count(trained):
    again = record("[ADA BYRON|PERSON] sued [Acme|ORG] today.")
    unreachable = record("[Al|GPE] joined [Acme|ORG].", ("works_for", 0, 1))
    unknown = record("[Initech|ORG] hired [Bob|PERSON].", complete=False)
    data = examples(trained, [TOY[0], again, TOY[2], unreachable, unknown])
    assert rank_facts(data, [trained.get_pipe("relation_extractor")]) == ([True, False], 2)
