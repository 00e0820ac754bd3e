"""A Doc's relations as plain values between entities, which can outlive the Doc."""

from typing import NamedTuple

from pydantic import TypeAdapter
from spacy.tokens import Doc

from ..doc.layout import find_passages
from ..doc.relation import Status, offsets
from ..doc.storage import get_relations
from .entities import EntityIndex


class Evidence(NamedTuple):
    """A passage that states a fact. All offsets count the characters of its document's text.

    Attributes:
        text: The sentences from the first argument to the last.
        document: The document's id: a file's name, a record's `id`, or else its number from 1.
        start: Where the passage starts.
        end: Where it ends.
        args: The start and the end of each argument.
        score: The relation's.
        status: What this passage says of the fact.
        time: The words that say when, or "".

    Example:
        >>> [evidence] = find_facts([doc])[0].sources
        >>> evidence.document, evidence.args
        (1, ((0, 9), (17, 21)))
    """

    text: str
    document: str | int
    start: int
    end: int
    args: tuple[tuple[int, int], ...]
    score: float
    status: Status
    time: str


class Argument(NamedTuple):
    """An entity as one document knows it. `number` tells it from the others of that document."""

    name: str
    label: str
    kb_id: str | None
    number: int


class Statement(NamedTuple):
    """One relation in one document."""

    label: str
    args: tuple[Argument, ...]
    symmetric: bool
    evidence: Evidence


#: Makes a Statement again of the nested lists that JSON has turned it into.
parse_statement = TypeAdapter(Statement).validate_python


def find_statements(doc: Doc, document: str | int) -> list[Statement]:
    """A Statement for each of `doc._.relations`, in the same order."""
    if not (relations := get_relations(doc)):
        return []
    index = EntityIndex(doc, relations)
    arguments = {
        entity: Argument(entity.name, entity.label, entity.kb_id, number)
        for number, entity in enumerate(index.entities)
    }
    passages = find_passages(doc, [relation.args for relation in relations])
    return [
        Statement(
            relation.label,
            tuple(arguments[entity] for arg in relation.args if (entity := index(arg))),
            relation.symmetric,
            Evidence(
                text=passage.text,
                document=document,
                start=passage.start_char,
                end=passage.end_char,
                args=offsets(relation.args),
                score=relation.score,
                status=relation.status,
                time=relation.time.text if relation.time else "",
            ),
        )
        for relation, passage in zip(relations, passages, strict=True)
    ]
