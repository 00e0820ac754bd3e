"""`doc._.facts`: the relations of one Doc, merged by their entities."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from spacy.tokens import Doc, Span

from ..doc.entries import register_extension
from ..doc.relation import FACTUAL, Relation, Status
from ..doc.storage import get_relations, register_relations
from ..util.errors import RelexError
from .entities import Entity, EntityIndex, get_entities, get_entity
from .merging import identify_fact, merge_statuses


@dataclass(frozen=True)
class DocFact:
    """A relation between entities that a Doc asserts. `doc._.facts` lists these.

    Attributes:
        label: The relation's label.
        args: The entities, in role order.
        score: That of the best evidence.
        status: "asserted", or "ended" if any of the evidence says so.
        evidence: The relations that state it, in text order.

    Example:
        >>> [fact] = doc._.facts
        >>> fact.head.name, fact.label, fact.tail.name, fact.status
        ('Ada Byron', 'works_for', 'Acme', 'asserted')
    """

    label: str
    args: tuple[Entity, ...]
    score: float
    status: Status
    evidence: tuple[Relation, ...]

    @property
    def head(self) -> Entity:
        """The first entity of a pair. It raises if there are more than two."""
        return self._pair()[0]

    @property
    def tail(self) -> Entity:
        """The second entity of a pair. It raises if there are more than two."""
        return self._pair()[1]

    def _pair(self) -> tuple[Entity, ...]:
        if len(self.args) != 2:
            raise RelexError(f"{self} has more than a head and a tail: use .args")
        return self.args

    def __repr__(self) -> str:
        names = ", ".join(repr(entity.name) for entity in self.args)
        return f"{self.label}({names}, score={self.score:.2f}, status={self.status!r})"


def get_facts(doc: Doc) -> list[DocFact]:
    """`doc._.facts`, in the order of their first evidence."""
    relations = [each for each in get_relations(doc) if each.status in FACTUAL]
    index = EntityIndex(doc, relations)
    args: dict[Hashable, tuple[Entity, ...]] = {}
    evidence: dict[Hashable, list[Relation]] = defaultdict(list)
    for each in relations:
        entities = tuple(filter(None, map(index, each.args)))
        if key := identify_fact(each.label, entities, each.status, symmetric=each.symmetric):
            args.setdefault(key, entities)
            evidence[key].append(each)
    return [
        DocFact(
            label=stated[0].label,
            args=args[key],
            score=max(each.score for each in stated),
            status=merge_statuses(each.status for each in stated),
            evidence=tuple(stated),
        )
        for key, stated in evidence.items()
    ]


def register_extensions(*, take_over: bool = False) -> None:
    """Register all our extensions. Another library's are only replaced with `take_over`."""
    register_relations(take_over=take_over)
    register_extension(Doc, "entities", get_entities, take_over=take_over)
    register_extension(Doc, "facts", get_facts, take_over=take_over)
    register_extension(Span, "entity", get_entity, take_over=take_over)
