import re

import pytest
from spacy.training import Example

from spacy_relex.corpus.docs import record_to_doc
from spacy_relex.scoring.semeval import score_semeval
from tests.helpers import DATA, needs_data, record

CASES = DATA / "semeval2010" / "scorer-cases"


def score(nlp, key, answers):
    docs = {}
    for label in {"Other", *key.values(), *answers.values()}:
        family, _, direction = label.partition("(")
        relations = [(family, *((0, 1) if direction == "e1,e2)" else (1, 0)))] * bool(direction)
        docs[label] = record_to_doc(record("[a] [b]", *relations), nlp)
    pairs = ((answers.get(number, "Other"), label) for number, label in key.items())
    return score_semeval(Example(docs[answer], docs[label]) for answer, label in pairs)


def test_the_wrong_direction_is_a_false_positive_and_a_miss(blank):
    key = {1: "A(e1,e2)", 2: "A(e2,e1)", 3: "B(e1,e2)", 4: "Other"}
    answers = {1: "A(e1,e2)", 2: "A(e1,e2)", 3: "B(e1,e2)", 4: "B(e1,e2)"}
    assert score(blank, key, answers)["semeval_f"] == pytest.approx((1 / 2 + 2 / 3) / 2)


@needs_data
@pytest.mark.parametrize("case", [1, 2, 3, 5])
def test_it_agrees_with_the_official_scorer(blank, case):
    key, answers = (
        dict(line.split() for line in (CASES / f"{name}{case}.txt").read_text().splitlines())
        for name in ("answer_key", "proposed_answer")
    )
    report = (CASES / f"result_scores{case}.txt").read_text()
    expected = re.findall(r"macro-averaged F1 = ([\d.]+)%", report)[-1]
    assert f"{100 * score(blank, key, answers)['semeval_f']:.2f}" == expected
