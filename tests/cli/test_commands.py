import json
import re
import runpy
import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.util import load_config

from spacy_relex.presets import PRESETS, make_config
from tests.helpers import ROOT, SAMPLE, TOY, needs_sm, read, run, spacy_train, triples, write


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The folder in which the demo has run, and what it has printed."""
    folder = tmp_path_factory.mktemp("demo")
    for name in ("assets/sample", "scripts"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "project.yml", folder)
    command = [sys.executable, "-m", "spacy", "project", "run", "demo", folder]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return folder, result.stdout


@pytest.fixture(scope="module")
def end_to_end(demo):
    """A recogniser and an extractor, trained on the sample as a user would."""
    return demo[0] / "training" / "demo" / "model-best"


def shown(output):
    return set(re.findall(r"(?m)^ *(.+?)  --(\w+)->  (.+?)  \(", output))


@needs_sm
@pytest.mark.slow
def test_the_demos_graph_has_only_facts_that_the_articles_state(demo):
    stated = {
        ("Andes Freight Inc.", "based_in", "Houston"),
        ("Andes Freight Inc.", "based_in", "Texas"),
        ("Andes Freight Inc.", "partner_of", "Harlow Foods"),
        ("Daniel Brooks", "works_for", "Northwestern University"),
        ("Harlow Foods", "acquired", "Norvik Mills"),
        ("Harlow Foods", "based_in", "Chicago"),
        ("Harlow Foods", "owns", "Prairie Bakeries Inc."),
        ("Houston", "located_in", "Texas"),
        ("Luis Alvarez", "founded", "Andes Freight Inc."),
        ("Maria Alvarez", "born_in", "Lima"),
        ("Maria Alvarez", "leads", "Harlow Foods"),
        ("Maria Alvarez", "married_to", "Daniel Brooks"),
        ("Maria Alvarez", "sibling_of", "Luis Alvarez"),
        ("Maria Alvarez", "studied_at", "Stanford University"),
        ("Maria Alvarez", "works_for", "Calder Chemical Corp."),
        ("Maria Alvarez", "works_for", "Harlow Foods"),
        ("Norvik Mills", "based_in", "Copenhagen"),
        ("Peter Lund", "founded", "Norvik Mills"),
        ("Peter Lund", "lives_in", "Oslo"),
        ("Susan Clark", "works_for", "Andes Freight Inc."),
    }
    found = shown(demo[1].partition("demo-train")[0])
    assert found <= stated and len(found) >= 12
    assert "Harlow Foods" in (demo[0] / "training" / "demo-graph.html").read_text("utf-8")


@pytest.mark.slow
def test_the_demos_small_model_shows_the_right_relations(demo):
    assert shown(demo[1].partition("demo-show")[2]) == {
        ("Lena Fischer", "works_for", "Oakline Bank"),
        ("Omar Haddad", "founded", "Quill Robotics"),
        ("Redwood Foods", "acquired", "Tern Labs"),
        ("Maria Lindqvist", "works_for", "Northvolt"),
        ("Maria Lindqvist", "lives_in", "Stockholm"),
    }


def test_without_an_english_pipeline_the_demo_says_how_to_get_one(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr("spacy.util.is_package", lambda name: False)
    runpy.run_path(ROOT / "scripts" / "demo.py")["main"](SAMPLE / "articles", tmp_path / "a.html")
    assert "spacy download en_core_web_sm" in capsys.readouterr().out


@pytest.mark.parametrize("preset", PRESETS)
def test_the_configs_folder_is_what_init_config_writes(preset):
    assert load_config(ROOT / "configs" / f"{preset}.cfg") == make_config(preset)


@pytest.mark.slow
def test_evaluate_scores_gold_spans_and_raw_text(end_to_end, tmp_path):
    output = run("evaluate", end_to_end, SAMPLE / "test.jsonl", "--output", tmp_path / "a.json")
    scores = json.loads((tmp_path / "a.json").read_text())
    assert scores["rel_micro_f"] > scores["end_to_end"]["rel_micro_f"] > 0.2
    assert "End to end" in output


@pytest.mark.slow
def test_extract_reads_raw_text_and_writes_a_corpus(end_to_end, tmp_path):
    lines = [each["text"] for each in read(SAMPLE / "dev.jsonl")] * 12
    (tmp_path / "a.txt").write_text("\n".join(lines), encoding="utf-8")
    run("extract", end_to_end, tmp_path / "a.txt", tmp_path / "one.jsonl")
    run("extract", end_to_end, tmp_path / "a.txt", tmp_path / "two.jsonl", "--n-process", 2)
    one, two = read(tmp_path / "one.jsonl"), read(tmp_path / "two.jsonl")
    assert [each["text"] for each in two] == lines
    found = [[[rel["label"], *rel["args"]] for rel in each["relations"]] for each in one + two]
    assert found[: len(one)] == found[len(one) :] != [[]] * len(one)
    run("evaluate", end_to_end, tmp_path / "one.jsonl", "--output", tmp_path / "scores.json")
    assert json.loads((tmp_path / "scores.json").read_text())["end_to_end"]["rel_strict_f"] == 1


@needs_sm
@pytest.mark.slow
def test_the_extractor_can_be_sourced_into_spacys_pipeline(end_to_end):
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("relation_extractor", source=spacy.load(end_to_end))
    assert triples(nlp("Bill Gates founded Microsoft in 1975.")) == [
        ("founded", "Bill Gates", "Microsoft")
    ]
    assert nlp("It cost $5 on Monday.")._.relations == []


@needs_sm
@pytest.mark.parametrize("preset", ["crcnn", "aggcn"])
@pytest.mark.slow
def test_a_preset_with_a_parse_sees_the_parsers_own_trees(preset, tmp_path):
    corpus = write(tmp_path / "a.jsonl", TOY)
    options = [
        "--paths.base",
        "en_core_web_sm",
        "--training.max_steps",
        "20",
        "--training.eval_frequency",
        "10",
    ]
    options += ["--components.relation_extractor.model.tok2vec.include_static_vectors", "false"]
    result = spacy_train(ROOT / "configs" / f"{preset}.cfg", corpus, corpus, tmp_path, *options)
    assert result.returncode == 0, result.stderr
    text = "The old firm that Ada founded was quickly sold to a rival."
    ours = spacy.load(tmp_path / "model-last", disable=["relation_extractor"])(text)
    theirs = spacy.load("en_core_web_sm")(text)
    assert ours.to_array(["HEAD", "DEP"]).tolist() == theirs.to_array(["HEAD", "DEP"]).tolist()


def test_extract_on_given_spans_keeps_id_and_meta(saved, tmp_path):
    original = TOY[0].model_copy(update={"id": 5, "meta": {"a": None}, "relations": []})
    run("extract", saved, write(tmp_path / "in.jsonl", [original]), tmp_path / "out.jsonl")
    [found] = read(tmp_path / "out.jsonl")
    assert 0.5 < found["relations"][0].pop("score") <= 1
    assert found == json.loads(TOY[0].to_line()) | {"id": 5, "meta": {"a": None}}


def test_convert_there_and_back(tmp_path):
    source = write(tmp_path / "a.jsonl", TOY)
    assert "6 texts, 14 spans, 4 relations" in run("convert", source, tmp_path / "b.spacy")
    run("convert", tmp_path / "b.spacy", tmp_path / "c.jsonl")
    assert read(tmp_path / "c.jsonl") == read(source)


def test_bad_input_gets_one_message_and_leaves_no_output(saved, tmp_path):
    good, empty = write(tmp_path / "good.jsonl", TOY), write(tmp_path / "empty.jsonl", TOY[2:3])
    broken, raw, out = tmp_path / "broken.jsonl", tmp_path / "raw.txt", tmp_path / "out.jsonl"
    broken.write_text(good.read_text() * 9 + "{")
    raw.write_text("Ada joined Acme.")
    before = set(tmp_path.iterdir())
    for args, message in [
        (["convert", broken, out], "broken.jsonl:55: broken JSON"),
        (["convert", empty, out], "empty.jsonl: the corpus has no relations"),
        (["convert", good, empty], "--force"),
        (["convert", good, out, "--lang", "qq"], "blank:qq"),
        (["extract", saved, raw, out], "raw.txt:1: the text comes without"),
        (["extract", "no_such_pipeline", raw, out], "no_such_pipeline: can't load"),
        (["evaluate", "blank:en", good], "no relation extractor"),
        (["init-config", tmp_path / "a.cfg", "--preset", "best"], "'fast'"),
    ]:
        assert message in run(*args, code=1)
        assert set(tmp_path.iterdir()) == before


def test_spacy_train_shows_a_bad_line_without_a_traceback(tmp_path):
    (tmp_path / "a.jsonl").write_text("{")
    corpus = tmp_path / "a.jsonl"
    result = spacy_train(ROOT / "configs" / "fast.cfg", corpus, corpus, tmp_path / "out")
    assert result.returncode
    assert "broken JSON" in " ".join(result.stderr.replace("│", "").split())
    assert "Traceback" not in result.stderr
