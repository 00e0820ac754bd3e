import json
import shutil

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam

from spacy_relex import Relation, RelexError
from tests.helpers import TOY, all_scores, assert_learned, examples, given, record, train, triples

NAME = "relation_extractor"
JOINED = "[Ada Byron|PERSON] joined [Acme|ORG] in May."
WORKS_FOR = [("works_for", "Ada Byron", "Acme")]


def load(path, **settings):
    return spacy.load(path, config={"components": {NAME: settings}})


def test_a_model_of_sentences_works_on_a_document(trained):
    doc = trained(given(trained, f"{JOINED} [Initech|ORG] hired [Bob|PERSON]. " * 50))
    assert triples(doc) == [*WORKS_FOR, ("works_for", "Bob", "Initech")] * 50


def test_a_very_long_sentence_is_not_cut_off(trained):
    doc = given(trained, "and so on " * 500 + JOINED)
    assert [len(found) for found in trained.get_pipe(NAME).score_candidates([doc])] == [1]


def test_candidates_have_a_score_for_each_possible_reading(trained):
    doc = given(trained, "[Acme|ORG] bought [Hooli|ORG], said [Di|PERSON].")
    [candidates] = trained.get_pipe(NAME).score_candidates([doc])
    readings = [(rel.label, rel.head.text) for each in candidates for rel in each.relations]
    assert readings == [("acquired", "Acme"), ("acquired", "Hooli")] + [("works_for", "Di")] * 2
    assert doc._.relations == []


def test_only_its_own_labels_are_replaced(trained):
    doc = given(trained, JOINED)
    doc._.relations = [Relation(doc.ents, "likes"), Relation(doc.ents, "acquired")]
    assert triples(trained(trained(doc))) == [("likes", "Ada Byron", "Acme"), *WORKS_FOR]


def test_the_threshold_can_be_changed_at_load(saved):
    text = "[Cy|PERSON] sued [Globex Corp|ORG] today."
    for threshold, count in [(None, 0), (0.0, 1), ([["works_for", 0]], 1), ([["acquired", 0]], 0)]:
        nlp = load(saved, threshold=threshold)
        assert len(nlp(given(nlp, text))._.relations) == count
    for threshold in (50, [["typo", 0.5]]):
        with pytest.raises(RelexError, match="threshold"):
            load(saved, threshold=threshold)


def test_rules_can_be_changed_at_load(saved):
    nlp = load(saved, candidates={"max_sentences": 2})
    assert len(all_scores(nlp, [given(nlp, "[Ada|PERSON] left. [Acme|ORG] grew.")])) == 1


def test_several_labels_and_both_directions_on_a_pair():
    records = [
        record("[Ada|P] founded and runs [Acme|O].", ("founded", 0, 1), ("runs", 0, 1)),
        record("[Ada|P] runs [Acme|O].", ("runs", 0, 1)),
        record("[Al|P] and [Bo|P] love each other.", ("loves", 0, 1), ("loves", 1, 0)),
        record("[Al|P] loves [Bo|P].", ("loves", 0, 1)),
    ]
    assert_learned(train(records), records)


def test_a_single_label_objective_says_what_it_cannot_learn(capsys):
    records = [record("[Ada|P] founded and runs [Acme|O].", ("founded", 0, 1), ("runs", 0, 1))]
    train(records, 0, model={"objective": {"@misc": "spacy-relex.Softmax.v1"}})
    assert "can't learn 1 relations" in capsys.readouterr().out


def test_a_symmetric_label_is_reported_once_and_scored_either_way():
    records = [record("[Al|P] wed [Bo|P].", ("wed", 1, 0)), record("[Al|P] met [Bo|P].")]
    nlp = train(records, symmetric=["wed"])
    assert triples(nlp(given(nlp, "[Al|P] wed [Bo|P]."))) == [("wed", "Al", "Bo")]
    assert nlp.evaluate(examples(nlp, records))["rel_micro_f"] == 1


def test_unknown_pairs_are_not_taught_as_negatives():
    markup = "[Al|P] wed [Bo|P] and met [Cy|P]."
    partial = [record(markup, ("wed", 0, 1), complete=False)]
    partial += [record(markup, complete=False, unrelated=[[0, 2], [2, 1]])] * 5
    assert_learned(train(partial), [record(markup, ("wed", 0, 1))])


def test_untyped_spans_train_a_model_that_takes_any_type():
    nlp = train([record("[Al] wed [Bo].", ("wed", 0, 1)), record("[Al] met [Bo].")])
    assert triples(nlp(given(nlp, "[Al|X] wed [Bo|Y]."))) == [("wed", "Al", "Bo")]


@pytest.mark.parametrize("spans_key", [None, "sc"])
def test_nested_spans(spans_key):
    nested = record("The [Bank of Oslo|ORG] grew.")
    nested.spans.append(nested.spans[0].model_copy(update={"start": 12, "label": "GPE"}))
    nested.relations = record("[a] [b]", ("based_in", 0, 1)).relations
    assert_learned(train([nested], spans_key=spans_key), [nested])


def test_gold_spans_are_used_though_the_recogniser_finds_none():
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    nlp.add_pipe(NAME)
    data = [Example(nlp.make_doc(each.reference.text), each.reference) for each in examples(nlp)]
    before = [each.reference.to_bytes() for each in data]
    nlp.initialize(lambda: data)
    assert nlp.update(data)[NAME] > 0
    assert [each.reference.to_bytes() for each in data] == before


def test_gold_offsets_inside_predicted_tokens_are_kept(blank):
    [example] = examples(blank, [record("The [Oslo|A][based|B] firm", ("r", 0, 1), ("r", 1, 0))])
    nlp = spacy.blank("en")
    nlp.add_pipe(NAME)
    data = [Example(nlp.make_doc(example.reference.text), example.reference)]
    nlp.initialize(lambda: data)
    assert nlp.get_pipe(NAME).labels == ("r",)
    assert nlp.update(data)[NAME] == 0


def test_update_reports_gold_outside_the_rules_and_adds_a_new_label(capsys):
    nlp = train(steps=0)
    assert "keep 4 of 4 gold relations" in capsys.readouterr().out
    with pytest.warns(UserWarning, match="outside its candidate rules"):
        nlp.update(examples(nlp, [record(JOINED, ("acquired", 0, 1))]))
    nlp.update(examples(nlp, [record(JOINED, ("likes", 0, 1))]))
    assert nlp.get_pipe(NAME).schema.rules.types["likes"] == [["PERSON", "ORG"]]


def test_labels_can_be_added_before_initialisation():
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe(NAME)
    assert [pipe.add_label("likes"), pipe.add_label("likes")] == [1, 0]
    nlp.initialize()
    assert nlp.update(examples(nlp, [record(JOINED, ("likes", 0, 1))]))[NAME] > 0


def test_training_without_relations_is_an_error():
    with pytest.raises(RelexError, match="no relations"):
        train([TOY[2]])


def test_an_untrained_component_saves_and_says_that_it_is_untrained():
    nlp = spacy.blank("en")
    nlp.add_pipe(NAME)
    nlp.from_bytes(nlp.to_bytes())
    with pytest.raises(RelexError, match="untrained"):
        nlp(Doc(nlp.vocab, ["a"]))


@pytest.mark.parametrize("name", ["meta.json", "network.safetensors", "tok2vec.msgpack"])
def test_a_truncated_file_is_named(saved, tmp_path, name):
    file = shutil.copytree(saved, tmp_path / "copy") / NAME / name
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(RelexError, match=f"{name} is missing, damaged"):
        spacy.load(tmp_path / "copy")


def test_a_newer_format_is_refused(saved, tmp_path):
    file = shutil.copytree(saved, tmp_path / "copy") / NAME / "meta.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format_version": 99}))
    with pytest.raises(RelexError, match="Upgrade"):
        spacy.load(tmp_path / "copy")


def test_what_prediction_keeps_of_the_weights_follows_each_change():
    nlp = train(steps=2)
    pipe, optimizer = nlp.get_pipe("relation_extractor"), Adam(0.1, use_averages=True)

    def scores(nlp):
        return all_scores(nlp, [each.predicted for each in examples(nlp)])

    def fresh():
        (other := spacy.blank("en")).add_pipe("relation_extractor").from_bytes(pipe.to_bytes())
        return scores(other)

    for _ in range(2):
        pipe.update(examples(nlp))
        before = scores(nlp)
        pipe.finish_update(optimizer)
        assert before != scores(nlp) == fresh()
    with nlp.use_params(optimizer.averages):
        assert scores(nlp) == fresh()
    assert scores(nlp) == fresh()
