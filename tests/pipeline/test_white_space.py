"""Other white space between the same words changes no result, and offsets stay the user's."""

import re

import pytest
import spacy
from hypothesis import given as for_all
from hypothesis import settings
from hypothesis import strategies as st
from spacy.tokens import Doc, Token
from spacy.training.initialize import init_nlp

from spacy_relex.corpus.reader import create_corpus
from spacy_relex.corpus.record import Record
from spacy_relex.extraction import extract
from spacy_relex.pipeline.white_space import hide_white_space, restore_white_space
from spacy_relex.presets import PRESETS, make_config
from tests.helpers import TOY, all_scores, given, needs_sm, record, tiny_bert, train, write

NAME = "relation_extractor"
SMALL = "sentence-transformers/all-MiniLM-L6-v2"
MARKUP = (
    '[Ada Byron|PERSON], who joined [Acme|ORG] in May, left. "[Initech|ORG] hired [Bob|PERSON]," '
    "said the [Globex Corp|ORG] chief"
)
GAPS = st.sampled_from([" ", "  ", "\xa0", "\n", " \n", "\r\n", "\t", "\u2009", " \xa0 "])


@st.composite
def respaced(draw, text=MARKUP):
    edges = st.one_of(st.just(""), GAPS)
    return draw(edges) + re.sub(" ", lambda _: draw(GAPS), text) + draw(edges)


def plain(markup):
    return record(markup).text


def single_spaced(spans):
    return [" ".join(span.text.split()) for span in spans]


def readings(nlp, doc):
    """Every candidate's scores, after the whole pipeline has run."""
    [candidates] = nlp.get_pipe(NAME).score_candidates([nlp(doc)])
    relations = [relation for each in candidates for relation in each.relations]
    return [(rel.label, single_spaced(rel.args)) for rel in relations], [r.score for r in relations]


def start(config, folder):
    corpus = write(folder / "a.jsonl", TOY)
    config["paths"].update(train=str(corpus), dev=str(corpus), transformer=SMALL)
    nlp = init_nlp(config)
    frozen = config["training"]["frozen_components"]
    parser = "en_core_web_sm" if "parse_with" in config["corpora"]["train"] else None
    data = list(create_corpus(corpus, annotate=frozen, parse_with=parser)(nlp))
    for _ in range(3):
        nlp.update(data, exclude=frozen)
    return nlp


# The two halves of joint_transformer are "transformer" and "tokens".
SET_UPS = [*(name for name in PRESETS if name != "joint_transformer"), "marks", "shared", "tokens"]


@pytest.fixture(scope="module", params=SET_UPS)
def on_given_spans(request, tmp_path_factory):
    if not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("en_core_web_sm isn't installed")
    preset = {"marks": "transformer", "shared": "transformer", "tokens": "joint_crf"}
    config = make_config(
        preset.get(request.param, request.param), train_ner=request.param == "shared"
    )
    own = config["components"][NAME]
    if "base" in config["paths"]:
        config["paths"]["base"] = "en_core_web_sm"
        own["model"]["tok2vec"]["include_static_vectors"] = False
        config["initialize"]["vectors"] = None
    if request.param in ("compact", "document"):
        own["model"]["name"] = tiny_bert()
    if request.param == "marks":
        own["model"]["tok2vec"]["mark_spans"] = True
    if request.param == "tokens":
        own["candidates"]["spans"] = "tokens"
    return start(config, tmp_path_factory.mktemp("corpus"))


@settings(max_examples=15)
@for_all(respaced())
def test_every_preset_gives_the_same_scores(on_given_spans, markup):
    nlp = on_given_spans
    expected, expected_scores = readings(nlp, given(nlp, MARKUP))
    found, scores = readings(nlp, given(nlp, markup))
    assert found == expected != []
    assert scores == pytest.approx(expected_scores, abs=1e-5)


def test_a_batch_may_mix_texts_with_and_without_extra_white_space(on_given_spans):
    nlp = on_given_spans
    docs = list(nlp.pipe(given(nlp, MARKUP.replace(" ", gap)) for gap in (" ", "  ")))
    assert all_scores(nlp, docs) == pytest.approx(2 * all_scores(nlp, docs[:1]), abs=1e-5)


@pytest.fixture(scope="module")
def with_context():
    encoder = {"@architectures": "spacy.HashEmbedCNN.v2", "width": 32, "depth": 1}
    encoder |= {"embed_size": 300, "window_size": 1, "maxout_pieces": 2, "subword_features": True}
    return train(steps=2, model={"tok2vec": encoder | {"pretrained_vectors": None}})


@for_all(respaced())
def test_an_encoder_of_spacys_inside_the_model_sees_no_white_space(with_context, markup):
    expected = readings(with_context, given(with_context, MARKUP))[1]
    assert readings(with_context, given(with_context, markup))[1] == pytest.approx(
        expected, abs=1e-5
    )


def test_white_space_is_no_distance_in_training():
    spaced = [record("[Al|P]" + "  and" * 20 + " [Bo|P] [Cy|P]", ("r", 0, 1))]
    nlp = train(spaced, 1)
    assert nlp.get_pipe(NAME).schema.rules.max_distance == 20


@pytest.fixture(scope="module")
def on_a_base(tmp_path_factory):
    return start(make_config(base="en_core_web_sm"), tmp_path_factory.mktemp("corpus"))


def describe(doc):
    attrs = ("text", "tag_", "pos_", "lemma_", "dep_", "ent_type_")
    words = [token for token in doc if not token.is_space]
    tokens = [(*(getattr(token, attr) for attr in attrs), token.head.text) for token in words]
    relations = [(rel.label, single_spaced(rel.args)) for rel in doc._.relations]
    return tokens, single_spaced(doc.ents), single_spaced(doc.sents), relations


@needs_sm
@for_all(respaced(plain(MARKUP)))
def test_from_raw_text_the_users_doc_gets_what_a_clean_one_would(on_a_base, text):
    doc = on_a_base.make_doc(text)
    assert on_a_base(doc) is doc
    assert (doc.text, describe(doc)) == (text, describe(on_a_base(plain(MARKUP))))
    assert doc.tensor.shape == (len(doc), 96)
    assert describe(Doc(doc.vocab).from_bytes(doc.to_bytes())) == describe(doc)


@needs_sm
def test_two_processes_and_contexts_pass_through(on_a_base, forking):
    texts = [("Bill  Gates joined\nMicrosoft. ", 1), (" \n", 2), ("", 3)]
    found = on_a_base.pipe(texts, as_tuples=True, n_process=2)
    assert [(doc.text, context) for doc, context in found] == texts


@needs_sm
@pytest.mark.parametrize("merges", [False, True])
def test_commands_hide_white_space_from_any_pipeline(trained, merges):
    nlp = spacy.load("en_core_web_sm")
    if merges:
        nlp.add_pipe("merge_entities")
    nlp.add_pipe(NAME, source=trained)
    text = "\tBill\xa0 Gates  joined \n Microsoft  in  May. "
    [found] = extract(nlp, [Record(text=text)])
    [relation] = found.relations
    names = [text[found.spans[arg].start : found.spans[arg].end] for arg in relation.args]
    assert (found.text, names) == (text, ["Bill\xa0 Gates", "Microsoft"])


def test_span_groups_and_extensions_come_back_to_their_words(blank):
    Token.set_extension("note", default=None, force=True)
    doc = blank("a  b\n\nC d")
    words = hide_white_space(doc)
    assert [token.is_sent_start for token in words] == [True, None, True, None]
    words.spans["sc"], words.cats, words[2]._.note = [words[1:3]], {"x": 1.0}, "noted"
    assert restore_white_space(words) is doc
    assert (doc.spans["sc"][0].text, doc.cats, doc[4]._.note) == ("b\n\nC", {"x": 1.0}, "noted")
