"""Relation extraction as a native spaCy component."""

from .errors import RelexError
from .relation import Relation, register_extensions

register_extensions()

__all__ = ["Relation", "RelexError"]
