"""A real small encoder, trained for a few steps."""

import copy
from functools import partial

import numpy as np
import pytest
import spacy
import srsly
import torch
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.util import fix_random_seed, load_model_from_config
from thinc.api import Adam

from spacy_relex import RelexError
from spacy_relex.candidates.builder import find_windows
from spacy_relex.candidates.rules import Rules
from spacy_relex.candidates.suggesters import suggest_nearby
from spacy_relex.doc.layout import Layout
from spacy_relex.models import transformer
from spacy_relex.models.shim import get_shim
from spacy_relex.models.transformer.marks import mark_spans
from spacy_relex.models.transformer.passages import Passages
from spacy_relex.presets import make_config
from tests.helpers import TOY, all_scores, assert_learned, examples, record, tiny_bert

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
    layout = Layout(docs, [[docs[0][:2], docs[0][1:2]], [docs[1][:]]])
    first, second = mark_spans(layout, np.ones(3, bool))
    assert [each.text for each in first.sents] == ["[ Ada [ Byron ] ] left.", "So did Bo."]
    assert (len(first), second.text) == (len(docs[0]), "[ Acme ]")
    assert len(blank.vocab.strings) == n_strings


@pytest.mark.parametrize(
    ("records", "objective", "is_marked"),
    [
        (TOY[:3], "Softmax", True),
        (TOY, "Sigmoid", False),
        ([TOY[2], record("[A|ORG] has [B|ORG]", ("a", 0, 1), ("b", 0, 1))], "Sigmoid", True),
    ],
)
def test_marks_and_objective_follow_from_the_corpus_and_are_saved(
    records, objective, is_marked, tmp_path, monkeypatch
):
    nlp = small(tiny_bert())
    nlp.initialize(lambda: examples(nlp, records), sgd=Adam())
    nlp.to_disk(tmp_path)
    loaded, read = spacy.load(tmp_path), []
    assert type(get_shim(loaded.get_pipe(NAME).model).predictor.objective).__name__ == objective
    attrs = encoder(loaded).attrs
    cut = attrs["get_spans"]
    monkeypatch.setitem(attrs, "get_spans", lambda docs: read.extend(docs) or cut(docs))
    scores(loaded, [records[1], record("[A|ORG], [B|ORG] and [C|ORG]")])
    assert ["[" in doc.text for doc in read] == [is_marked, False]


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


class Letters:
    """A tokenizer that makes a piece of each letter."""

    max_pieces = 200

    def count_pieces(self, words):
        return [len(word.strip()) for word in words]


@given(
    st.lists(st.sampled_from(["a", "an", ".", "甲乙", "\n", "B"]), min_size=1, max_size=300),
    st.integers(1, 4),
    st.integers(1, 20),
)
def test_each_candidate_lies_whole_in_a_passage_that_fits(blank, words, max_sentences, distance):
    doc = Doc(blank.vocab, words=words)
    rules = Rules(2, {}, max_sentences, distance, max_tokens=48)
    [passages] = Passages(Letters(), 20, max_sentences, distance, rules.max_tokens)([doc])
    assert all(len("".join(each.text.split())) <= Letters.max_pieces for each in passages)
    covered = {token.i for each in passages for token in each}
    assert covered >= {token.i for token in doc if not token.is_space}
    layout = Layout([doc], [[doc[i : i + 1] for i in range(len(doc))]])
    args = suggest_nearby(layout, rules)
    for start, end in {*map(tuple, find_windows(layout, args, rules.max_tokens).tolist())}:
        window = layout.span(start, end)
        assert any(each.start <= window.start and window.end <= each.end for each in passages)


@pytest.mark.parametrize("train_ner", [False, True])
def test_arguments_in_sentences_far_apart_are_read_in_one_pass(train_ner, tmp_path):
    nlp = small(train_ner=train_ner)
    far = record(
        "[Ada|PERSON] left. " + "Extraordinarily little happened. " * 20 + "[Acme|ORG] paid."
    )
    far.relations = TOY[0].relations
    nlp.initialize(lambda: examples(nlp, [far, TOY[2]]), sgd=Adam())
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    model = loaded.get_pipe("transformer").model if train_ner else encoder(loaded)
    [passages] = model.attrs["get_spans"]([loaded.make_doc("It rained. " * 30 + far.text)])
    assert any("Ada" in each.text and "Acme" in each.text for each in passages)


def test_text_with_more_pieces_than_bytes_is_not_truncated(blank):
    model = transformer.build_transformer(SMALL)
    model.initialize()
    # Each of these three bytes is normalised to letters that are pieces of their own.
    doc = blank("ﷺ각 " * 20 + "각각각각 " * 400)
    with pytest.warns(UserWarning, match="so many word pieces"):
        [passages] = model.attrs["get_spans"]([doc])
    assert max(len(model.tokenizer(each.text)["input_ids"]) for each in passages) <= 512
    assert passages[-1].end == len(doc)


def test_a_half_precision_checkpoint_loads_in_single_precision(nlp, tmp_path):
    copy.deepcopy(encoder(nlp).transformer).half().save_pretrained(tmp_path)
    encoder(nlp).tokenizer.save_pretrained(tmp_path)
    assert encoder(fit(small(str(tmp_path)), 0)).transformer.dtype == torch.float32


def test_a_shared_encoder_in_bfloat16_is_still_the_one_it_was_trained_with(tmp_path):
    fit(small(train_ner=True), 1).to_disk(tmp_path)
    loaded = spacy.load(tmp_path, config={"components.transformer.model.bfloat16": True})
    # An encoder with larger outputs has larger rounding errors.
    for nlp in (loaded, exact := spacy.load(tmp_path)):
        norm = nlp.get_pipe("transformer").model.transformer.encoder.layer[-1].output.LayerNorm
        norm.weight.data *= 30
    check = exact.get_pipe(NAME).encoder_check
    check.remember(exact.get_pipe(NAME), exact)
    loaded.get_pipe(NAME).encoder_check.expected = check.fingerprint(exact.get_pipe(NAME))
    with loaded.select_pipes(disable="ner"):
        docs = loaded.pipe(example.predicted for example in examples(loaded))
        assert len(all_scores(loaded, docs)) > 0


@pytest.mark.parametrize("train_ner", [False, True])
def test_an_empty_text_among_others_trains(train_ner):
    nlp = fit(small(train_ner=train_ner), 0)
    data = examples(nlp, [record(""), TOY[0], record(" \n"), record("")])
    assert nlp.update(data)[NAME] > 0


@pytest.mark.parametrize(
    "change",
    [
        lambda saved, outside: saved["tokenizer"].update({str(outside): b"x"}),
        lambda saved, outside: saved["tokenizer"].update({f"../{outside.name}": b"x"}),
        lambda saved, outside: saved["tokenizer"]["kwargs"].update(trust_remote_code=True),
        lambda saved, outside: saved["tokenizer"].update({"own.py": b"pass"}),
        lambda saved, outside: saved["config"].update(attn_implementation="some/kernel"),
    ],
)
def test_bytes_that_reach_outside_the_pipeline_are_refused(nlp, tmp_path, monkeypatch, change):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    saved = srsly.msgpack_loads(encoder(nlp).layers[0].shims[0].to_bytes())
    change(saved, tmp_path / "outside")
    with pytest.raises(RelexError, match="so it is refused"):
        encoder(small()).layers[0].shims[0].from_bytes(srsly.msgpack_dumps(saved))
    assert list(tmp_path.iterdir()) == []


def test_bytes_of_an_untrained_encoder_bring_no_settings():
    shim = encoder(nlp := small()).layers[0].shims[0]
    saved = srsly.msgpack_loads(shim.to_bytes())
    saved["_init_tokenizer_config"]["trust_remote_code"] = True
    shim.from_bytes(srsly.msgpack_dumps(saved))
    assert encoder(nlp)._init_tokenizer_config["trust_remote_code"] is False


def test_without_the_extra_a_config_says_what_to_install(monkeypatch):
    monkeypatch.setattr(transformer, "find_spec", lambda name: None)
    with pytest.raises(RelexError, match="pip install 'spacy-transformers"):
        small()


def test_a_users_suggester_gets_the_widest_windows_in_one_pass():
    nlp = fit(small(), 0)
    pipe, text = (
        nlp.get_pipe(NAME),
        "Ada left. " + "Extraordinarily little happened. " * 20 + "Acme",
    )

    def is_in_one_pass():
        [passages] = encoder(nlp).attrs["get_spans"]([nlp.make_doc(text)])
        return any("Ada" in each.text and "Acme" in each.text for each in passages)

    assert not is_in_one_pass()
    pipe.suggester = lambda layout, rules: []
    pipe.set_schema(pipe.schema)
    assert is_in_one_pass()


@pytest.mark.parametrize("train_ner", [False, True])
@pytest.mark.slow
def test_two_processes_after_the_parent_has_used_its_threads(train_ner, request, forking):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)
    nlp = fit(small(train_ner=train_ner), 0)
    nlp.select_pipes(disable=["ner"] if train_ner else [])
    nlp.get_pipe(NAME).threshold = 0

    def count(n_process):
        docs = (example.predicted for example in examples(nlp, TOY * 4))
        return [len(doc._.relations) for doc in nlp.pipe(docs, n_process=n_process, batch_size=12)]

    assert count(1) == count(2) == [1, 1, 1, 3, 1, 1] * 4


def test_a_doc_may_be_twice_in_a_batch(nlp):
    docs = [example.predicted for example in examples(nlp)]
    assert all_scores(nlp, docs * 2) == all_scores(nlp, docs) * 2
