import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.training.initialize import init_nlp

from spacy_relex import RelexError
from spacy_relex.corpus.files import read_docs
from spacy_relex.presets import make_config
from spacy_relex.weak.distant import label_corpus
from spacy_relex.weak.knowledge import read_facts
from tests.helpers import SAMPLE, needs_sm, triples

TABLE = (
    "head,label,tail,tail_aliases\nAda Byron,works_for,Acme Corp,Acme|AC\nBob,works_for,Apple,AC\n"
)
TEXTS = """ACME hired Ada Byron, not Bob.
Bob ate an apple. Then Ada Byron left. Acme Corp closed.
AC pays Bob.
"""


def label(tmp_path, table=TABLE, texts=TEXTS, pipeline="blank:en", **settings):
    (tmp_path / "facts.csv").write_text(table, encoding="utf-8", newline="")
    (tmp_path / "texts.txt").write_text(texts)
    paths = (tmp_path / name for name in ("texts.txt", "facts.csv", "train.jsonl"))
    labeller = label_corpus(pipeline, *paths, **settings)
    return labeller, list(read_docs(tmp_path / "train.jsonl", spacy.blank("en")))


def test_names_and_aliases_in_one_sentence_are_labelled(tmp_path):
    labeller, [doc] = label(tmp_path)
    assert triples(doc) == [("works_for", "Ada Byron", "ACME")]
    assert [ent.kb_id_ for ent in doc.ents] == ["Acme Corp", "Ada Byron", "Bob"]
    assert (len(doc._.unrelated), doc._.relations_complete) == (2, False)
    assert labeller.coverage() == {"works_for": (1, 2)}


def test_of_overlapping_names_the_longest_wins(tmp_path):
    _, [doc] = label(tmp_path, TABLE + "Ada,r,Byron Acme\n", "Ada Byron Acme Corp")
    assert [ent.text for ent in doc.ents] == ["Ada Byron", "Acme Corp"]


def test_a_spreadsheets_table_reads_like_a_clean_one(tmp_path):
    (tmp_path / "clean.csv").write_text(TABLE)
    untidy = "\ufeffOur facts;;\r\n\r\n" + TABLE.replace(",", " ;").replace("\n", "\r\n;;;\r\n")
    (tmp_path / "untidy.csv").write_text(
        untidy.replace("head", "Head").replace("_al", " Al"), newline=""
    )
    assert read_facts(tmp_path / "untidy.csv") == read_facts(tmp_path / "clean.csv")


def test_a_row_without_a_label_is_named(tmp_path):
    with pytest.raises(RelexError, match=r"facts\.csv:4: the row has no label"):
        label(tmp_path, TABLE + "Cy,,Acme")


def test_a_table_that_matches_nothing_shows_names_from_both_sides(tmp_path):
    with pytest.raises(RelexError, match=r"table has .*'Ada Byron'.*texts have .*'Zed'"):
        label(tmp_path, texts="Zed joined Initech.")
    assert {path.name for path in tmp_path.iterdir()} == {"facts.csv", "texts.txt"}


def test_a_pair_stays_on_one_side_and_negatives_are_sampled(tmp_path):
    table = "head,label,tail\n" + "".join(f"P{i},r,O{i}\n" for i in range(200))
    texts = "".join(
        f"P{i} joined O{i} with P{(i + n) % 200}.\n" for n in (1, 2) for i in range(200)
    )
    _, train = label(tmp_path, table, texts, dev=tmp_path / "dev.jsonl", negatives=0.5)
    dev = list(read_docs(tmp_path / "dev.jsonl", spacy.blank("en")))
    positives = [{triple for doc in docs for triple in triples(doc)} for docs in (train, dev)]
    assert [len(side) for side in positives] == [180, 20]
    negatives = [
        [frozenset(map(str, args)) for doc in docs for args in doc._.unrelated]
        for docs in (train, dev)
    ]
    assert not set(negatives[0]) & set(negatives[1])
    assert 200 <= len(negatives[0] + negatives[1]) <= 260


def test_a_pipelines_kb_ids_find_facts(tmp_path):
    nlp = spacy.blank("en")
    patterns = [("PERSON", "She", "Q1"), ("ORG", "it", "Q2")]
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": a, "pattern": b, "id": c} for a, b, c in patterns]
    )
    nlp.to_disk(tmp_path / "ruler")
    table = "head,label,tail\nQ1,works_for,Q2\n"
    _, [doc] = label(tmp_path, table, "She joined it.", str(tmp_path / "ruler"))
    assert triples(doc) == [("works_for", "She", "it")]


@needs_sm
def test_a_recognisers_entities_are_found_by_name(tmp_path):
    table = "head,label,tail\nbill gates,founded,Microsoft\n"
    text = "Bill Gates founded Microsoft in 1975."
    _, [doc] = label(tmp_path, table, text, "en_core_web_sm")
    assert [(ent.label_, ent.kb_id_) for ent in doc.ents] == [
        ("PERSON", "bill gates"),
        ("ORG", "Microsoft"),
        ("DATE", ""),
    ]


@given(st.permutations(["Ada,,r,Acme,", "ADA,Q1,r,Hooli,ORG", "Bo,,s,acme,ORG", "Bo,,r,Acme,"]))
def test_the_order_of_a_tables_rows_changes_nothing(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("facts") / "a.csv"
    path.write_text("\n".join(["head,head_id,label,tail,tail_type", *rows]))
    knowledge = read_facts(path)
    assert knowledge.facts == {
        ("Q1", "Acme"): ["r"],
        ("Q1", "Hooli"): ["r"],
        ("Bo", "Acme"): ["r", "s"],
    }
    assert knowledge.names[:2] == [("ADA", "", "Q1"), ("Acme", "ORG", "Acme")]


def test_a_name_without_an_id_that_has_two_elsewhere_is_refused(tmp_path):
    with pytest.raises(RelexError, match=r"facts\.csv:2: 'Ada' has no id here.*'Q1', 'Q2'"):
        label(tmp_path, "head,head_id,label,tail\nAda,,r,A\nAda,Q1,r,B\nAda,Q2,r,C")


def test_no_text_is_in_both_train_and_dev(tmp_path):
    table, texts = ((SAMPLE / name).read_text("utf-8") for name in ("facts.csv", "news.txt"))
    _, train = label(tmp_path, table, texts, dev=tmp_path / "dev.jsonl")
    dev = list(read_docs(tmp_path / "dev.jsonl", spacy.blank("en")))
    assert not {doc.text for doc in train} & {doc.text for doc in dev}
    facts = [{triple for doc in docs for triple in triples(doc)} for docs in (train, dev)]
    assert not facts[0] & facts[1]
    assert 0.07 < len(facts[1]) / len(facts[0] | facts[1]) < 0.14


def test_names_are_found_across_any_white_space(tmp_path):
    _, [doc] = label(tmp_path, texts="Ada\xa0Byron  joined Acme \t Corp today.")
    assert triples(doc) == [("works_for", "Ada\xa0Byron", "Acme \t Corp")]


def test_training_without_the_note_beside_the_corpus_is_refused(tmp_path):
    label(tmp_path)
    (tmp_path / "train.mentions.json").unlink()
    config = make_config(bags=True)
    config["paths"].update(dict.fromkeys(["train", "dev"], str(tmp_path / "train.jsonl")))
    with pytest.raises(RelexError, match=r"train\.mentions\.json is missing"):
        init_nlp(config)
    config["initialize"]["components"]["mention_finder"]["corpus"] = None
    assert len(init_nlp(config).get_pipe("mention_finder").names) == 3
