"""A model that types its spans, in each of its three setups."""

import numpy as np
import pytest
import spacy

from spacy_relex import RelexError
from spacy_relex.candidates.batch import ScoredCandidates
from spacy_relex.evaluation import evaluate
from spacy_relex.extraction import extract
from tests.helpers import TOY, all_scores, examples, given, record, train, triples, write

NAME = "relation_extractor"
MODEL = {
    "@architectures": "spacy-relex.JointCRF.v1",
    "tok2vec": {
        "@architectures": "spacy-relex.Embed.v1",
        "attrs": ["NORM"],
        "rows": [500],
        "widths": [32],
    },
    "argument_filters": 16,
    "context_filters": 16,
    "hidden_width": 32,
    "lstm_width": 16,
}
RECORDS = [*TOY, record("[Oslo|GPE] sleeps."), record("Ask [Ed Poe|PERSON] [Flo|PERSON] now.")]


def entities(doc):
    return [(ent.text, ent.label_) for ent in doc.ents]


def labelled(nlp, markup):
    """Unlike `given`, this leaves the spans their types."""
    return given(spacy.blank("en", vocab=nlp.vocab), markup)


@pytest.fixture(scope="module")
def pipelines():
    rules = ({"spans": setup, "negative_rate": 0.5} for setup in ("given", "table", "tokens"))
    return {each["spans"]: train(RECORDS, 100, model=MODEL, candidates=each) for each in rules}


@pytest.mark.parametrize("setup", ["given", "table", "tokens"])
def test_it_learns_types_and_relations(pipelines, setup, tmp_path):
    nlp = pipelines[setup]
    for example in examples(nlp, RECORDS):
        assert {ent.label_ for ent in example.x.ents} == {"UNTYPED"}
        doc = nlp(example.x.text if setup == "tokens" else example.x)
        assert (entities(doc), triples(doc)) == (entities(example.y), triples(example.y))
    scores = evaluate(nlp, write(tmp_path / "a.jsonl", RECORDS), "joint")
    assert scores["joint_f"] == scores["ents_f"] == scores["rel_micro_f"] == 1


def test_given_types_are_never_read_and_never_replaced_unasked(pipelines, tmp_path):
    nlp, markup = pipelines["given"], "[Initech|{}] hired [Bob|{}]."
    right, wrong = (labelled(nlp, markup.format(*types)) for types in [("ORG", "PERSON"), "XY"])
    assert all_scores(nlp, [right]) == all_scores(nlp, [wrong])
    assert entities(nlp(wrong)) == [("Initech", "X"), ("Bob", "Y")]
    nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path, config={"components": {NAME: {"overwrite_ents": True}}})
    assert entities(nlp(labelled(nlp, markup.format(*"XY")))) == entities(right)


def test_found_spans_give_way_to_those_that_are_there(pipelines):
    nlp = pipelines["tokens"]
    doc = nlp(labelled(nlp, "Ada [Byron|POET] joined Acme in May."))
    assert entities(doc) == [("Byron", "POET"), ("Acme", "ORG")]
    assert triples(doc) == [("works_for", "Ada Byron", "Acme")]


def test_types_go_to_a_span_group(pipelines, tmp_path):
    pipelines["given"].to_disk(tmp_path)
    nlp = spacy.load(tmp_path, config={"components": {NAME: {"spans_key": "chunks"}}})
    doc = nlp.make_doc("Initech hired Bob.")
    doc.spans["chunks"] = [doc[0:1], doc[2:3]]
    assert [span.label_ for span in nlp(doc).spans["chunks"]] == ["ORG", "PERSON"]
    assert not doc.ents


def test_raw_text_needs_no_other_component(pipelines):
    texts = ["Initech hired Bob.", "", " \n ", "in"]
    records = [type(TOY[0])(text=text) for text in texts]
    assert [len(each.relations) for each in extract(pipelines["tokens"], records)] == [1, 0, 0, 0]


def test_doubt_about_a_type_cuts_no_name_but_a_sentences_end_does(pipelines):
    nlp = pipelines["tokens"]
    builder = nlp.get_pipe(NAME).builder
    doc = nlp.make_doc("Ada Byron . Acme")
    candidates = builder([doc], [builder.argument_spans(doc, [])])
    # The tags are O, then B and I for GPE, ORG and PERSON.
    chances = np.eye(7, dtype="f")[[3, 5, 0, 5]] * 0.6 + np.eye(7, dtype="f")[[3, 6, 0, 5]] * 0.4
    chances[2] = chances[1]
    scores = np.zeros(candidates.allowed.shape, "f")
    scored = ScoredCandidates(candidates, scores, scores > 0, chances.argmax(1), chances)
    found = builder.decode_entities(scored).candidates.layout.spans
    assert [(span.text, span.label_) for span in found] == [
        ("Ada Byron .", "PERSON"),
        ("Acme", "ORG"),
    ]


def test_other_models_cannot_fill_a_table():
    with pytest.raises(RelexError, match="predicts entity types"):
        train(steps=0, candidates={"spans": "tokens"})
