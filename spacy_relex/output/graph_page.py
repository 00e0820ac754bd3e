"""Facts as one HTML page that draws their graph, and needs no other file and no network."""

import json
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from ..facts import Fact
from ..facts.statements import Evidence
from ..util.files import writing
from .arcs import as_text
from .elements import graph_elements

_STATIC = files(__package__) / "static"
#: The static files that `graph.html` takes in, by their placeholders.
_PARTS = {
    "style": "graph.css",
    "licence": "force-graph.LICENSE",
    "library": "force-graph.min.js",
    "script": "graph.js",
}


def write_graph_page(facts: Iterable[Fact], path: Path) -> None:
    """Write the page. A click on an edge shows the sentences that state its fact."""
    nodes, edges = graph_elements(facts)
    data = {
        "nodes": [
            {"id": number, "name": node.name, "type": node.type, "fact": _describe(node.fact)}
            for number, node in enumerate(nodes)
        ],
        "links": [edge._asdict() | {"fact": _describe(edge.fact)} for edge in edges],
    }
    page = Template((_STATIC / "graph.html").read_text("utf-8")).substitute(
        {name: (_STATIC / file).read_text("utf-8") for name, file in _PARTS.items()},
        title=as_text(path.stem),
        # Without "<", no text can end the script element that holds it.
        data=json.dumps(data, ensure_ascii=False).replace("<", "\\u003c"),
    )
    with writing(path) as temporary:
        temporary.write_text(page, encoding="utf-8")


def _describe(fact: Fact | None) -> dict[str, Any] | None:
    if fact is None:
        return None
    return {
        "label": fact.label,
        "names": fact.names,
        "symmetric": fact.symmetric,
        "status": fact.status,
        "time": fact.time,
        "score": round(fact.score, 2),
        "count": fact.count,
        "sources": [
            {"document": each.document, "start": each.start, "end": each.end, "pieces": _cut(each)}
            for each in fact.sources
        ],
    }


def _cut(evidence: Evidence) -> list[str]:
    """The passage in pieces, of which every second one is an argument.

    It is cut here because JavaScript would count an emoji as two characters.
    """
    pieces, position = [], 0
    for start, end in sorted(evidence.args):
        start, end = (max(offset - evidence.start, position) for offset in (start, end))
        pieces += [evidence.text[position:start], evidence.text[start:end]]
        position = end
    return [*pieces, evidence.text[position:]]
