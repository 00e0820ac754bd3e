import csv

from spacy_relex import Relation
from spacy_relex.facts import find_facts
from spacy_relex.output.tables import write_facts
from tests.helpers import given


def stating(nlp, markup, label, score):
    doc = given(nlp, markup)
    doc._.relations = [Relation(doc.ents, label, score)]
    return doc


def test_mentions_merge_into_ranked_facts(blank):
    docs = [
        stating(blank, f"Hi. [Al] joined [Acme] in {n}. Bye.", "r", n / 10) for n in (5, 8, 6, 7, 8)
    ]
    docs += [
        stating(blank, "[AL] left [acme].", "r", 0.1),
        stating(blank, "[Acme] and [Al].", "r", 0.9),
    ]
    reverse, fact = find_facts(docs)
    assert (reverse.names, fact.names, fact.score, fact.count) == (
        ("Acme", "Al"),
        ("Al", "Acme"),
        0.8,
        6,
    )
    assert fact.evidence == [f"Al joined Acme in {n}." for n in (8, 7, 6)]
    assert [each.count for each in find_facts(docs, symmetric=["r"])] == [7]


def test_a_formula_stays_text_and_further_arguments_get_columns(blank, tmp_path):
    facts = find_facts([stating(blank, '[=1+1] , [@b] "[c]"', "r", 0.5)])
    write_facts(facts, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert [row[name] for name in ("head", "tail", "arg3", "score")] == ["'=1+1", "'@b", "c", "0.5"]
    assert row["evidence"] == '\'=1+1 , @b "c"'
