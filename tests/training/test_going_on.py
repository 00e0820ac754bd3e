"""Training a trained pipeline further, with new labels and entity types."""

import shutil

import pytest
import spacy
from spacy.training import Example
from thinc.api import Adam

from spacy_relex.corpus.docs import record_to_doc
from spacy_relex.corpus.files import read_records
from spacy_relex.evaluation import evaluate
from spacy_relex.presets import make_config
from spacy_relex.training.loop import run_config
from tests.helpers import SAMPLE, TOY, all_scores, given, read, record, run, triples, write

RECORDS = list(read_records(SAMPLE / "train.jsonl"))
FIRMS = ["Harl Tools", "Vess Steel", "Teal Looms", "Arlo Bakery", "Quill Paper"]
NEW = [
    record(f"[{one}|ORG] {verb} [{other}|{kind}].", *[("sued", 0, 1)][: verb == "sued"])
    for one in FIRMS
    for other, kind in [("Norvik", "ORG"), ("the Lower Court", "COURT"), ("Pemble", "ORG")]
    for verb in ("sued", "praised")
]
SUED = "[Dunmore Ink|ORG] sued [Norvik|ORG]."


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    run(
        "train",
        write(folder / "a.jsonl", RECORDS[:250]),
        folder / "m",
        "--preset",
        "fast",
        "--given-spans",
        "--max-steps",
        120,
    )
    return folder / "m"


def old_f1(path):
    scores = evaluate(spacy.load(path), SAMPLE / "test.jsonl")["rel_per_type"]
    own = [row["f"] for label, row in scores.items() if label != "sued"]
    return sum(own) / len(own)


def test_with_the_earlier_texts_all_weights_learn_and_dev_stays_dev(first, tmp_path):
    output = run(
        "train",
        write(tmp_path / "new.jsonl", NEW),
        tmp_path / "m",
        "--from",
        first,
        "--max-steps",
        80,
    )
    nlp = spacy.load(tmp_path / "m")
    assert triples(nlp(given(nlp, SUED))) == [("sued", "Dunmore Ink", "Norvik")]
    assert old_f1(tmp_path / "m") >= old_f1(first) - 0.02
    assert "CNN, since it goes on from" in output and "own weights" not in output
    before, after = (
        {each["text"] for each in read(folder / "m.training" / "dev.jsonl")}
        for folder in (first.parent, tmp_path)
    )
    assert before < after and after - before <= {each.text for each in NEW}


def test_without_them_the_old_labels_keep_their_scores(first, tmp_path):
    shutil.copytree(first, alone := tmp_path / "alone")
    assert "own weights" in run(
        "train",
        write(tmp_path / "new.jsonl", NEW),
        tmp_path / "m",
        "--from",
        alone,
        "--max-steps",
        200,
    )
    old, new = spacy.load(alone), spacy.load(tmp_path / "m")
    assert ("sued", "Dunmore Ink", "Norvik") in triples(new(given(new, SUED)))
    markup = "[Ada Byron|PERSON] joined [Acme|ORG] in May."
    assert all_scores(new, [given(new, markup)]) == pytest.approx(
        all_scores(old, [given(old, markup)]), abs=0.01
    )


def test_a_sourced_component_gains_a_label_without_a_callback(first, tmp_path):
    config = make_config("fast")
    config["components"]["relation_extractor"] = {"source": str(first)}
    config["paths"].update(dict.fromkeys(["train", "dev"], str(write(tmp_path / "new.jsonl", NEW))))
    config["training"]["max_steps"] = 40
    run_config(config, tmp_path / "m", title="", tolerance=None)
    nlp = spacy.load(tmp_path / "m")
    assert (
        triples(nlp(given(nlp, SUED.replace("Norvik|ORG", "the Lower Court|COURT"))))[0][0]
        == "sued"
    )


@pytest.mark.parametrize("factory", ["entity_tagger", "span_tagger"])
def test_a_recogniser_gains_a_type_in_the_midst_of_training(factory, tmp_path):
    nlp, optimizer = spacy.blank("en"), Adam(0.01)
    nlp.add_pipe(factory)
    data = [Example(nlp.make_doc(each.text), record_to_doc(each, nlp)) for each in [*TOY, NEW[2]]]
    nlp.initialize(lambda: data[:-1])
    for step in range(30):
        nlp.update(data if step > 5 else data[:-1], sgd=optimizer)
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)(NEW[2].text)
    assert [span.label_ for span in doc.spans.get("sc", doc.ents)] == ["ORG", "COURT"]


def test_what_cant_go_on_is_refused(first, tmp_path):
    corpus = write(tmp_path / "new.jsonl", NEW)
    for args, message in [
        ([tmp_path / "m", "--from", "blank:en"], "no relation_extractor to train further"),
        ([tmp_path / "m", "--from", first, "--preset", "cnn"], "It goes without"),
        ([first, "--from", first, "--force"], "another name"),
    ]:
        assert message in run("train", corpus, *args, code=1)


@pytest.mark.slow
def test_a_recogniser_that_sat_out_one_round_learns_in_the_next(tmp_path):
    corpus, quick = write(tmp_path / "a.jsonl", RECORDS[:60]), ("--max-steps", 4)
    firms = write(tmp_path / "b.jsonl", [each for each in NEW if "Court" not in each.text] * 2)
    run("train", corpus, tmp_path / "a", "--preset", "fast", *quick)
    shutil.rmtree(tmp_path / "a.training")
    frozen = []
    for start, name, exports in [("a", "b", [firms]), ("b", "c", [corpus])]:
        run("train", *exports, tmp_path / name, "--from", tmp_path / start, *quick)
        frozen.append(spacy.load(tmp_path / name).config["training"]["frozen_components"])
    assert frozen == [["ner"], []]
