"""`spacy-relex train`, with the `fast` preset wherever the model doesn't matter."""

import json
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest
import spacy
from hypothesis import given as for_all
from hypothesis import strategies as st

from spacy_relex.corpus.files import read_records
from spacy_relex.corpus.split import assign_folds
from spacy_relex.evaluation import evaluate
from spacy_relex.inspection import inspect
from spacy_relex.training import plan, runs, train
from tests.helpers import SAMPLE, TOY, read, record, run, spacy_train, write

RECORDS = list(read_records(SAMPLE / "train.jsonl"))
QUICK = "--preset", "fast", "--given-spans", "--max-steps", 40


@pytest.fixture
def corpus(tmp_path):
    return write(tmp_path / "a.jsonl", RECORDS[:200])


def test_from_an_export_to_a_pipeline_for_raw_text(tmp_path):
    output = run(
        "train", SAMPLE / "train.jsonl", tmp_path / "m", "--preset", "fast", "--max-steps", 100
    )
    scores = json.loads((tmp_path / "m.training" / "scores.json").read_text())
    again = evaluate(spacy.load(tmp_path / "m"), tmp_path / "m.training" / "dev.jsonl")
    assert scores["rel_micro_f"] == pytest.approx(again["rel_micro_f"])
    assert scores["end_to_end"]["rel_strict_f"] > 0.1
    low, high = scores["rel_micro_f_interval"]
    assert f"{100 * scores['rel_micro_f']:.1f} (95%: {100 * low:.1f} to {100 * high:.1f})" in output
    for words in ["left", "also chose", "words per second", "mistakes.html", "spacy-relex extract"]:
        assert words in output
    assert "missed entity" in (tmp_path / "m.training" / "mistakes.html").read_text("utf-8")
    files = (path for path in (tmp_path / "m").rglob("*") if path.is_file())
    assert not any(RECORDS[0].text.encode() in path.read_bytes() for path in files)


@pytest.mark.slow
def test_its_config_trains_the_same_model_under_spacy_train(corpus, tmp_path):
    run("train", corpus, tmp_path / "m", *QUICK)
    files = [tmp_path / "m.training" / name for name in ("config.cfg", "train.jsonl", "dev.jsonl")]
    assert spacy_train(*files, tmp_path / "again").returncode == 0
    ours, theirs = (
        evaluate(spacy.load(tmp_path / name), files[2]) for name in ("m", "again/model-last")
    )
    assert ours["rel_micro_f"] == pytest.approx(theirs["rel_micro_f"], abs=0.1)
    assert ours["rel_micro_f"] > 0.1


@pytest.mark.slow
def test_no_fold_is_scored_by_a_model_that_has_seen_it(corpus, tmp_path, monkeypatch):
    sizes, fit = [], runs.Trainer.fit

    def noting(self, preset, train, dev, **options):
        sizes.append(({each.text for each in train}, len(dev)))
        return fit(self, preset, train, dev, **options)

    monkeypatch.setattr(runs.Trainer, "fit", noting)
    result = train(corpus, tmp_path / "m", preset="fast", given_spans=True, folds=3, max_steps=40)
    *folds, (everything, _) = sizes
    assert everything == {each.text for each in RECORDS[:200]} and not any(n for _, n in sizes)
    assert sorted(text for seen, _ in folds for text in everything - seen) == sorted(everything)
    on_own_data = evaluate(spacy.load(tmp_path / "m"), corpus)["rel_micro_f"]
    assert 0.1 < result.scores["rel_micro_f"] < on_own_data
    assert "Cross-validated in 3 folds" in str(result)


@pytest.mark.slow
def test_a_student_learns_from_any_teachers_scores_and_never_from_dev(tmp_path):
    train(SAMPLE / "train.jsonl", tmp_path / "t", preset="fast", given_spans=True, max_steps=120)
    few, texts = write(tmp_path / "a.jsonl", RECORDS[:40]), SAMPLE / "train.jsonl"
    options = *QUICK[:-1], 120
    run("train", few, tmp_path / "alone", *options)
    run("train", few, tmp_path / "s", *options, "--texts", texts, "--teacher", tmp_path / "t")
    alone, student = (
        evaluate(spacy.load(tmp_path / name), SAMPLE / "test.jsonl")["rel_micro_f"]
        for name in ("alone", "s")
    )
    assert student > alone + 0.1, (student, alone)
    seen, dev = (read(tmp_path / "s.training" / name) for name in ("train.jsonl", "dev.jsonl"))
    assert not {each["text"] for each in seen} & {each["text"] for each in dev}
    scores = [rel.get("score", 1) for each in seen for rel in each["relations"]]
    assert min(scores) < 0.1 and "model_labelled" in seen[0]["meta"]


def test_without_texts_a_teacher_labels_the_annotated_ones_and_altered_copies(corpus, tmp_path):
    run("train", corpus, tmp_path / "m", *QUICK[:-1], 12, "--teacher", "fast")
    seen, gold, dev = (
        read(tmp_path / "m.training" / f"{name}.jsonl")
        for name in ("train", "teacher-train", "dev")
    )
    taught = [each["text"] for each in seen if "model_labelled" in each.get("meta", ())]
    assert {each["text"] for each in gold if each["spans"]} < set(taught)
    assert len(taught) == len(set(taught)) > 4 * len(gold)
    assert not set(taught) & {each["text"] for each in dev}


def test_descriptions_reach_the_config(corpus):
    described = {"a.b": plan.Description(templates="{head} $ {tail}", symmetric=True)}
    setup = plan.Setup(lang="de", descriptions=described)
    config = plan.plan_config("entailment", setup, RECORDS, corpus)
    pipe = spacy.util.load_model_from_config(config, auto_fill=True).get_pipe("relation_extractor")
    assert (pipe.symmetric, pipe.model.shims[0].described) == (
        ["a.b"],
        {"a.b": ["{head} $ {tail}"]},
    )
    assert all("xlm" in name or "multilingual" in name for name in plan.pretrained_models(config))


def test_the_model_follows_the_data_and_what_is_installed(blank, monkeypatch):
    triples = [record("[a] [b] [c]", ("r", 0, 1, 2))]
    small, large, nary = (inspect(each, blank) for each in (TOY, TOY * 200, triples))
    dense = replace(small, n_readings=100_000)
    found = [plan.choose_preset(each, "en").preset for each in (small, large, nary, dense)]
    assert found == ["entailment", "transformer", "transformer", "transformer"]
    monkeypatch.setattr(plan, "is_package", lambda name: True)
    setups = plan.Setup(lang="en"), plan.Setup(lang="de"), plan.Setup(lang="en", base="own")
    students = [plan.choose_student(small, each).preset for each in setups]
    assert students == ["crcnn", "transformer", "transformer"]
    monkeypatch.setattr(plan, "find_spec", lambda name: None)
    preset, reason = plan.choose_preset(small, "de")
    assert preset == "fast" and "pip install" in reason


@pytest.mark.slow
def test_ctrl_c_leaves_a_pipeline_that_works(corpus, tmp_path):
    command = [
        sys.executable,
        "-m",
        "spacy_relex",
        "train",
        corpus,
        tmp_path / "m",
        *QUICK[:-1],
        800,
    ]
    process = subprocess.Popen(
        list(map(str, command)),
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (tmp_path / "m.training" / "checkpoint").exists():
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    messages = process.communicate()[1]
    assert process.returncode == 130 and "Stopped" in messages and "Traceback" not in messages
    assert evaluate(spacy.load(tmp_path / "m"), corpus)["rel_micro_f"] > 0.5


def test_bad_input_is_refused_before_any_training_and_changes_nothing(
    corpus, tmp_path, monkeypatch
):
    monkeypatch.setattr(runs, "run_config", None)
    monkeypatch.setattr(plan, "SMALL_ENCODER", str(tmp_path / "out of reach"))
    # With word vectors installed, the student would be a CNN, which needs no download.
    monkeypatch.setattr(plan, "is_package", lambda name: False)
    few, out = write(tmp_path / "few.jsonl", TOY), tmp_path / "m"
    lone = write(tmp_path / "lone.jsonl", [*RECORDS[:50], record("[a] [b]", ("x y", 0, 1))])
    one_text = record("[a] [b] " * 12, *(("r", n, n + 1) for n in range(12)))
    (described := tmp_path / "r.yml").write_text('employs:\n  templates: "{head} {tail}"')
    (taken := tmp_path / "taken").mkdir()
    (taken / "thesis.txt").write_text("Years of work")
    write(tmp_path / "one.jsonl", [one_text])
    before = set(tmp_path.rglob("*"))
    for args, message in [
        ([few, out], "has 4 relations, and training needs at least 10"),
        ([lone, out], "--drop-label 'x y'"),
        ([tmp_path / "one.jsonl", out], "too few texts"),
        ([corpus, out, "--describe", described], "a description for 'employs'"),
        ([corpus, out, "--drop-label", "typo"], "Can't drop 'typo'"),
        ([corpus, taken], "--force"),
        ([corpus, taken, "--force"], "holds more than an earlier result"),
        ([corpus, out, "--texts", SAMPLE / "news.txt"], "Its first use needs the network"),
        ([corpus, out, "--texts", SAMPLE / "news.txt", "--given-spans"], 'needs its "spans"'),
        ([corpus, out, "--texts", corpus], "no text that isn't annotated"),
        ([corpus, out, "--preset", "best"], "no preset 'best'"),
        ([corpus, out, "--folds", 1], "--folds takes"),
    ]:
        assert message in run("train", *args, code=1)
        assert set(tmp_path.rglob("*")) == before


@pytest.mark.slow
def test_force_replaces_an_earlier_result(corpus, tmp_path):
    run("train", corpus, tmp_path / "m", *QUICK)
    run("train", corpus, tmp_path / "m", *QUICK, "--force", "--drop-label", "works_for")
    assert "works_for" not in spacy.load(tmp_path / "m").get_pipe("relation_extractor").labels
    assert {path.name for path in tmp_path.iterdir()} == {"a.jsonl", "m", "m.training"}


@for_all(st.lists(st.sampled_from("abc"), min_size=1, max_size=60), st.integers(2, 6))
def test_folds_share_each_label_evenly_whatever_the_order(labels, n_folds):
    records = [record(f"[x] [y] {n}", (label, 0, 1)) for n, label in enumerate(labels)]
    folds = assign_folds(records, n_folds)
    assert assign_folds(records[::-1], n_folds) == folds[::-1]
    for label in labels:
        own = [fold for fold, other in zip(folds, labels, strict=True) if other == label]
        sizes = [own.count(fold) for fold in range(n_folds)]
        assert max(sizes) - min(sizes) <= 1


def test_a_refit_learns_from_the_dev_set_too_and_keeps_its_choices(tmp_path, monkeypatch):
    chosen = {"works_for": 0.25}
    monkeypatch.setattr(
        "spacy_relex.pipeline.relation_extractor.choose_thresholds", lambda *_, **__: chosen
    )
    corpus, output = SAMPLE / "dev.jsonl", tmp_path / "m"
    result = train(corpus, output, preset="fast", given_spans=True, max_steps=16, refit=True)
    assert "trained anew" in result.scored_on
    folder, nlp = tmp_path / "m.training", spacy.load(output)
    assert len(read(folder / "refit-train.jsonl")) == len(read(corpus))
    assert nlp.config["paths"]["train"].endswith("refit-train.jsonl")
    assert nlp.meta["trained_steps"] > 16
    assert nlp.get_pipe("relation_extractor").learned_thresholds == chosen
    assert not (folder / "refit").exists()
