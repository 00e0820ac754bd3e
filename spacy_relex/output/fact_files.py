"""The kinds of file that facts can be written to, by their suffix."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ..facts import Fact
from ..util.files import check_outputs
from . import neo4j, rdf, tables
from .graph import write_graph
from .graph_page import write_graph_page

WRITERS: dict[str, Callable[[Sequence[Fact], Path], None]] = {
    **dict.fromkeys(tables.SUFFIXES, tables.write_facts),
    ".html": write_graph_page,
    ".graphml": write_graph,
    **dict.fromkeys(rdf.FORMATS, rdf.write_rdf),
    ".neo4j": neo4j.write_neo4j,
}


def save_facts(facts: Sequence[Fact], path: Path) -> None:
    """Write facts as `spacy-relex facts` does. The suffix of `path` chooses the format.

    Example:
        >>> save_facts(find_facts([doc]), Path("graph.html"))
    """
    check_fact_output([], path, overwrite=True)
    WRITERS[path.suffix.lower()](facts, path)


def check_fact_output(inputs: Iterable[Path | None], path: Path, overwrite: bool) -> list[Path]:
    """Refuse an unknown format, or an output that would destroy something. Return its files."""
    if path.suffix.lower() == ".neo4j":
        return check_outputs(inputs, [path / name for name in neo4j.FILES], [".csv"], overwrite)
    return check_outputs(inputs, [path], WRITERS, overwrite)
