"""`spacy-relex optimize`, on each kind of transformer."""

import numpy as np
import pytest
import spacy
import torch
from spacy.util import load_model_from_config
from thinc.api import Adam
from transformers import (
    AutoModel,
    AutoTokenizer,
    DebertaV2Config,
    DebertaV2ForSequenceClassification,
)

from spacy_relex.models.bert.pretrained import as_bert
from spacy_relex.nn.int8 import has_int8
from spacy_relex.presets import make_config
from tests.helpers import TOY, examples, linked, run, tiny_bert, train, write

pytestmark = pytest.mark.skipif(not has_int8(torch.device("cpu")), reason="this is no x86 CPU")
FACTS = [
    linked("[Cy|PERSON=y] joined [Acme|ORG=a], said [Di|PERSON=d].", ("works_for", "y", "a")),
    linked("[Initech|ORG=i] hired [Bob|PERSON=b].", ("works_for", "b", "i")),
]


@pytest.fixture(scope="module")
def deberta(tmp_path_factory):
    """An untrained entailment model, of a kind that our own BERT can't stand in for."""
    folder, tokenizer = (
        tmp_path_factory.mktemp("deberta"),
        AutoTokenizer.from_pretrained(tiny_bert()),
    )
    sizes = {"hidden_size": 32, "pooler_hidden_size": 32, "intermediate_size": 48}
    config = DebertaV2Config(
        vocab_size=len(tokenizer),
        num_hidden_layers=2,
        num_attention_heads=2,
        relative_attention=True,
        pos_att_type=["p2c", "c2p"],
        id2label={0: "neutral", 1: "entailment"},
        initializer_range=0.2,
        **sizes,
    )
    torch.manual_seed(0)
    DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def make(kind, deberta):
    if kind in ("Compact", "Document", "Entailment"):
        name = deberta if kind == "Entailment" else tiny_bert()
        model = {"@architectures": f"spacy-relex.{kind}.v1", "name": name}
        return train(FACTS if kind == "Document" else TOY, steps=0, model=model)
    config = make_config("transformer", train_ner=kind == "shared")
    config["paths"]["transformer"] = deberta if kind == "deberta" else tiny_bert()
    nlp = load_model_from_config(config, auto_fill=True)
    nlp.update(examples(nlp), sgd=nlp.initialize(lambda: examples(nlp), sgd=Adam(0.001)))
    return nlp


def scores(nlp, batch_size=99, n_process=1):
    nlp.get_pipe("relation_extractor").threshold = 0.0
    docs = [each.predicted for each in examples(nlp)]
    docs = nlp.pipe(docs, batch_size=batch_size, n_process=n_process, disable=["ner"])
    return np.array([relation.score for doc in docs for relation in doc._.relations])


@pytest.mark.parametrize("kind", ["bert", "deberta", "shared", "Compact", "Document", "Entailment"])
def test_the_copy_scores_nearly_alike_in_any_batch_or_process(kind, deberta, tmp_path, forking):
    (nlp := make(kind, deberta)).to_disk(tmp_path / "exact")
    run("optimize", tmp_path / "exact", tmp_path / "rounded")
    rounded = scores(optimized := spacy.load(tmp_path / "rounded"))
    assert 0 < abs(rounded - scores(nlp)).max() < 0.05
    assert scores(optimized, batch_size=1) == pytest.approx(rounded, abs=1e-6)
    if kind != "shared":  # spacy-transformers can't send its output between processes.
        assert scores(optimized, batch_size=2, n_process=2) == pytest.approx(rounded, abs=1e-6)


def test_a_copy_follows_further_training():
    model = {"@architectures": "spacy-relex.Compact.v1", "name": tiny_bert(), "int8": True}
    nlp = train(steps=1, model=model)
    before = scores(nlp)
    nlp.update(examples(nlp), sgd=Adam(0.01))
    assert abs(scores(nlp) - before).max() > 0.01


def test_it_reports_speed_and_f1_and_refuses_what_it_cant_help(saved, tmp_path):
    make("Compact", None).to_disk(source := tmp_path / "exact")
    printed = run("optimize", source, tmp_path / "a", "--dev", write(tmp_path / "dev.jsonl", TOY))
    assert "words per second" in printed and "F1     +0.0" in printed
    assert "exists" in run("optimize", source, tmp_path / "a", code=1)
    assert "Choose another name" in run("optimize", source, source, "--force", code=1)
    assert "none of spacy-relex's transformers" in run("optimize", saved, tmp_path / "b", code=1)
    assert not (tmp_path / "b").exists()


@torch.no_grad()
def test_our_bert_computes_what_hugging_faces_does():
    model, ids = AutoModel.from_pretrained(tiny_bert()).eval(), torch.arange(2, 14)
    found = as_bert(model).eval()(ids, 0.0, torch.tensor([[0, 5], [5, 12]]))
    expected = torch.cat([model(part[None])[0][0] for part in ids.split([5, 7])])
    torch.testing.assert_close(found, expected)
