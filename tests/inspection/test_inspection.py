import pytest

from spacy_relex.inspection import inspect
from tests.helpers import TOY, record, run, write

CLEAN = [each.model_copy(update={"text": f"{each.text} {n}"}) for each in TOY for n in range(10)]
PAIR = "[Al|PERSON] met [Bo|ORG]."


def test_a_clean_corpus_has_its_counts_and_no_findings(tmp_path):
    output = " ".join(run("check", write(tmp_path / "a.jsonl", CLEAN)).split())
    assert "works_for PERSON > ORG 20" in output
    assert "Recall ceiling: 100.0% Positives: 40 of 80 candidates (50.0%) No problems" in output


@pytest.mark.parametrize(
    ("train", "dev", "problem"),
    [
        (
            [record("[Al|PERSON] x. So. [Bo|ORG]", ("works_for", 0, 1))],
            [],
            "1 relations lie outside",
        ),
        ([record("[Al|PERSON]s met [Bo|ORG].")], [], "1 spans start or end inside a token"),
        ([record(PAIR, ("works_for", 0, 1)), record(PAIR)], [], "1 tuples have contradictory"),
        ([record(PAIR, ("works_for", 0, 1), unrelated=[[1, 0]])], [], "contradictory"),
        ([record(PAIR, ("works_for", 0, 1), ("acquired", 0, 1))], [], "several labels"),
        ([record(PAIR, ("acquired", 0, 1), ("acquired", 1, 0))], [], "runs both ways"),
        ([record(PAIR, ("Works for", 0, 1))], [], "'Works for', 'works_for' differ only"),
        ([record(PAIR, ("no_relation", 0, 1))], [], "would be learned"),
        ([], TOY[:1], "missing from dev: 'acquired'"),
        ([], [record(PAIR, ("met", 0, 1))], "only dev has: 'met'"),
        ([], CLEAN[:2], "2 texts are in both"),
    ],
)
def test_findings(blank, train, dev, problem):
    findings = inspect(CLEAN * 2 + train, blank, dev).findings
    assert any(problem in each.problem for each in findings)
    assert all(each.advice for each in findings)
