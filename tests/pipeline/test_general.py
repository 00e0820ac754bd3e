"""The ready-made model, as a user meets it."""

import pickle
import random

import pytest
import spacy
from spacy.tokens import Doc, Span

import spacy_relex
from spacy_relex import Relation, RelexError
from spacy_relex.pipeline.general import WEIGHTS
from tests.helpers import SAMPLE, given, needs_sm, read, run, triples

NAME = "general_relation_extractor"
#: A plain statement of each label, whose head is the first span.
STATEMENTS = {
    "works_for": "[Ada Berg|PERSON] is an engineer at [Norvik Mills|ORG].",
    "leads": "[Ada Berg|PERSON] is the mayor of [Bergen|GPE].",
    "member_of": "[Ada Berg|PERSON] is a member of the [Labour Party|ORG].",
    "founded": "[Ada Berg|PERSON] founded [Teal Looms|ORG] in 2004.",
    "owns": "[Norvik Mills|ORG] is the parent company of [Teal Looms|ORG].",
    "acquired": "[Norvik Mills|ORG] bought [Teal Looms|ORG] last year.",
    "invested_in": "[Oak Ventures|ORG] invested $5 million in [Teal Looms|ORG].",
    "based_in": "[Norvik Mills|ORG] is headquartered in [Oslo|GPE].",
    "makes": "[Norvik|ORG] makes the [Falcon 3|PRODUCT] printer.",
    "partner_of": "[Norvik Mills|ORG] formed a partnership with [Teal Looms|ORG].",
    "competes_with": "[Norvik Mills|ORG] competes with [Teal Looms|ORG].",
    "lives_in": "[Ada Berg|PERSON] lives in [Oslo|GPE].",
    "born_in": "[Ada Berg|PERSON] was born in [Oslo|GPE].",
    "died_in": "[Ada Berg|PERSON] died in [Oslo|GPE].",
    "citizen_of": "[Ada Berg|PERSON] is a [Norwegian|NORP] chemist.",
    "studied_at": "[Ada Berg|PERSON] graduated from [Yale University|ORG].",
    "married_to": "[Ada Berg|PERSON] married [Tom Lund|PERSON] in 1999.",
    "parent_of": "[Ada Berg|PERSON] is the mother of [Tom Lund|PERSON].",
    "sibling_of": "[Ada Berg|PERSON] is the sister of [Tom Lund|PERSON].",
    "located_in": "[Dayton|GPE] is a city in [Ohio|GPE].",
}
CHIEF = "[Ada Berg|PERSON], chief executive of [Norvik Mills|ORG], lives in [Oslo|GPE]."


def general(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe(NAME, config=config)
    return nlp


def scores(nlp, markup):
    return {each.label: each.score for each in nlp(given(nlp, markup))._.relations}


@pytest.fixture(scope="module")
def nlp():
    return general()


@pytest.fixture(scope="module")
def whole():
    return spacy_relex.load("en_core_web_sm")


def test_it_has_these_labels_in_under_25_megabytes(nlp):
    assert set(nlp.get_pipe(NAME).labels) == set(STATEMENTS)
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) <= 25_000_000
    card = (WEIGHTS / "README.md").read_text("utf-8")
    assert all(f"`{label}`" in card for label in STATEMENTS)


@pytest.mark.parametrize("label", STATEMENTS)
def test_each_label_reads_from_head_to_tail(nlp, label):
    doc = nlp(given(nlp, STATEMENTS[label]))
    assert (label, *(span.text for span in doc.ents)) in triples(doc)


@pytest.mark.parametrize(
    "markup",
    [
        "[Ada Berg|PERSON] sued [Norvik Mills|ORG].",
        "[Norvik Mills|ORG] opened a store in [Oslo|GPE].",
        "[Ada Berg|PERSON] met [Tom Lund|PERSON] on a visit to [Peru|GPE].",
        "Shares of [Norvik Mills|ORG] and [Teal Looms|ORG] fell.",
        "[Norvik Mills|ORG] plans to buy [Teal Looms|ORG].",
    ],
)
def test_a_meeting_of_names_is_no_relation(nlp, markup):
    assert scores(nlp, markup) == {}


def test_labels_narrow_it_and_leave_the_rest_alone(nlp):
    narrow = general(labels=["lives_in"])
    assert narrow.get_pipe(NAME).labels == ("lives_in",)
    assert scores(narrow, CHIEF) == {"lives_in": pytest.approx(scores(nlp, CHIEF)["lives_in"])}
    doc = given(narrow, CHIEF)
    doc._.relations = [Relation(doc.ents[:2], "founded")]
    assert [each.label for each in narrow(doc)._.relations] == ["founded", "lives_in"]
    for labels, message in ((["lives"], "names 'lives'"), ([], "is empty")):
        with pytest.raises(RelexError, match=message):
            general(labels=labels)


def test_it_is_saved_with_its_settings_and_no_larger(nlp, tmp_path):
    narrow = general(labels=["leads", "lives_in"])
    narrow.get_pipe(NAME).threshold = {"leads": 1.0}
    narrow.initialize()
    narrow.to_disk(tmp_path)
    assert (tmp_path / NAME / "network.safetensors").stat().st_size < 25_000_000
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(narrow))):
        assert scores(copy, CHIEF) == scores(narrow, CHIEF)
        assert list(scores(copy, CHIEF)) == ["lives_in"]
    wide = spacy.load(tmp_path, config={f"components.{NAME}.labels": ["works_for"]})
    assert list(scores(wide, CHIEF)) == ["works_for"]


def test_another_language_is_refused(nlp):
    with pytest.raises(RelexError, match=r"only English.*--describe"):
        spacy_relex.load("blank:de")
    with pytest.raises(RelexError, match="only English"):
        nlp.get_pipe(NAME)(given(spacy.blank("de"), CHIEF))


def test_a_recogniser_with_other_labels_is_refused_until_they_are_mapped():
    nlp = spacy.blank("en")
    names = {"Ada Berg": "PER", "Norvik": "ORG", "Oslo": "LOC"}
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"pattern": k, "label": v} for k, v in names.items()]
    )
    pipe = nlp.add_pipe(NAME)
    with pytest.raises(RelexError, match=r"'PER'.*entity_labels"):
        nlp("Norvik is based in Oslo.")
    pipe.entity_labels = {"PER": "PERSON", "LOC": "GPE"}
    assert triples(nlp("Ada Berg works for Norvik.")) == [("works_for", "Ada Berg", "Norvik")]


def test_given_spans_with_other_labels_are_refused(nlp):
    with pytest.raises(RelexError, match="entity_labels"):
        nlp(given(nlp, "[Ada|PER] works for [Norvik|ORG]."))


@needs_sm
def test_pronouns_are_arguments_and_what_is_denied_is_no_fact(whole):
    doc = whole("Ada Berg was born in Oslo. She works for Intel, and did not found Cisco Systems.")
    assert [(fact.head.name, fact.label, fact.tail.name) for fact in doc._.facts] == [
        ("Ada Berg", "born_in", "Oslo"),
        ("Ada Berg", "works_for", "Intel"),
    ]


@needs_sm
def test_a_phrase_is_an_argument_and_can_end_a_fact(whole):
    text = "Ada Berg joined Norvik Mills in 2019. She left the firm, and did not found Teal Looms."
    [fact] = whole(text)._.facts
    assert (fact.label, fact.tail.name, fact.status) == ("works_for", "Norvik Mills", "ended")


@needs_sm
@pytest.mark.parametrize("separator", [", ", "\n"])
def test_lists_and_tables_give_no_facts(whole, separator):
    rng = random.Random(0)
    spans = [
        (each["text"], span) for each in read(SAMPLE / "train.jsonl") for span in each["spans"]
    ]
    people = [
        text[span["start"] : span["end"]] for text, span in spans if span["label"] == "PERSON"
    ]
    names = separator.join(rng.choices(people, k=400))
    numbers = "\n".join(separator.join(str(rng.random())[:6] for _ in range(8)) for _ in range(40))
    assert [doc._.facts for doc in whole.pipe(["", " \n", numbers, names])] == [[]] * 4


@pytest.mark.parametrize("sentence", [4, 4000])
def test_a_list_of_names_is_not_even_read_however_it_is_cut(nlp, sentence):
    starts = [at % sentence == 0 for at in range(4000)]
    doc = Doc(nlp.vocab, words=["Ada", ","] * 2000, sent_starts=starts)
    doc.ents = [Span(doc, at, at + 1, "PERSON") for at in range(0, len(doc), 2)]
    assert nlp.get_pipe(NAME).score_candidates([doc]) == [[]]


@pytest.mark.slow
def test_training_from_it_keeps_what_it_knows(tmp_path):
    options = ["--from", "general", "--given-spans", "--max-steps", 4]
    assert "starts from general" in run("train", SAMPLE / "dev.jsonl", tmp_path / "model", *options)
    trained = spacy.load(tmp_path / "model")
    assert trained.get_pipe("relation_extractor").symmetric == ["partner_of"]
    assert list(scores(trained, STATEMENTS["acquired"])) == ["acquired"]
    for other, message in ((["--preset", "fast"], "--preset"), (["--lang", "de"], "English")):
        assert message in run(
            "train", SAMPLE / "dev.jsonl", tmp_path / "b", *options, *other, code=1
        )
