import pytest

from spacy_relex.evaluation import evaluate
from tests.helpers import TOY, record, train, write


def test_strict_scores_need_the_right_types(tmp_path):
    nlp = train()
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns(
        [{"label": "PERSON", "pattern": "Bob"}, {"label": "ORG", "pattern": "Initech"}]
    )
    other = record("[Initech|FIRM] hired [Bob|PERSON].", ("works_for", 1, 0))
    scores = evaluate(nlp, write(tmp_path / "a.jsonl", [TOY[1], other]))["end_to_end"]
    assert (scores["rel_micro_f"], scores["rel_strict_f"]) == (1, 0.5)


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("micro", {"rel_micro_p": 1 / 3, "rel_micro_r": 1 / 2}),
        ("semeval", {"semeval_f": 0.4}),
        ("accuracy", {"accuracy": 2 / 4, "binary_accuracy": 3 / 4}),
    ],
)
def test_each_metric_has_its_own_scores(trained, tmp_path, metric, expected):
    records = [
        TOY[0],
        record("[Initech|ORG] hired [Bob|PERSON].", ("works_for", 0, 1)),
        record("[Initech|ORG] hired [Bob|PERSON].", complete=False, unrelated=[[0, 1]]),
        record("[Cy|PERSON] sued [Globex Corp|ORG] today.", complete=False, unrelated=[[0, 1]]),
    ]
    scores = evaluate(trained, write(tmp_path / "a.jsonl", records), metric)
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
