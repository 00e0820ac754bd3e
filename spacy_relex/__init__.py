"""Relation extraction as a native spaCy component."""

from .candidates.protocols import Extractor, Suggester
from .doc.relation import Relation
from .doc.storage import register_extensions
from .output.graph import to_graph
from .output.page import display, render
from .output.tables import to_rows
from .util.errors import RelexError

register_extensions()

__all__ = [
    "Extractor",
    "Relation",
    "RelexError",
    "Suggester",
    "display",
    "render",
    "to_graph",
    "to_rows",
]
