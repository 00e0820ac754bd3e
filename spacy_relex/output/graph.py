"""Facts as a networkx graph, and as GraphML."""

# Otherwise `inspect.signature` would fail on the return type, whose library is imported late.
from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.tokens import Doc

from ..doc.relation import FACTUAL
from ..facts import Fact, find_facts
from ..util.files import writing
from .elements import fact_properties, graph_elements

if TYPE_CHECKING:
    from networkx import MultiDiGraph


def to_graph(
    docs: Doc | Iterable[Doc],
    symmetric: Collection[str] = (),
    *,
    statuses: Collection[str] = FACTUAL,
    aliases: Mapping[str, str] | None = None,
) -> MultiDiGraph:
    """The facts in the Docs as a networkx graph: a node for each entity, an edge for each fact.

    It takes one Doc or several. The other arguments are those of `find_facts`.

    Example:
        >>> list(to_graph(doc).edges(data="label"))
        [('Ada Byron', 'Acme', 'works_for')]
    """
    docs = [docs] if isinstance(docs, Doc) else docs
    return fact_graph(find_facts(docs, symmetric, statuses=statuses, aliases=aliases))


def fact_graph(facts: Iterable[Fact]) -> MultiDiGraph:
    """A node's id is its name, with a number after it if another node has that name."""
    from networkx import MultiDiGraph

    graph: MultiDiGraph = MultiDiGraph()
    nodes, edges = graph_elements(facts)
    ids = []
    for number, node in enumerate(nodes):
        node_id = node.name
        while node_id in graph:
            node_id += f" ({number})"
        ids.append(node_id)
        data = fact_properties(node.fact) | ({"kb_id": node.kb_id} if node.kb_id else {})
        graph.add_node(node_id, label=node.name, type=node.type, **data)
    # GraphML takes an edge's key for its id, which must be unique in the graph.
    for key, (source, target, label, fact) in enumerate(edges):
        graph.add_edge(ids[source], ids[target], key=key, label=label, **fact_properties(fact))
    return graph


def write_graph(facts: Iterable[Fact], path: Path) -> None:
    """Write the facts as a GraphML file."""
    from networkx import write_graphml

    with writing(path) as temporary:
        write_graphml(fact_graph(facts), temporary)
