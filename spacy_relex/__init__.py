"""Relation extraction as a native spaCy component."""

from .errors import RelexError
from .output.graph import to_graph
from .output.page import display, render
from .output.tables import to_rows
from .relation import Relation, register_extensions

register_extensions()

__all__ = ["Relation", "RelexError", "display", "render", "to_graph", "to_rows"]
