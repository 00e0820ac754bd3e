"""A real small encoder, trained for a few steps."""

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.util import fix_random_seed, load_model_from_config
from thinc.api import Adam

from spacy_relex import RelexError, transformer
from spacy_relex.layout import Layout
from spacy_relex.presets import make_config
from spacy_relex.transformer.marks import mark_spans
from spacy_relex.transformer.passages import Passages
from tests.helpers import TOY, all_scores, assert_learned, examples, record

NAME = "relation_extractor"
SMALL = "sentence-transformers/all-MiniLM-L6-v2"


def small(name=SMALL, marks=False, **options):
    config = make_config("transformer", **options)
    config["paths"]["transformer"] = name
    if marks:
        config["components"][NAME]["model"]["tok2vec"]["mark_spans"] = True
    return load_model_from_config(config, auto_fill=True)


def fit(nlp, steps):
    fix_random_seed(0)
    data = examples(nlp)
    optimizer = nlp.initialize(lambda: data, sgd=Adam(0.002, use_averages=False))
    for _ in range(steps):
        nlp.update(data, sgd=optimizer)
    return nlp


def encoder(nlp):
    [model] = (each for each in nlp.get_pipe(NAME).model.walk() if each.name == "transformer")
    return model


def scores(nlp, records=TOY):
    return all_scores(nlp, [example.predicted for example in examples(nlp, records)])


@pytest.fixture(scope="module")
def nlp():
    return fit(small(marks=True), 20)


def test_it_learns_and_reloads_and_bfloat16_is_a_setting(nlp, tmp_path):
    assert_learned(nlp)
    nlp.to_disk(tmp_path)
    assert scores(loaded := spacy.load(tmp_path)) == scores(nlp)
    assert "[SEP]" not in encoder(loaded).tokenizer.tokenize("a [SEP] in a text stays text")
    setting = f"components.{NAME}.model.tok2vec.transformer.bfloat16"
    rounded = scores(spacy.load(tmp_path, config={setting: True}))
    assert scores(nlp) != rounded == pytest.approx(scores(nlp), abs=0.05)


def test_a_long_document_is_read_to_its_end_whatever_its_batch(nlp):
    long = record("Nothing at all happened. " * 300 + "\n\n" + "[Initech|ORG] hired [Bob|PERSON].")
    alone = scores(nlp, [long])
    assert scores(nlp, [*TOY, long])[-1:] == pytest.approx(alone, abs=1e-5)
    assert alone != scores(
        nlp, [record("Nothing at all happened. " * 300 + "\n\n[Initech|ORG] sued [Bob|PERSON].")]
    )


def test_brackets_mark_the_spans_and_move_no_token_or_sentence(blank):
    docs = [blank("Ada Byron left. So did Bo."), blank("Acme")]
    n_strings = len(blank.vocab.strings)
    first, second = mark_spans(Layout(docs, [[docs[0][:2], docs[0][1:2]], [docs[1][:]]]))
    assert [each.text for each in first.sents] == ["[ Ada [ Byron ] ] left.", "So did Bo."]
    assert (len(first), second.text) == (len(docs[0]), "[ Acme ]")
    assert len(blank.vocab.strings) == n_strings


def test_an_encoder_that_is_not_there_is_named(tmp_path):
    with pytest.raises(RelexError, match=r"Can't load the transformer .*nowhere"):
        fit(small(str(tmp_path / "nowhere")), 0)


def test_the_encoder_learns_more_slowly_than_the_head():
    nlp = fit(small(), 0)
    layers = [layer.output.dense.bias for layer in encoder(nlp).transformer.encoder.layer[-2:]]
    before = [bias.detach().clone() for bias in layers]
    nlp.update(examples(nlp), sgd=Adam(0.01, L2=0.0))
    steps = [(bias - old).abs().max().item() for bias, old in zip(layers, before, strict=True)]
    assert steps == pytest.approx([0.0009, 0.001], rel=0.01)


def test_a_recogniser_does_not_drown_the_extractor_in_a_shared_encoder():
    nlp = fit(small(train_ner=True), 2)
    sizes = []
    for name in ("ner", NAME):
        sent = []
        data, [listener] = examples(nlp), nlp.get_pipe("transformer").listener_map[name]
        nlp.get_pipe("transformer").update(data)
        listener.receive(listener._batch_id, listener._outputs, sent.extend)
        nlp.get_pipe(name).update(data)
        sizes.append(sum((each.tensors[0] ** 2).sum() for each in sent) ** 0.5)
    assert 0 < sizes[0] < 3 * sizes[1]


def test_a_recogniser_and_any_network_share_the_encoder(tmp_path):
    nlp = small(train_ner=True)
    listener = nlp.config["components"][NAME]["model"]["tok2vec"]
    model = {"@architectures": "spacy-relex.PCNN.v1", "tok2vec": listener}
    nlp.add_pipe(NAME, "pcnn", config={"model": model})
    assert fit(nlp, 2).get_pipe("transformer").listening_components == ["ner", NAME, "pcnn"]
    docs = [example.predicted for example in examples(nlp)]
    expected = all_scores(nlp, nlp.get_pipe("transformer").pipe(docs))
    nlp.replace_listeners("transformer", NAME, ["model.tok2vec"])
    other = spacy.blank("en")
    other.add_pipe(NAME, source=nlp)
    other.to_disk(tmp_path)
    assert scores(spacy.load(tmp_path)) == pytest.approx(expected, abs=1e-5)


@given(st.lists(st.sampled_from(["a", "word", ".", "甲乙", "x" * 50]), max_size=60))
def test_passages_cover_every_token_within_the_limit(blank, words):
    [passages] = Passages(40)([Doc(blank.vocab, words=words)])
    assert {token.i for passage in passages for token in passage} == set(range(len(words)))
    assert all(len(each) == 1 or len(each.text.encode()) <= 40 for each in passages)


def test_without_the_extra_a_config_says_what_to_install(monkeypatch):
    monkeypatch.setattr(transformer, "find_spec", lambda name: None)
    with pytest.raises(RelexError, match=r"spacy-relex\[transformers\]"):
        small()
