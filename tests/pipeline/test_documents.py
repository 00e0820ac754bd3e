"""The resolver, an extractor and the status component together."""

import csv

import numpy as np
import pytest
import spacy
from spacy.pipeline import merge_entities
from spacy.tokens import Doc, DocBin

import spacy_relex
from spacy_relex import RelexError
from spacy_relex.corpus.docs import doc_to_record, record_to_doc
from spacy_relex.corpus.record import Record
from spacy_relex.pipeline import zero_shot
from tests.helpers import needs_sm, read, run, triples

pytestmark = needs_sm

TEXT = "Ada Berg joined Norvik Mills in 2019. She left the firm, and did not join Teal Looms."
WORKS = {"works_for": {"templates": "{head} works for {tail}.", "head": "PERSON", "tail": "ORG"}}
NAMES = {"Ada Berg": "PERSON", "Norvik Mills": "ORG", "Teal Looms": "ORG", "2019": "DATE"}


def accept_everything(queries):
    return np.ones(len(queries))


@pytest.fixture(scope="module", autouse=True)
def model_that_accepts_everything():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zero_shot, "Entailment", lambda *_, **__: accept_everything)
        yield


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer", "senter"])
    patterns = [{"pattern": name, "label": label} for name, label in NAMES.items()]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.to_disk(path := tmp_path_factory.mktemp("base"))
    return path


@pytest.fixture(scope="module")
def nlp(base):
    nlp = spacy_relex.load(base, describe=WORKS)
    nlp(TEXT)  # This loads the stand-in, which a new process wouldn't know of.
    return nlp


def summary(doc):
    words = lambda span: span and " ".join(span.text.split())  # noqa: E731
    return (
        [(each.name, each.label, [*map(words, each.mentions)]) for each in doc._.entities],
        [(*map(words, each.args), each.status, words(each.time)) for each in doc._.relations],
        [(each.head.name, each.tail.name, each.status, len(each.evidence)) for each in doc._.facts],
    )


EXPECTED = (
    [
        ("Ada Berg", "PERSON", ["Ada Berg", "She"]),
        ("Norvik Mills", "ORG", ["Norvik Mills", "the firm"]),
        ("2019", "DATE", ["2019"]),
        ("Teal Looms", "ORG", ["Teal Looms"]),
    ],
    [
        ("Ada Berg", "Norvik Mills", "asserted", "2019"),
        ("She", "the firm", "ended", None),
        ("She", "Teal Looms", "negated", None),
    ],
    [("Ada Berg", "Norvik Mills", "ended", 2)],
)


def through_doc_bin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab))


def through_the_corpus_format(doc):
    record = Record.model_validate_json(doc_to_record(doc).to_line())
    return record_to_doc(record, spacy.blank("en"))


def through_joining_and_slicing(doc):
    joined = Doc.from_docs([Doc(doc.vocab, ["First", "this"]), doc], exclude=["tensor"])
    return joined[2:].as_doc(copy_user_data=True)


@pytest.mark.parametrize(
    "carry",
    [
        Doc.copy,
        through_doc_bin,
        through_the_corpus_format,
        through_joining_and_slicing,
        lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
        merge_entities,
    ],
)
def test_entities_status_and_facts_survive(nlp, carry):
    doc = carry(nlp(TEXT))
    assert summary(doc) == EXPECTED
    assert [span.text for span in doc.ents] == ["Ada Berg", "Norvik Mills", "2019", "Teal Looms"]
    assert doc.ents[0]._.entity == doc._.facts[0].head
    assert doc[-1:]._.entity is None


def test_a_slice_still_knows_whom_its_pronoun_means(nlp):
    second = list(nlp(TEXT).sents)[1].as_doc(copy_user_data=True)
    assert summary(second)[2] == [("Ada Berg", "Norvik Mills", "ended", 1)]


def test_white_space_and_processes_change_nothing(nlp):
    texts = [TEXT.replace(" ", space) for space in ("  ", "\n", "\xa0")]
    docs = list(nlp.pipe(texts, n_process=2, batch_size=1))
    assert [(doc.text, summary(doc)) for doc in docs] == [(text, EXPECTED) for text in texts]


def test_two_mentions_of_one_entity_are_no_pair(base):
    nlp = spacy_relex.load(base, describe={"owns": {"templates": "{head} owns {tail}."}})
    assert triples(nlp("Norvik Mills said it grew.")) == []


def test_a_trained_extractor_takes_pronouns_with_their_entitys_type(base, trained, tmp_path):
    nlp = spacy.load(base)
    nlp.add_pipe("relation_extractor", source=trained)
    nlp.to_disk(tmp_path)
    doc = spacy_relex.load(tmp_path)("Ada Berg moved. She joined Norvik Mills in May.")
    assert triples(doc) == [("works_for", "She", "Norvik Mills")]
    assert doc._.relations[0].head.label_ == "PERSON"
    with pytest.raises(RelexError, match="has its own extractor"):
        spacy_relex.load(tmp_path, describe=WORKS)


def test_a_broken_set_up_names_its_fix(base, parser, trained):
    resolver = spacy.blank("en").add_pipe("entity_resolver")
    with pytest.raises(RelexError, match="after a recogniser"):
        resolver(parser(TEXT))
    with pytest.raises(RelexError, match="after a tagger and a parser"):
        resolver(spacy.load(base, enable=["entity_ruler"])(TEXT))
    late = spacy.load(base)
    late.add_pipe("relation_extractor", source=trained)
    late.add_pipe("entity_resolver")
    with pytest.raises(RelexError, match="before='relation_extractor'"):
        late(TEXT)


def test_outside_english_only_names_are_grouped(tmp_path):
    german = spacy.blank("de")
    patterns = [{"pattern": name, "label": "PER"} for name in ("Ada Berg", "Berg")]
    german.add_pipe("entity_ruler").add_patterns(patterns)
    german.to_disk(tmp_path)
    with pytest.warns(UserWarning) as warned:
        nlp = spacy_relex.load(tmp_path, describe={"r": {"templates": "{head} mag {tail}."}})
    assert "groups names" in str(warned[0].message)
    assert "denies" in str(warned[1].message)
    doc = nlp("Ada Berg kam. Sie ging. Berg lachte.")
    assert summary(doc)[0] == [("Ada Berg", "PER", ["Ada Berg", "Berg"])]


def test_a_folder_becomes_facts_directly_or_from_saved_output(base, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "news").mkdir()
    (tmp_path / "news" / "a.md").write_text(
        f"# Moves\n\n{TEXT.replace('Ada Berg', '**Ada Berg**')}"
    )
    (tmp_path / "news" / "b.html").write_text("<p><a href=x>Ada Berg</a> may join Teal Looms.")
    (tmp_path / "r.yml").write_text(str(WORKS))
    output = run("facts", base, "news", "direct.csv", "--describe", "r.yml", "--status", "all")
    assert "Added: entity_resolver, zero_shot_relation_extractor, relation_status" in output
    with (tmp_path / "direct.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(r["tail"], r["status"], r["document"], r["start"]) for r in csv.DictReader(file)]
    assert rows == [
        ("Norvik Mills", "ended", "a.md", "45"),
        ("Teal Looms", "negated", "a.md", "45"),
        ("Teal Looms", "uncertain", "b.html", "0"),
    ]
    for saved in ("saved.jsonl", "saved.spacy"):
        run("extract", base, "news", saved, "--describe", "r.yml")
        run("facts", saved, "again.csv", "--status", "all", "--force")
        assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "direct.csv").read_bytes()
    run("facts", "saved.jsonl", "default.jsonl")
    assert [each["tail"] for each in read(tmp_path / "default.jsonl")] == ["Norvik Mills"]
    run("extract", base, "news", "rows.csv", "--describe", "r.yml")
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(r["head"], r["head_entity"], r["status"], r["time"]) for r in csv.DictReader(file)]
    assert rows[:2] == [
        ("Ada Berg", "Ada Berg", "asserted", "2019"),
        ("She", "Ada Berg", "ended", ""),
    ]
    assert "name a pipeline" in run("facts", "news", "none.csv", code=1)
    assert "no status 'maybe'" in run(
        "facts", "saved.jsonl", "none.csv", "--status", "maybe", code=1
    )


def test_a_page_shows_status_and_time(nlp):
    page = spacy_relex.render(nlp(TEXT))
    assert "works_for [2019]" in page
    assert "works_for [negated]" in page
