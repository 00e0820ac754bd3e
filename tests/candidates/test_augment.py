import pytest
import spacy

from spacy_relex.candidates.augment import draw_wrong_spans, join_at_random
from spacy_relex.candidates.gold import GoldAnnotation
from tests.helpers import TOY, all_scores, examples, given, record, train

NAME = "relation_extractor"


def test_wrong_spans_touch_no_gold_span(blank):
    [example] = examples(blank, [record("[Ada|PERSON] joined [Acme|ORG] near Oslo")])
    example.predicted.set_ents(
        [example.predicted.char_span(0, 10, "X"), example.predicted.char_span(16, 20, "X")]
    )
    wrong = draw_wrong_spans(GoldAnnotation(example, None), None, rate=1)
    assert [(span.text, span.label_) for span in wrong] == [
        ("near", "X"),
        ("Oslo", "PERSON"),
        ("Oslo", "ORG"),
    ]


def test_wrong_spans_reach_training_as_negatives():
    def loss(rate):
        nlp = train(steps=0, wrong_spans=rate)
        data = examples(
            nlp, [record("[Ada|PERSON] joined [Acme|ORG] near Oslo", ("works_for", 0, 1))]
        )
        return nlp.update(data)[NAME]

    assert loss(0) == loss(0) != loss(1)


def test_only_complete_texts_are_joined_and_training_sees_the_seam(blank):
    spacy.util.fix_random_seed(0)
    records = [TOY[0], TOY[1], record("[a|ORG] [b|ORG]", complete=False), TOY[2]]
    annotations = [GoldAnnotation(each, None) for each in examples(blank, records)]
    drawn = {tuple(join_at_random(annotations).tolist()) for _ in range(30)}
    assert drawn == {(False, False, False, False), (False, True, False, False)}

    nlp = train(steps=0)
    data = examples(nlp, [record("[Ada|PERSON] left"), record("[Acme|ORG] grew")])
    has_a_pair = {nlp.update(data)[NAME] > 0 for _ in range(30)}
    assert has_a_pair == {False, True}


def test_soft_labels_teach_their_scores():
    soft = record("[Al|P] met [Bo|O].", ("r", 0, 1), complete=False)
    soft.relations[0].score = 0.25
    records = [soft] * 20 + [record("[Cy|P] joined [Di|O].", ("r", 0, 1)), record("[E|P] [F|O]")]
    model = {"objective": {"@misc": "spacy-relex.Sigmoid.v1"}}
    for soft_labels, expected in [(True, 0.25), (False, 1)]:
        nlp = train(records, 60, soft_labels=soft_labels, model=model)
        assert all_scores(nlp, [given(nlp, "[Al|P] met [Bo|O].")]) == pytest.approx(
            [expected], abs=0.12
        )
