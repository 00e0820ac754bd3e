"""Absence of annotation is never a negative, and training needs both kinds of pair."""

import pickle

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.training.augment import create_lower_casing_augmenter
from thinc.api import Adam

from spacy_relex import RelexError
from spacy_relex.corpus.reader import create_corpus
from spacy_relex.corpus.record import Record
from tests.helpers import TOY, all_scores, examples, given, record, run, train, triples, write

NAME = "relation_extractor"
TRUE_PAIRS = [
    record("[Al|P] wed [Bo|P].", ("wed", 0, 1), complete=False),
    record("[Al|P] met [Bo|P].", ("met", 0, 1), complete=False),
]


def with_entities_alone(nlp):
    return [Example(each.predicted, each.predicted.copy()) for each in examples(nlp)]


def through_a_doc_bin_without_user_data(nlp):
    docs = DocBin(docs=[each.reference for each in examples(nlp)]).get_docs(nlp.vocab)
    return [Example(doc.copy(), doc) for doc in docs]


def augmented(nlp):
    augment = create_lower_casing_augmenter(level=1.0)
    return [new for each in examples(nlp) for new in augment(nlp, each)]


def scores(nlp):
    return all_scores(nlp, [each.predicted for each in examples(nlp)])


@pytest.mark.parametrize(
    "make", [with_entities_alone, through_a_doc_bin_without_user_data, augmented]
)
def test_docs_that_were_never_assigned_relations_teach_nothing(saved, make):
    nlp = spacy.load(saved)
    before, optimizer = scores(nlp), Adam(0.01)
    for _ in range(3):
        nlp.update(make(nlp), sgd=optimizer)
    assert scores(nlp) == before


def test_they_score_nothing_and_an_empty_list_is_a_negative(trained):
    data = examples(trained) + with_entities_alone(trained)
    assert trained.evaluate(data)["rel_micro_p"] == 1
    for example in data[len(TOY) :]:
        example.reference._.relations = []
    assert trained.evaluate(data)["rel_micro_p"] == 0.5
    assert pickle.loads(pickle.dumps(trained)).update(data[len(TOY) :])[NAME] > 1


def test_a_line_without_relations_or_spans_denies_neither(tmp_path):
    lines = [TOY[0], Record(text=TOY[1].text, spans=TOY[1].spans), Record(text=TOY[2].text)]
    (tmp_path / "a.jsonl").write_text(
        "\n".join(each.model_dump_json(exclude_unset=True) for each in lines)
    )
    assert "Check 2: texts whose" in run("convert", tmp_path / "a.jsonl", tmp_path / "b.jsonl")
    for name in ("a.jsonl", "b.jsonl"):
        docs = [each.reference for each in create_corpus(tmp_path / name)(spacy.blank("en"))]
        assert [doc._.relations_complete for doc in docs] == [True, False, False]
        assert [doc.has_annotation("ENT_IOB") for doc in docs] == [True, True, False]


def test_a_recogniser_can_be_tuned_beside_a_trained_extractor_on_entities_alone(saved, tmp_path):
    path = write(tmp_path / "a.jsonl", [Record(text=TOY[1].text, spans=TOY[1].spans)])
    nlp = spacy.load(saved)
    with pytest.raises(RelexError, match="has no relations"):
        list(create_corpus(path)(nlp))
    nlp.add_pipe("ner", first=True)
    assert len(list(create_corpus(path)(nlp))) == 1


def test_a_new_model_that_never_meets_a_relation_raises():
    nlp = spacy.blank("en")
    nlp.add_pipe(NAME).add_label("works_for")
    nlp.initialize()
    data = with_entities_alone(nlp) * 100
    with pytest.raises(RelexError, match="has no relations"):
        for _ in range(3):
            nlp.update(data)


@pytest.mark.parametrize("records", [TRUE_PAIRS, [record("[Al] wed [Bo].", ("wed", 0, 1))] * 100])
def test_a_corpus_of_only_true_pairs_is_refused(records):
    with pytest.raises(RelexError, match=r"Every pair .* no_relation .*--assume-related"):
        train(records, 0)


def test_on_request_a_model_only_chooses_among_labels():
    nlp = train(TRUE_PAIRS, assume_related=True)
    assert triples(nlp(given(nlp, "[Al|P] met [Bo|P]."))) == [("met", "Al", "Bo")]
    untrained = train(TRUE_PAIRS, 0, assume_related=True)
    docs = (given(untrained, f"[Al|P] {verb} [Bo|P].") for verb in "abcdefgh")
    assert all(doc._.relations for doc in untrained.pipe(docs))


def test_convert_makes_a_texts_other_pairs_unrelated_on_request(tmp_path):
    rows = "".join(f"Al wed Bo and Cy wed Di.,{pair},wed\n" for pair in ("Al,Bo", "Cy,Di"))
    (tmp_path / "a.csv").write_text("text,head,tail,label\n" + rows)
    assert "only true pairs" in run("convert", tmp_path / "a.csv", tmp_path / "a.jsonl")
    run("convert", tmp_path / "a.csv", tmp_path / "b.jsonl", "--complete")
    [example] = create_corpus(tmp_path / "b.jsonl")(spacy.blank("en"))
    assert (len(example.reference._.relations), example.reference._.relations_complete) == (2, True)


def test_an_empty_text_trains_wherever_it_falls_in_a_batch():
    nlp = train(steps=0)
    data = examples(nlp, [record(""), TOY[0], record(" "), TOY[1], record("")])
    assert all(nlp.update(data)[NAME] > 0 for _ in range(10))


def test_raw_texts_in_a_spacy_file_need_a_recogniser(saved, blank, tmp_path):
    DocBin(docs=[blank(TOY[0].text)]).to_disk(tmp_path / "a.spacy")
    output = run("extract", saved, tmp_path / "a.spacy", tmp_path / "b.jsonl", code=1)
    assert 'Doc 1: the text comes without "spans"' in output
