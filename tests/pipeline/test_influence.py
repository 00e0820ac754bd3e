from xml.etree import ElementTree

import pytest

from spacy_relex import render
from spacy_relex.pipeline.influence import weigh_words
from tests.helpers import given, record, run, train, write

FILLERS = ["today", "again", "really", "then", "there", "soon"]


@pytest.fixture(scope="module")
def nlp():
    """Only the word "joined" tells a relation, wherever it stands between the names."""
    middles = [f"{a} {verb} {b}" for a in FILLERS for b in FILLERS for verb in ("joined", "", a)]
    records = [
        record(
            f"[Ada|PERSON] {' '.join(middle.split())} [Acme|ORG].",
            *[("works_for", 0, 1)] * ("joined" in middle),
        )
        for middle in middles
    ]
    return train(records, 30)


def test_the_word_that_tells_the_relation_weighs_most_whatever_the_white_space(nlp):
    doc = nlp(given(nlp, "It rained.\n\n[Ada|PERSON]  then\njoined soon [Acme|ORG]."))
    [(relation, weights)] = weigh_words(nlp, doc).items()
    assert [relation] == doc._.relations
    assert {doc[at].text: weight for at, weight in weights.items()} == {"joined": 1.0}


def test_a_missing_word_neither_joins_its_neighbours_nor_ends_a_sentence(nlp, monkeypatch):
    pipe, seen = nlp.get_pipe("relation_extractor"), []
    doc, score = nlp(given(nlp, "[Ada|PERSON], joined soon [Acme|ORG].")), pipe.score_candidates
    monkeypatch.setattr(pipe, "score_candidates", lambda docs: seen.extend(docs) or score(seen))
    weigh_words(nlp, doc)
    assert "Ada joined soon Acme." in [each.text for each in seen]
    assert {len(list(each.sents)) for each in seen} == {1}


def test_a_relation_that_the_pipeline_cant_score_has_no_shades(nlp):
    other = record("[Ada|PERSON] joined [Acme|ORG].", ("likes", 0, 1), ("works_for", 1, 0))
    assert 'class="relex-shade"' not in render([other, record("")], shade=nlp)


def test_render_shades_that_word(nlp, tmp_path):
    nlp.to_disk(tmp_path / "m")
    text = record("[Ada|PERSON] then joined soon [Acme|ORG].", ("works_for", 0, 1))
    paths = write(tmp_path / "a.jsonl", [text]), tmp_path / "a.html"
    run("render", *paths, "--shade", tmp_path / "m")
    page = paths[1].read_text("utf-8")
    svg = ElementTree.fromstring(page[page.index("<svg") : page.index("</figure>")])
    [(title, box)] = [each for each in svg.iter() if each.get("class") == "relex-shade"]
    [between] = [each for each in svg.iter() if each.text == "then joined soon"]
    left, middle = int(between.get("x")), int(box.get("x")) + int(box.get("width")) / 2
    assert title.text == "works_for(Ada, Acme)"
    assert middle == pytest.approx(left + int(between.get("textLength")) / 2, abs=5)
