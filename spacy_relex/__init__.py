"""Relation extraction as a native spaCy component."""

from .candidates.protocols import Extractor, Suggester
from .doc.relation import Relation
from .facts.doc_facts import DocFact, register_extensions
from .facts.entities import Entity
from .output.graph import to_graph
from .output.page import display, render
from .output.tables import to_rows
from .pipeline.loading import load
from .util.errors import RelexError

register_extensions()

__all__ = [
    "DocFact",
    "Entity",
    "Extractor",
    "Relation",
    "RelexError",
    "Suggester",
    "display",
    "load",
    "render",
    "to_graph",
    "to_rows",
]
