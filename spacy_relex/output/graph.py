"""Facts as a networkx graph, and as GraphML."""

from collections.abc import Collection, Iterable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.tokens import Doc

from ..facts import Fact, find_facts
from ..util.files import writing
from .arcs import without_controls

if TYPE_CHECKING:
    from networkx import MultiDiGraph


def to_graph(docs: Doc | Iterable[Doc], symmetric: Collection[str] = ()) -> "MultiDiGraph":
    """The facts in the Docs as a networkx graph: a node for each entity, an edge for each fact.

    Args:
        docs: One Doc or several.
        symmetric: The labels without a direction.

    Example:
        >>> list(to_graph(doc).edges(data="label"))
        [('Ada Byron', 'Acme', 'works_for')]
    """
    return fact_graph(find_facts([docs] if isinstance(docs, Doc) else docs, symmetric))


def fact_graph(facts: Iterable[Fact]) -> "MultiDiGraph":
    """A node is an entity's name. A fact of more arguments is a node too, with an edge to each."""
    from networkx import MultiDiGraph

    graph: MultiDiGraph = MultiDiGraph()
    nodes: dict[object, str] = {}
    numbers = count()

    def add_node(key: object, name: str, **data: object) -> str:
        if key not in nodes:
            name = without_controls(name)
            nodes[key] = f"{name} ({len(nodes)})" if name in graph else name
            graph.add_node(nodes[key], label=name, **data)
        return nodes[key]

    for fact in facts:
        entities = zip(fact.keys, fact.names, fact.types, strict=True)
        args = [add_node(key, name, type=without_controls(kind)) for key, name, kind in entities]
        label, evidence = without_controls(fact.label), without_controls(fact.evidence[0])
        data = {"score": fact.score, "count": fact.count, "evidence": evidence}
        # GraphML takes an edge's key for its id, which must be unique in the graph.
        if len(args) == 2:
            graph.add_edge(args[0], args[1], key=next(numbers), label=label, **data)
        else:
            hub = add_node((label, fact.keys), label, type="relation", **data)
            for role, arg in enumerate(args, 1):
                graph.add_edge(hub, arg, key=next(numbers), label=f"arg{role}")
    return graph


def write_graph(facts: Iterable[Fact], path: Path) -> None:
    """Write the facts as a GraphML file."""
    from networkx import write_graphml

    with writing(path) as temporary:
        write_graphml(fact_graph(facts), temporary)
