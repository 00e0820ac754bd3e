"""Facts as the nodes and edges that every kind of graph file holds."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from ..facts import Fact
from .arcs import without_controls


class Node(NamedTuple):
    """An entity, or a `fact` of more than two arguments, which has an edge to each."""

    name: str
    type: str
    kb_id: str = ""
    fact: Fact | None = None


class Edge(NamedTuple):
    """A `fact` between two nodes, by their numbers. An edge to an argument is no fact itself."""

    source: int
    target: int
    label: str
    fact: Fact | None = None


def graph_elements(facts: Iterable[Fact]) -> tuple[list[Node], list[Edge]]:
    """The nodes and the edges, in the order of the facts."""
    nodes: list[Node] = []
    edges: list[Edge] = []
    numbers: dict[Hashable, int] = {}
    for fact in facts:
        entities = zip(fact.nodes, fact.names, fact.types, fact.kb_ids, strict=True)
        for key, name, entity_type, kb_id in entities:
            if numbers.setdefault(key, len(nodes)) == len(nodes):
                name, entity_type, kb_id = map(without_controls, (name, entity_type, kb_id or ""))
                nodes.append(Node(name, entity_type, kb_id))
        args, label = [numbers[key] for key in fact.nodes], without_controls(fact.label)
        if len(args) == 2:
            edges.append(Edge(args[0], args[1], label, fact))
        else:
            edges += (Edge(len(nodes), arg, f"arg{role}") for role, arg in enumerate(args, 1))
            nodes.append(Node(label, "relation", fact=fact))
    return nodes, edges


def fact_properties(fact: Fact | None) -> dict[str, str | int | float]:
    """What a node or an edge says of its fact, with the best piece of evidence."""
    if fact is None:
        return {}
    source = fact.sources[0]
    return {
        "score": fact.score,
        "count": fact.count,
        "status": fact.status,
        "time": without_controls(fact.time),
        "evidence": without_controls(source.text),
        "document": without_controls(str(source.document)),
        "start": source.start,
        "end": source.end,
    }
