from collections import Counter

import numpy as np
import pytest
import spacy

from spacy_relex.candidates.rules import Rules
from spacy_relex.candidates.schema import Schema
from spacy_relex.corpus.reader import create_corpus
from spacy_relex.presets import make_config
from spacy_relex.scoring.thresholds import DevScores, choose_thresholds
from tests.helpers import TOY, examples, given, record, spacy_train, train, triples, write

NAME = "relation_extractor"
SCHEMA = Schema(["r"], ["r"], ["X"], False, Rules(2, {}, 1, 9, 16))


def dev(true, false):
    scores = np.array([*true, *false], np.float32)[:, None]
    is_right = np.arange(len(scores))[:, None] < len(true)
    return [DevScores(scores, scores >= 0, scores >= 0.5, is_right, Counter(r=len(true)))]


def test_a_clear_gain_moves_the_threshold_and_noise_does_not():
    timid = dev([0.2] * 12 + [0.9], [0.1] * 30)
    assert 0.1 < choose_thresholds(timid, SCHEMA, cautious=True)["r"] <= 0.2
    one_near_miss = dev([0.9] * 10 + [0.3], [0.4, 0.1])
    assert choose_thresholds(one_near_miss, SCHEMA, cautious=True) == {}
    assert 0.1 < choose_thresholds(one_near_miss, SCHEMA, cautious=False)["r"] <= 0.3


def test_only_a_marked_dev_set_sets_thresholds_and_only_after_an_update(tmp_path):
    nlp = train(TOY + [record("[Initech|ORG] hired [Bob|PERSON].")] * 3, 20)
    path = write(tmp_path / "a.jsonl", TOY[:2] * 10)
    pipe = nlp.get_pipe(NAME)
    before = nlp.evaluate(create_corpus(path)(nlp))["rel_micro_f"]
    assert pipe.learned_thresholds == {}
    after = nlp.evaluate(create_corpus(path, sets_thresholds=True)(nlp))["rel_micro_f"]
    assert after > before + 0.1
    nlp.to_disk(tmp_path / "model")
    loaded = spacy.load(tmp_path / "model")
    other = write(tmp_path / "b.jsonl", [TOY[2]] * 9 + TOY[:1])
    loaded.evaluate(create_corpus(other, sets_thresholds=True)(loaded))
    assert loaded.evaluate(create_corpus(path)(loaded))["rel_micro_f"] == after


@pytest.mark.parametrize(("setting", "n_found"), [(None, 1), (1.0, 0), ({"acquired": 1.0}, 1)])
def test_the_users_threshold_comes_before_the_learned_one(saved, setting, n_found):
    nlp = spacy.load(saved)
    pipe = nlp.get_pipe(NAME)
    pipe.learned_thresholds, pipe.threshold = {"works_for": 0.0}, setting
    assert len(triples(nlp(given(nlp, "[Cy|PERSON] sued [Globex Corp|ORG] today.")))) == n_found


@pytest.mark.slow
def test_plain_spacy_train_saves_thresholds(tmp_path):
    make_config().to_disk(tmp_path / "a.cfg", interpolate=False)
    dev = write(tmp_path / "dev.jsonl", TOY[:2] * 10)
    corpus = write(tmp_path / "a.jsonl", TOY + [record("[Initech|ORG] hired [Bob|PERSON].")] * 30)
    options = "--training.max_steps", "4", "--training.eval_frequency", "4"
    assert spacy_train(tmp_path / "a.cfg", corpus, dev, tmp_path, *options).returncode == 0
    nlp = spacy.load(tmp_path / "model-best")
    assert nlp.get_pipe(NAME).learned_thresholds.keys() == {"acquired", "works_for"}
    found = nlp.evaluate(examples(nlp, TOY[:2]))["rel_micro_f"]
    assert found == pytest.approx(nlp.meta["performance"]["rel_micro_f"])
