"""The length of a config's training follows from its corpus."""

import pytest
from spacy.util import load_config, registry

from spacy_relex.corpus.files import write_records
from spacy_relex.presets import make_config
from spacy_relex.presets.steps import count_steps
from tests.helpers import record, write

#: A text of 40 words by the estimate, so that 20 of them make a batch of 1,000.
TEXT = record("x" * 220)


@pytest.mark.parametrize(
    ("n_texts", "n_steps"), [(20, 400), (400, 800), (2000, 1800), (8000, 4000)]
)
def test_a_small_corpus_gets_many_epochs_and_a_large_one_more_steps(tmp_path, n_texts, n_steps):
    assert count_steps(write(tmp_path / "a.jsonl", [TEXT] * n_texts), 1000, 1800) == n_steps


def test_a_folder_counts_all_its_files_and_a_long_text_is_one_batch(tmp_path, blank):
    write_records([record("word " * 2000)] * 6, tmp_path / "a.spacy", blank)
    write(tmp_path / "b.jsonl", [record("word " * 2000)] * 6)
    assert count_steps(tmp_path, 1000, 1800) == 12 * 40


def test_checkpoints_and_the_schedule_follow_the_steps_however_those_are_set(tmp_path):
    make_config("compact").to_disk(tmp_path / "a.cfg", interpolate=False)
    corpus = str(write(tmp_path / "a.jsonl", [TEXT] * 400))
    cases = [({"paths.train": corpus}, 400), ({"training.max_steps": 80}, 80), ({}, 1000)]
    for overrides, n_steps in cases:
        config = load_config(tmp_path / "a.cfg", overrides=overrides, interpolate=True)
        settings = registry.resolve(config["training"])
        assert (settings["max_steps"], settings["eval_frequency"]) == (n_steps, n_steps // 4)
        rates = []
        for _ in range(n_steps):
            settings["optimizer"].step_schedules()
            rates.append(settings["optimizer"].learn_rate)
        assert rates[-2] > 0 == rates[-1]
