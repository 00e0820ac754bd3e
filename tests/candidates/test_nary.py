"""Relations across sentences, and with more than two arguments."""

import pytest
import spacy

from spacy_relex.evaluation import evaluate
from tests.helpers import assert_learned, examples, parsed, read, record, run, train, triples, write

MODEL = {"@architectures": "spacy-relex.AGGCN.v1", "width": 24}
MODEL["tok2vec"] = {"@architectures": "spacy-relex.Embed.v1"}
MODEL["tok2vec"] |= {"attrs": ["NORM"], "rows": [500], "widths": [24]}
RECORDS = [
    parsed(each)
    for each in [
        record("[KIT|GENE] has [V5|MUT]. It resists [Ab|DRUG].", ("resists", 2, 0, 1)),
        record("[Ab|DRUG] stops [T7|MUT] of [EGFR|GENE].", ("responds", 0, 2, 1)),
        record("[Cd|DRUG] is new. Nobody tried [RAS|GENE] with [G1|MUT]."),
    ]
]


@pytest.fixture(scope="module")
def nlp():
    return train(RECORDS, 60, model=MODEL)


def test_triples_are_learned_scored_and_extracted(nlp, tmp_path):
    assert_learned(nlp, RECORDS)
    nlp.to_disk(tmp_path / "model")
    corpus = write(tmp_path / "a.jsonl", RECORDS)
    assert evaluate(spacy.load(tmp_path / "model"), corpus)["rel_micro_f"] == 1
    run("extract", tmp_path / "model", corpus, tmp_path / "b.jsonl")
    found = [[rel["args"] for rel in each["relations"]] for each in read(tmp_path / "b.jsonl")]
    assert found == [[[2, 0, 1]], [[0, 2, 1]], []]


def test_roles_are_restricted_by_type(nlp):
    text = "[a|DRUG] [b|DRUG] [c|GENE] [d|GENE] [e|GENE] [f|MUT]"
    [example] = examples(nlp, [parsed(record(text))])
    [found] = nlp.get_pipe("relation_extractor").score_candidates([example.predicted])
    roles = {tuple(arg.label_ for arg in rel.args) for each in found for rel in each.relations}
    assert (len(found), roles) == (6, {("DRUG", "GENE", "MUT")})


def test_a_relation_with_a_sentence_on_each_side_is_reported_once(nlp):
    text = "So. [Ab|DRUG] stops [T7|MUT] of [EGFR|GENE]. So."
    [example] = examples(nlp, [parsed(record(text))])
    assert nlp.get_pipe("relation_extractor").schema.rules.max_sentences == 2
    assert triples(nlp(example.predicted)) == [("responds", "Ab", "EGFR", "T7")]
