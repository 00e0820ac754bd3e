import csv
import re
from itertools import combinations
from xml.etree import ElementTree

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright
from spacy.training import Example

from spacy_relex import render, to_graph, to_rows
from spacy_relex.corpus.docs import record_to_doc
from spacy_relex.corpus.record import SpanRecord
from spacy_relex.output.arcs import Arc, draw
from spacy_relex.scoring.mistakes import find_mistakes
from tests.helpers import BROWSER, TOY, needs_browser, record, run, write

SCRIPT = "<script>document.title='ran'</script>"
PARAGRAPH = record(
    "".join(f"Then [Person {n}|PERSON] went to work for [Firm {n}|ORG]. " for n in range(10)),
    *(("works_for", 2 * n, 2 * n + 1) for n in range(10)),
    *(("knows", 2 * n, (2 * n + 6) % 20) for n in range(10)),
    ("meeting", 0, 2, 3),
)


@given(st.text("aW \n甲<&\0", min_size=4, max_size=300), st.data())
def test_a_drawing_is_xml_and_has_all_of_the_text(text, data):
    starts = data.draw(st.lists(st.integers(0, len(text) - 3), min_size=2, max_size=5))
    spans = [SpanRecord(start=start, end=start + 3, label="<") for start in starts]
    svg = ElementTree.fromstring(draw(text, spans, [Arc(range(len(spans)), "&")]))
    words = "".join(each.text for each in svg.iter() if "textLength" in each.attrib)
    assert "".join(words.split()) == "".join(text.replace("\0", " ").split())


@needs_browser
def test_in_a_browser_nothing_overlaps_and_markup_stays_text(tmp_path):
    hostile = record(f"[{SCRIPT}|X] met [Bo|Y].", (SCRIPT, 0, 1), id=SCRIPT)
    run("render", write(tmp_path / "a.jsonl", [PARAGRAPH, hostile]), tmp_path / "a.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page()
        page.goto((tmp_path / "a.html").as_uri())
        assert (page.title(), page.locator("script").count()) == ("a.jsonl", 0)
        assert page.inner_text("body").count(SCRIPT) == 3
        boxes = page.eval_on_selector_all(
            "text[text-anchor]", "all => all.map(each => each.getBoundingClientRect().toJSON())"
        )
    assert len(boxes) > 40
    for a, b in combinations(boxes, 2):
        sides = [("right", "left"), ("bottom", "top")]
        assert any(min(a[high], b[high]) - max(a[low], b[low]) < 1 for high, low in sides)


def test_render_takes_a_doc(blank):
    assert "<title>works_for(Ada Byron, Acme)</title>" in render(record_to_doc(TOY[0], blank))


def test_kinds_of_mistakes(blank):
    text = "[a|X] [b|X] [c|X] [d|X]"
    gold = record(text, ("r", 0, 1), ("r", 0, 2), ("r", 0, 3), ("r", 1, 2), ("both", 2, 3))
    ours = record(text, ("r", 0, 1), ("r", 2, 0), ("s", 0, 3), ("r", 1, 3), ("both", 3, 2))
    example = Example(record_to_doc(ours, blank), record_to_doc(gold, blank))
    kinds = [mistake.kind for mistake in find_mistakes(example, symmetric=["both"])]
    assert kinds == ["reversed", "wrong label", "spurious", "missed"]


def test_a_missed_entity_is_told_from_a_missed_relation(blank):
    gold = record("[a|X] [b|X] [c d|X]", ("r", 0, 1), ("r", 0, 2))
    ours = record_to_doc(record("[a|X] [b|X] c [d|X]"), blank)
    mistakes = find_mistakes(Example(ours, record_to_doc(gold, blank)))
    assert [mistake.kind for mistake in mistakes] == ["missed", "missed entity"]


def test_evaluate_writes_the_mistakes(saved, tmp_path):
    wrong = [record("So. [Initech|ORG] hired [Bob|PERSON].", ("works_for", 0, 1)), TOY[0]]
    run("evaluate", saved, write(tmp_path / "a.jsonl", wrong), "--errors", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert re.findall(r">(\d \w+)</b>", page) == ["0 missed", "0 spurious", "1 reversed"]
    assert (page.count("<figure>"), "So." in page) == (1, False)


def test_rows_and_graphs_of_any_arity(blank):
    triple = record("So. [a|X] [b|Y] [c|Z]", ("r", 2, 0, 1), id="x")
    docs = [record_to_doc(each, blank) for each in (TOY[0], TOY[0], triple)]
    _, pair, three = to_rows(docs)
    assert (pair["id"], pair["head"], pair["tail_type"], pair["tail_start"]) == (
        2,
        "Ada Byron",
        "ORG",
        17,
    )
    assert (three["id"], three["head"], three["arg3"]) == ("x", "c", "b")
    graph = to_graph(docs)
    assert [each["count"] for each in graph["Ada Byron"]["Acme"].values()] == [2]
    assert list(graph["r"]) == ["c", "a", "b"]


@pytest.mark.parametrize("command", ["extract", "facts"])
def test_commands_write_tables_and_graphs(saved, tmp_path, command):
    source = write(tmp_path / "a.jsonl", TOY)
    for name in ("a.csv", "a.graphml"):
        run(command, saved, source, tmp_path / name)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        rows = {(row["head"], row["tail"], row["label"]) for row in csv.DictReader(file)}
    assert rows == set(networkx.read_graphml(tmp_path / "a.graphml").edges(data="label"))
    assert ("Bob", "Initech", "works_for") in rows
