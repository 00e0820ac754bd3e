"""What a model tells apart: its labels, its classes, and the types that each class takes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ..doc.layout import Bools, Ints
from ..doc.spans import UNTYPED
from ..util.errors import RelexError, listing
from .rules import Rules


class RelationClass(NamedTuple):
    """A label in one direction: what one column of a model's scores stands for.

    `order[r]` tells which of a candidate's arguments fills role `r`. For a pair in text order,
    (0, 1) makes the earlier span the head, and (1, 0) the later one.
    """

    label: str
    order: tuple[int, ...]


@dataclass(frozen=True)
class Schema:
    """The labels, entity types and candidate rules of a model.

    Each tuple of spans is scored once, and gets a score for every class: every label in every
    direction.

    Attributes:
        labels: The relation labels.
        symmetric: Those that have no direction, and so only one class.
        entity_types: The span labels of the training data. They are numbered from 1; 0 is any
            other.
        multi_label: Whether a candidate can have several classes at once.
        rules: Which tuples are candidates.
        predicts_types: Whether the spans' types are the model's output, rather than its input.
        relates_entities: Whether the model scores pairs of entities, each from all its mentions.
    """

    labels: list[str]
    symmetric: list[str]
    entity_types: list[str]
    multi_label: bool
    rules: Rules
    predicts_types: bool = False
    relates_entities: bool = False

    def __post_init__(self) -> None:
        if self.rules.spans != "given" and not self.predicts_types:
            raise RelexError(
                f"candidates.spans = {self.rules.spans!r} needs a model that predicts entity "
                "types, such as spacy-relex.JointCRF.v1."
            )
        for setting, labels in (("symmetric", self.symmetric), ("types", self.rules.types)):
            self.require_labels(labels, f"The setting `{setting}`")
        for label, signatures in self.rules.types.items():
            for types in signatures:
                if len(types) != self.rules.arity or not set(types) <= set(self.entity_types):
                    raise RelexError(
                        f"candidates.types gives {types} for {label!r}, but needs "
                        f"{self.rules.arity} of these entity types: {listing(self.entity_types)}."
                    )

    def require_labels(self, labels: Iterable[str], source: str) -> None:
        """Refuse labels that the model doesn't have. `source` says where they were named."""
        if unknown := set(labels) - set(self.labels):
            raise RelexError(
                f"{source} names {listing(unknown)}, but the model's relation labels are "
                f"{listing(self.labels)}."
            )

    @cached_property
    def classes(self) -> list[RelationClass]:
        """Every label in every direction, in the order of the model's scores."""
        orders = list(permutations(range(self.rules.arity)))
        return [
            RelationClass(label, order)
            for label in self.labels
            for order in (orders[:1] if label in self.symmetric else orders)
        ]

    def class_id(self, label: str, order: Sequence[int]) -> int:
        """The column of the scores for a label in one direction."""
        return self._class_ids[label, tuple(sorted(order) if label in self.symmetric else order)]

    @property
    def is_typed(self) -> bool:
        """Whether types matter. A model that was trained without any takes every span."""
        return not set(self.entity_types) <= {UNTYPED}

    def type_id(self, entity_type: str) -> int:
        """An entity type's number, or 0 for an unknown one. Without types, every span has 1."""
        return self._type_ids.get(entity_type or UNTYPED, 0) if self.is_typed else 1

    @cached_property
    def needed_types(self) -> frozenset[int]:
        """The ids of the types that some label takes."""
        if set(self.labels) - set(self.rules.types):
            return frozenset(range(len(self.entity_types) + 2))
        signatures = (types for group in self.rules.types.values() for types in group)
        return frozenset(self.type_id(name) for types in signatures for name in types)

    def allowed(self, types: Ints) -> Bools:
        """For candidates' types (candidates, arity), the possible classes (candidates, classes)."""
        codes, masks = self._masks
        wanted = self._encode(types)
        rows = np.searchsorted(codes, wanted)
        return masks[np.where(codes[rows] == wanted, rows, -1)]

    @cached_property
    def _masks(self) -> tuple[Ints, Bools]:
        """The sorted codes of the type tuples in the rules, and the classes that each allows.

        The last row is for all other tuples.
        """
        unrestricted = np.array([label not in self.rules.types for label, _ in self.classes])
        masks: dict[int, Bools] = defaultdict(unrestricted.copy)
        for label, signatures in self.rules.types.items():
            for types in signatures:
                for order in permutations(range(self.rules.arity)):
                    ids = np.empty(len(order), np.int64)
                    ids[list(order)] = [self.type_id(name) for name in types]
                    masks[int(self._encode(ids))][self.class_id(label, order)] = True
        codes = [*sorted(masks), np.iinfo(np.int64).max]
        return np.array(codes), np.stack([masks[code] for code in codes])

    def _encode(self, types: Ints) -> Ints:
        return types @ (len(self.entity_types) + 2) ** np.arange(self.rules.arity)

    @cached_property
    def _class_ids(self) -> dict[tuple[str, tuple[int, ...]], int]:
        return {entry: index for index, entry in enumerate(self.classes)}

    @cached_property
    def _type_ids(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.entity_types, 1)}
