import csv

import networkx
import pytest
import rdflib
from playwright.sync_api import sync_playwright

from tests.helpers import BROWSER, needs_browser, record, run, write

NAME = "=</script><img src=x onerror=\"document.title='ran'\">, \\ $data 😀"


@pytest.fixture
def save(tmp_path):
    records = [
        record(f"[{NAME}|ORG] hired\n[Ada Berg|PERSON].", ("works for", 1, 0), id="a.txt"),
        record("[Ada Berg|ORG] won't buy [Teal|ORG].", ("acquired", 0, 1)),
        record("[Teal|ORG] sold [Oak|ORG] to [Berg|PERSON].", ("sale", 0, 1, 2)),
    ]
    records[1].relations[0].status = "negated"

    def save(name):
        run("facts", write(tmp_path / "in.jsonl", records), tmp_path / name, "--status", "all")
        return tmp_path / name

    return save


def test_graphml_keeps_namesakes_apart_and_says_where_a_fact_stands(save):
    graph = networkx.read_graphml(save("a.graphml"))
    assert [data["type"] for _, data in graph.nodes(data=True) if data["label"] == "Ada Berg"] == [
        "PERSON",
        "ORG",
    ]
    edge = graph.edges["Ada Berg", NAME]
    assert (edge["status"], edge["document"], edge["start"]) == ("asserted", "a.txt", 0)


def test_neo4j_gets_exact_names_and_one_line_for_each_row(save):
    folder = save("a.neo4j")
    nodes, edges = (
        list(csv.DictReader((folder / name).read_text("utf-8").splitlines()))
        for name in ("nodes.csv", "relationships.csv")
    )
    by_id = {node[":ID"]: (node["name"], node[":LABEL"]) for node in nodes}
    found = [(by_id[e[":START_ID"]], e[":TYPE"], by_id[e[":END_ID"]], e["status"]) for e in edges]
    assert found[:3] == [
        (("Ada Berg", "Entity;PERSON"), "works for", (NAME, "Entity;ORG"), "asserted"),
        (("Ada Berg", "Entity;ORG"), "acquired", ("Teal", "Entity;ORG"), "negated"),
        (("sale", "Fact"), "arg1", ("Teal", "Entity;ORG"), ""),
    ]
    assert edges[0]["evidence"] == f"{NAME} hired Ada Berg."
    assert "exists" in run("facts", folder.with_name("in.jsonl"), folder, code=1)


@pytest.mark.parametrize("suffix", [".ttl", ".nt", ".jsonld"])
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_in_rdf_a_denial_is_no_plain_triple(save, suffix):
    graph = rdflib.Graph().parse(save(f"a{suffix}"))
    label = lambda node: str(graph.value(node, rdflib.RDFS.label))  # noqa: E731
    plain = [
        (label(s), str(p), label(o)) for s, p, o in graph if p.startswith("urn:relex:relation")
    ]
    assert plain == [("Ada Berg", "urn:relex:relation:works%20for", NAME)]
    statuses = graph.objects(None, rdflib.URIRef("urn:relex:term:status"))
    assert sorted(map(str, statuses)) == ["asserted", "asserted", "negated"]


@needs_browser
def test_in_a_browser_search_finds_an_edge_and_a_click_shows_its_sentence(save):
    url, events = save("a.html").as_uri(), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page()
        page.on("pageerror", events.append)
        page.on("request", lambda request: events.append(request.url))
        page.goto(url)
        assert page.inner_text("#summary").startswith("3 facts about 6 entities")
        page.fill("#search", "ACQUIRED teal")
        assert page.locator("summary").all_inner_texts() == ["Ada Berg acquired Teal (negated)"]
        page.fill("#search", "")
        # The layout moves until it has settled, and the library looks for edges only now and then.
        for _ in range(40):
            at = page.evaluate("graph.graph2ScreenCoords(...Object.values(middleOf(links[0])))")
            page.mouse.move(at["x"], at["y"])
            page.wait_for_timeout(300)
            page.mouse.click(at["x"], at["y"])
            page.wait_for_timeout(100)
            if page.locator("mark").all_text_contents() == [NAME, "Ada Berg"]:
                break
        assert page.locator("cite").all_inner_texts() == [f"a.txt, characters 0–{len(NAME) + 16}"]
        assert (page.title(), page.locator("img").count(), events) == ("a", 0, [url])
