import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
import torch

from spacy_relex import RelexError
from spacy_relex.corpus.split import DEV, TRAIN, DevSplit
from spacy_relex.models.entailment.queries import Query
from spacy_relex.pipeline import zero_shot as component
from tests.helpers import ROOT, given, needs_sm, read, record, run, tiny_bert, triples, write

NAME = "zero_shot_relation_extractor"
SMALL = "cross-encoder/nli-MiniLM2-L6-H768"
WORKS = {
    "works_for": {"templates": ["{head} works for {tail}."], "head": ["PERSON"], "tail": ["ORG"]}
}


def describe(relations=WORKS, answer=None, nlp=None, **config):
    """`answer` stands in for the model: it maps a hypothesis to its probability."""
    nlp = nlp or spacy.blank("en")
    pipe = nlp.add_pipe(NAME, config={"relations": relations, "model": SMALL, **config})
    if answer:
        pipe.entailment = lambda questions: np.array(
            [answer(each.hypothesis()) for each in questions]
        )
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return describe()


@needs_sm
def test_the_readmes_snippet(capsys):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    exec(next(block for block in blocks if "describe=" in block), {})
    assert re.findall(r"\w+\('.*?', '.*?'", capsys.readouterr().out) == ["sued('Nokia', 'Apple'"]


def test_it_saves_its_model_with_the_pipeline(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    for each in (nlp, loaded):
        doc = each(
            given(each, "[Ada|PERSON] is an engineer at [Acme|ORG] </s>, not at [Hooli|ORG].")
        )
        assert triples(doc) == [("works_for", "Ada", "Acme")]
    assert loaded.get_pipe(NAME).entailment.model.name_or_path.startswith(str(tmp_path))


def test_only_the_stronger_direction_holds_unless_the_label_is_symmetric():
    answers = {"a owns b": 0.8, "b owns a": 0.9, "a met b": 0.1, "b met a": 0.7}
    relations = {"owns": {"templates": "{head} owns {tail}"}}
    relations["met"] = {"templates": "{head} met {tail}", "symmetric": True}
    nlp = describe(relations, answers.get)
    assert set(triples(nlp(given(nlp, "[a|X] [b|Y]")))) == {("owns", "b", "a"), ("met", "a", "b")}


def test_braces_stay_text_and_one_role_may_take_any_type():
    relations = {"r": {"templates": ["{head} {0} {tail}"], "head": ["X"]}}
    nlp = describe(relations, {"{tail} {0} {x}": 1.0}.__getitem__)
    assert triples(nlp(given(nlp, "[{tail}|X] , [{x}|Y]"))) == [("r", "{tail}", "{x}")]


def test_a_long_window_is_narrowed_around_whole_arguments(nlp):
    noise = "zqxjkvwzqxjkvwzq " * 60
    doc = given(nlp, f"{noise}[Ada Byron|PERSON] works for {noise}[Acme Corp|ORG] {noise}")
    found = list(Query(doc[:], *doc.ents, "").premises())
    assert all("Ada Byron" in each and "Acme Corp" in each for each in found)
    assert found[-1] == "Ada Byron ... Acme Corp"
    assert len(nlp.get_pipe(NAME).score_candidates([doc])[0]) == 1


def test_broken_set_ups_are_named():
    with pytest.raises(RelexError, match=r"r: templates: '\{head\} works' needs both"):
        describe({"r": {"templates": ["{head} works"]}})
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PERSON", "pattern": "Ada"}])
    with pytest.raises(RelexError, match="'ORG', which this pipeline never produces"):
        describe(nlp=nlp)("Ada")
    nlp = describe(model="sentence-transformers/all-MiniLM-L6-v2")
    with pytest.raises(RelexError, match="no entailment model"):
        nlp(given(nlp, "[Ada|PERSON] joined [Acme|ORG]"))


def test_a_small_dev_set_gets_every_label_and_no_text_twice():
    sides = DevSplit(0.1)
    dealt = [
        sides.assign(text, {text: label}) for text, label in zip("abcbde", "rrrrss", strict=True)
    ]
    assert dealt == [TRAIN, DEV, TRAIN, DEV, TRAIN, DEV]


def test_label_teaches_what_is_sure_and_says_who_labelled_it(tmp_path):
    texts = write(
        tmp_path / "a.jsonl", [record("[Ada|PERSON] works for [Acme|ORG], not [Hooli|ORG].")]
    )
    options = "--describe", tmp_path / "r.yml", "--model", SMALL
    (tmp_path / "r.yml").write_text("r:\n  templates:\n    - {head} works for {tail}.")
    assert "r.yml:3: broken YAML" in run(
        "label", "blank:en", texts, tmp_path / "b.jsonl", *options, code=1
    )
    (tmp_path / "r.yml").write_text(str(WORKS))
    run("label", "blank:en", texts, tmp_path / "b.jsonl", *options)
    [found] = read(tmp_path / "b.jsonl")
    assert ([each["args"] for each in found["relations"]], found["unrelated"]) == (
        [[0, 1]],
        [[0, 2]],
    )
    assert (found["complete"], found["meta"]) == (False, {"model_labelled": SMALL})


def test_any_label_or_template_survives_saving_twice(nlp, tmp_path):
    relations = {"per:paid.$": {"templates": ["{head} paid ${tail}, or US$ 5."]}}
    saved = describe(relations)
    saved.get_pipe(NAME).entailment = nlp.get_pipe(NAME).entailment
    saved.get_pipe(NAME).threshold = {"per:paid.$": 0.25}
    for folder in ("first", "second"):
        saved.to_disk(tmp_path / folder)
        pipe = (saved := spacy.load(tmp_path / folder)).get_pipe(NAME)
        assert pipe.descriptions["per:paid.$"].templates == relations["per:paid.$"]["templates"]
        assert pipe.threshold == {"per:paid.$": 0.25}


def test_a_saved_pipeline_names_no_other_model_than_its_own(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    config = (tmp_path / "config.cfg").read_text()
    (tmp_path / "config.cfg").write_text(config.replace(SMALL, "stranger/model"))
    with pytest.raises(RelexError, match="its config names stranger/model"):
        spacy.load(tmp_path)
    chosen = spacy.load(tmp_path, config={f"components.{NAME}.model": "mine"})
    assert chosen.get_pipe(NAME).model_name == "mine"
    (tmp_path / "config.cfg").write_text(config)
    (tmp_path / NAME / "model" / "adapter_config.json").write_text("{}")
    with pytest.raises(RelexError, match=r"adapter_config\.json"):
        spacy.load(tmp_path)
    shutil.rmtree(tmp_path / NAME / "model")
    with pytest.raises(RelexError, match="the saved model is missing"):
        spacy.load(tmp_path)


@pytest.mark.slow
def test_its_bytes_hold_the_model(nlp):
    copy = type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert copy.get_pipe(NAME).entailment.model.name_or_path != SMALL
    doc = copy(given(copy, "[Ada|PERSON]  is an\nengineer\xa0at [Acme\nCorp|ORG]."))
    [plain] = nlp(given(nlp, "[Ada|PERSON] is an engineer at [Acme Corp|ORG]."))._.relations
    assert [relation.score for relation in doc._.relations] == [plain.score]


def test_the_device_is_kept_for_a_model_that_loads_in_another_thread(monkeypatch):
    monkeypatch.setattr(component, "get_torch_default_device", lambda: torch.device("meta"))
    pipe = describe().get_pipe(NAME)
    monkeypatch.undo()
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(lambda: pipe.entailment.model.device.type).result() == "meta"


def test_the_large_model_scores_all_but_what_the_screen_finds_plainly_false():
    rough, asked = {"a owns b": 0.05, "a met b": 0.99}, []

    def large(hypothesis):
        asked.append(hypothesis)
        return 0.95 if "owns" in hypothesis else 0.01

    nlp = describe(
        {verb: {"templates": f"{{head}} {verb} {{tail}}"} for verb in ("owns", "met")}, large
    )
    pipe = nlp.get_pipe(NAME)
    assert pipe.screen is None  # Only the default model has one by default.
    pipe.screen = lambda queries: np.array([rough.get(each.hypothesis(), 0.02) for each in queries])
    [relation] = nlp(given(nlp, "[a|X] [b|Y]"))._.relations
    assert repr(relation) == "owns('a', 'b', score=0.95)"
    assert sorted(asked) == ["a met b", "a owns b"]


def test_the_screen_is_saved_and_a_pipeline_without_one_needs_no_download(tmp_path):
    from transformers import AutoTokenizer, BertForSequenceClassification

    tiny, labels = str(tmp_path / "tiny"), {0: "neutral", 1: "entailment"}
    model = BertForSequenceClassification.from_pretrained(tiny_bert(), id2label=labels)
    model.save_pretrained(tiny)
    AutoTokenizer.from_pretrained(tiny_bert()).save_pretrained(tiny)
    (nlp := describe(model=tiny, screen=tiny)).to_disk(tmp_path / "both")
    data = nlp.to_bytes()
    describe(model=tiny).to_disk(tmp_path / "one")
    shutil.rmtree(tiny)
    assert spacy.load(tmp_path / "both").get_pipe(NAME).screen.column == 1
    assert describe(model=tiny, screen=tiny).from_bytes(data).get_pipe(NAME).screen.column == 1
    assert (
        describe(model=tiny, screen="a/b").from_disk(tmp_path / "one").get_pipe(NAME).screen is None
    )
