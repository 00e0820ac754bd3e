import csv

import pytest
from hypothesis import given as for_all
from hypothesis import strategies as st

from spacy_relex import Relation, RelexError
from spacy_relex.corpus.aliases import read_aliases
from spacy_relex.facts import find_facts
from spacy_relex.output.tables import write_facts
from tests.helpers import given


def stating(nlp, markup, label, score, status="asserted"):
    doc = given(nlp, markup)
    doc._.relations = [Relation(doc.ents, label, score, status=status)]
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


@pytest.mark.parametrize(
    ("first", "second", "n_facts"),
    [
        ("[Ada Berg|PERSON]", "[Dr ADA BERG's|PERSON]", 1),
        ("[the Teal Group|ORG]", "[Teal Group, Inc.|ORG]", 1),
        ("[Sen. Al B. Cy Jr.|PERSON]", "[Al B Cy Jr|PERSON]", 1),
        ("[President Berg|PERSON]", "[President Berg|PERSON]", 2),
        ("[李明|PERSON]", "[李明|PERSON]", 1),
        ("[Ada Berg|PERSON]", "[Ada Berg|ORG]", 2),
        ("[Berg|PERSON]", "[Berg|PERSON]", 2),
        ("[Mr Berg|PERSON]", "[Mr Berg|PERSON]", 2),
    ],
)
def test_entities_merge_across_texts_by_full_name_and_type(blank, first, second, n_facts):
    docs = [stating(blank, f"{name} sued [Acme|ORG].", "r", 1) for name in (first, second)]
    assert len(find_facts(docs)) == n_facts


def test_an_entity_is_never_related_to_itself(blank):
    doc = stating(blank, "[Acme|ORG] owns [ACME|ORG].", "r", 1)
    assert (doc._.facts, find_facts([doc])) == ([], [])


def test_a_table_of_aliases_merges_entities(blank, tmp_path):
    (table := tmp_path / "a.csv").write_text("Firms\nName;Alias\nIBM;Big Blue | I.B.M.\n")
    names = ["[big blue|PERSON]", "[I.B.M.|ORG]", "[IBM|ORG]"]
    docs = [stating(blank, f"{name} sued [Acme|ORG].", "r", 1) for name in names]
    [fact] = find_facts(docs, aliases=read_aliases(table))
    assert (fact.names, fact.types, fact.count) == (("IBM", "Acme"), ("ORG", "ORG"), 3)
    table.write_text("name,alias\nIBM,Blue\nJetBlue,blue\n")
    with pytest.raises(RelexError, match=r"a\.csv:3: 'blue' stands for 'JetBlue' here"):
        read_aliases(table)


@for_all(st.lists(st.sampled_from(["asserted", "ended", "negated", "uncertain"]), max_size=6))
def test_only_what_is_asserted_or_ended_counts_towards_a_fact(blank, statuses):
    markup = "Hi 😀. [Al Bo|PERSON] joined [Acme|ORG] {}."
    docs = [stating(blank, markup.format(n), "r", 1, each) for n, each in enumerate(statuses)]
    count = statuses.count("asserted") + statuses.count("ended")
    status = "ended" if "ended" in statuses else "asserted"
    facts = find_facts(docs)
    assert [(fact.status, fact.count) for fact in facts] == [(status, count)] * bool(count)
    for source in (source for fact in facts for source in fact.sources):
        text = docs[source.document - 1].text
        assert text[source.start : source.end] == source.text
        assert [text[start:end] for start, end in source.args] == ["Al Bo", "Acme"]
