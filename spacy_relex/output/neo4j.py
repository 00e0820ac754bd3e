"""Facts as the two CSV files that `neo4j-admin database import` reads."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..facts import Fact
from ..util.files import writing
from .elements import fact_properties, graph_elements

FILES = ("nodes.csv", "relationships.csv")
#: The headings of a fact's properties. Those without a type are strings.
PROPERTIES = (
    *("score:double", "count:long", "status", "time"),
    *("evidence", "document", "start:long", "end:long"),
)


def write_neo4j(facts: Iterable[Fact], folder: Path) -> None:
    """Write `FILES` in a folder. A node's labels are Entity and its type, or else Fact."""
    nodes, edges = graph_elements(facts)
    node_rows = (
        [
            number,
            _labels(node.type, node.fact),
            node.name,
            node.type,
            node.kb_id,
            *_cells(node.fact),
        ]
        for number, node in enumerate(nodes)
    )
    edge_rows = ([edge.source, edge.target, edge.label, *_cells(edge.fact)] for edge in edges)
    _write(folder / FILES[0], [":ID", ":LABEL", "name", "type", "kb_id", *PROPERTIES], node_rows)
    _write(folder / FILES[1], [":START_ID", ":END_ID", ":TYPE", *PROPERTIES], edge_rows)


def _labels(entity_type: str, fact: Fact | None) -> str:
    # The importer parts labels at semicolons.
    return "Fact" if fact else f"Entity;{entity_type.replace(';', '_')}".rstrip(";")


def _cells(fact: Fact | None) -> list[object]:
    properties = fact_properties(fact)
    return [properties.get(heading.partition(":")[0], "") for heading in PROPERTIES]


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """These files aren't for spreadsheets: an apostrophe before "=" would get into the database."""
    with writing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        # By default, the importer refuses a cell with a line break.
        writer.writerows([" ".join(str(cell).splitlines()) for cell in row] for row in rows)
