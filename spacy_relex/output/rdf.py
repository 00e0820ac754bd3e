"""Facts as RDF."""

# Otherwise `inspect.signature` would fail on the return type, whose library is imported late.
from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from ..doc.relation import FACTUAL
from ..facts import Fact
from ..facts.names import is_partial_name
from ..util.files import writing

if TYPE_CHECKING:
    from rdflib import Graph

#: rdflib's name for the format of each suffix.
FORMATS = {".ttl": "turtle", ".nt": "nt", ".jsonld": "json-ld"}
#: The start of every IRI of ours. It names no site, so nothing tries to fetch it.
BASE = "urn:relex:"


def to_rdf(facts: Iterable[Fact]) -> Graph:
    """The facts as an rdflib graph: a triple for each, and an `rdf:Statement` with its evidence.

    What is negated or uncertain, or has more than two arguments, only gets the statement. So no
    query takes it for a plain fact.

    Example:
        >>> query = "SELECT ?name { ?person relation:works_for/rdfs:label ?name }"
        >>> [str(name) for [name] in to_rdf(find_facts([doc])).query(query)]
        ['Acme']
    """
    from rdflib import RDF, RDFS, BNode, Graph, Literal, Namespace, URIRef

    graph = Graph()
    terms, relations, types = (Namespace(BASE + part) for part in ("term:", "relation:", "type:"))
    for prefix, namespace in [("relex", terms), ("relation", relations), ("type", types)]:
        graph.bind(prefix, namespace)

    def describe(subject: BNode | URIRef, **values: object) -> None:
        for name, value in values.items():
            if value not in ("", None):
                graph.add((subject, terms[name], Literal(value)))

    # Blank nodes get fresh ids in each run, so that the graphs of two runs can be merged.
    blank_nodes: dict[int, BNode] = {}
    for fact in facts:
        args = []
        for number, key, name, entity_type, kb_id in zip(
            fact.nodes, fact.keys, fact.names, fact.types, fact.kb_ids, strict=True
        ):
            node: BNode | URIRef
            if kb_id:
                node = URIRef(f"{BASE}id:{_quote(kb_id)}")
            elif is_partial_name(key, entity_type):
                node = blank_nodes.setdefault(number, BNode())
            else:
                node = URIRef(f"{BASE}entity:{_quote(entity_type)}:{_quote(key)}")
            graph.add((node, RDFS.label, Literal(name)))
            graph.add((node, RDF.type, types[_quote(entity_type)]))
            describe(node, kb_id=kb_id)
            args.append(node)
        predicate, statement = relations[_quote(fact.label)], BNode()
        if len(args) == 2 and fact.status in FACTUAL:
            graph.add((args[0], predicate, args[1]))
        graph.add((statement, RDF.type, RDF.Statement))
        graph.add((statement, RDF.predicate, predicate))
        roles = [RDF.subject, RDF.object, *(terms[f"arg{n}"] for n in range(3, len(args) + 1))]
        for role, node in zip(roles, args, strict=True):
            graph.add((statement, role, node))
        describe(
            statement, status=fact.status, time=fact.time, score=fact.score, mentions=fact.count
        )
        for source in fact.sources:
            graph.add((statement, terms["evidence"], passage := BNode()))
            describe(
                passage,
                text=source.text,
                document=source.document,
                start=source.start,
                end=source.end,
            )
    return graph


def write_rdf(facts: Iterable[Fact], path: Path) -> None:
    """Write the facts in the format of the file's suffix."""
    with writing(path) as temporary, temporary.open("wb") as file:
        to_rdf(facts).serialize(file, FORMATS[path.suffix.lower()], encoding="utf-8")


def _quote(name: str) -> str:
    return quote(name, safe="")
