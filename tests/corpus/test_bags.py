import pytest
import spacy
from thinc.api import Adam

from spacy_relex.corpus.bags import create_bags
from tests.helpers import given, record, triples, write

WORKS = ("works_for", 0, 1)


def test_a_bag_gathers_a_pair_across_texts_and_knows_nothing_else(blank, tmp_path):
    records = [
        record("Hi. [Al|P] joined [Acme|O] with [Bo|P]. Bye.", WORKS, complete=False),
        record("[ACME|O] pays [al|P]", ("works_for", 1, 0), ("owns", 0, 1)),
        record("[Cy|P] sued [Acme|O]. [Di|P] slept."),
    ]
    bags = sorted(
        create_bags(write(tmp_path / "a.jsonl", records))(blank), key=lambda each: each.text
    )
    first, second = (each.reference for each in bags)
    assert [sentence.text for sentence in bags[0].x.sents] == [
        "Al joined Acme with Bo.",
        "ACME pays al",
    ]
    assert triples(first) == [
        ("works_for", "Al", "Acme"),
        ("owns", "ACME", "al"),
        ("works_for", "al", "ACME"),
    ]
    assert (len(first.ents), first._.relations_complete, first._.unrelated) == (5, False, [])
    assert (second.text, second._.unrelated) == ("Cy sued Acme. ", [second.ents])


def test_a_huge_bag_is_sampled_anew_at_each_reading(blank, tmp_path):
    records = [record(f"[Al|P] joined [Acme|O] in {year}.", WORKS) for year in range(500)]
    corpus = create_bags(write(tmp_path / "a.jsonl", records), max_size=8)
    [first], [second] = corpus(blank), corpus(blank)
    assert len(first.y._.relations) == 8
    assert first.text != second.text


@pytest.mark.parametrize("strategy", ["at_least_one", "attention", "mean"])
def test_training_on_bags_fills_relations_for_one_text(tmp_path, strategy):
    records = []
    for name in ["Al", "Bo", "Cy", "Di", "Ed", "Flo"]:
        records += [
            record(f"[Acme|O] hired [{name}|P].", ("works_for", 1, 0)),
            record(f"[{name}|P] praised [Acme|O].", WORKS),
            record(f"[{name}|P] praised [Hooli|O]."),
        ]
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("relation_extractor", config={"bags": strategy})
    bags = list(create_bags(write(tmp_path / "a.jsonl", records))(nlp))
    optimizer = nlp.initialize(lambda: bags, sgd=Adam(0.01))
    for _ in range(40):
        nlp.update(bags, sgd=optimizer)
    assert triples(nlp(given(nlp, "[Acme|O] hired [Gus|P]."))) == [("works_for", "Gus", "Acme")]
    assert triples(nlp(given(nlp, "[Gus|P] praised [Hooli|O]."))) == []
