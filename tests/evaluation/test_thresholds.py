import spacy

from spacy_relex.corpus.files import read_records
from spacy_relex.evaluation import evaluate
from spacy_relex.evaluation import thresholds as tuning
from spacy_relex.scoring import thresholds
from tests.helpers import SAMPLE, TOY, run, train, write

NAME = "relation_extractor"


def test_tuning_finds_the_best_threshold_for_the_rule_that_prediction_uses(monkeypatch):
    softmax = {"objective": {"@misc": "spacy-relex.Softmax.v1"}}
    nlp = train(list(read_records(SAMPLE / "train.jsonl"))[:150], 6, model=softmax)
    monkeypatch.setattr(thresholds, "THRESHOLDS", [0.01, 0.05, 0.1, 0.2, 0.4])
    monkeypatch.setattr(thresholds, "LEAST_RELATIONS", 1)
    tuned = tuning.tune_thresholds(nlp, SAMPLE / "dev.jsonl")[NAME]
    best = evaluate(nlp, SAMPLE / "dev.jsonl")["rel_micro_f"]
    # The last label was tuned with all others as they are now.
    others = []
    for cut in thresholds.THRESHOLDS:
        nlp.get_pipe(NAME).threshold = tuned | {[*tuned][-1]: cut}
        others.append(evaluate(nlp, SAMPLE / "dev.jsonl")["rel_micro_f"])
    assert min(others) < max(others) == best


def test_tuned_thresholds_are_saved_and_better(tmp_path):
    train(steps=4, threshold=0.999).to_disk(tmp_path / "model")
    corpus = write(tmp_path / "a.jsonl", TOY)
    before = evaluate(spacy.load(tmp_path / "model"), corpus)["rel_micro_f"]
    run("evaluate", tmp_path / "model", corpus, "--tune-thresholds")
    tuned = spacy.load(tmp_path / "model")
    assert set(tuned.get_pipe("relation_extractor").threshold) == {"acquired", "works_for"}
    assert evaluate(tuned, corpus)["rel_micro_f"] > before + 0.5
