import pytest
from spacy.training import Example

from spacy_relex.corpus.docs import record_to_doc
from spacy_relex.scoring.facts import name_facts, score_facts
from spacy_relex.scoring.mistakes import find_mistakes
from spacy_relex.scoring.relations import score_relations
from tests.helpers import linked, record

TEXT = "[Ada|P=ada] met [Cy|P=cy]. Then [Ada|P=ada] joined [Acme|O=acme] in [Oslo|G]. So did {}."
GOLD = linked(
    TEXT.format("Di"),
    ("works_for", "ada", "acme"),
    ("works_for", "cy", "acme"),
    ("knows", "ada", "cy"),
    ("knows", "ada", "nobody"),
)
RAW = "[Ada|P] met [Cy|P]. Then [Ada|P] joined [Acme|O] in [Oslo|G]. So did [Di|P]."


def example(nlp, *relations, gold=GOLD):
    return Example(record_to_doc(record(RAW, *relations), nlp), record_to_doc(gold, nlp))


def test_any_mentions_will_do_and_a_fact_counts_once(blank):
    each = example(blank, ("works_for", 0, 3), ("works_for", 2, 3), ("works_for", 5, 3))
    scores = score_facts([each])
    assert (scores["fact_p"], scores["fact_r"]) == pytest.approx((1 / 2, 1 / 4))
    assert (scores["fact_within_f"], scores["fact_across_f"]) == pytest.approx((2 / 3, 0))
    assert score_relations([each])["rel_micro_f"] == scores["fact_f"]
    kinds = sorted(mistake.kind for mistake in find_mistakes(each))
    assert kinds == ["missed", "missed", "spurious"]


def test_direction_counts_unless_the_label_is_symmetric(blank):
    each = example(blank, ("knows", 1, 0))
    assert [score_facts([each], symmetric=labels)["fact_r"] for labels in ([], ["knows"])] == [
        0,
        0.25,
    ]


def test_nothing_is_known_of_a_mention_without_an_id(blank):
    assert score_facts([example(blank, ("knows", 0, 1), ("lives_in", 2, 4))])["fact_p"] == 1


def test_ign_precision_leaves_out_the_right_facts_that_training_has_seen(blank):
    each = example(blank, ("works_for", 2, 3), ("knows", 0, 1), ("knows", 0, 3))
    by_name = linked("[Acme|O=x] hired [Ada|P=y].", ("works_for", "y", "x"))
    by_id = linked("[It|O=acme] hired [her|P=ada].", ("works_for", "ada", "acme"))
    for training in (by_name, by_id):
        scores = score_facts([each], seen=name_facts([record_to_doc(training, blank)]))
        assert (scores["fact_f"], scores["fact_ign_f"]) == pytest.approx((4 / 7, 1 / 2))


def test_relations_between_mentions_are_scored_as_facts_too(blank):
    each = example(blank, ("works_for", 0, 3), gold=record(RAW, ("works_for", 2, 3)))
    assert (score_relations([each])["rel_micro_f"], score_facts([each])["fact_f"]) == (0, 1)
