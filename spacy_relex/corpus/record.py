"""One text with its annotation: a line of the native format."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, model_validator

from ..doc.relation import Status
from ..util.errors import at
from ..util.streams import batches

BATCH_CHARACTERS = 50_000

Args = Annotated[list[int], Field(min_length=2)]


class SpanRecord(BaseModel, coerce_numbers_to_str=True):
    """A span by character offsets."""

    start: int
    end: int
    label: str | None = None
    kb_id: str | None = None
    #: If given, it is held against the offsets.
    text: str | None = None


class RelationRecord(BaseModel, coerce_numbers_to_str=True):
    """A relation whose `args` are indices into its record's spans, in role order."""

    args: Args
    label: str = Field(min_length=1)
    score: float | None = Field(default=None, ge=0, le=1)
    #: None stands for "asserted".
    status: Status | None = None
    time: SpanRecord | None = None
    symmetric: bool | None = None


class EntityRelationRecord(BaseModel, coerce_numbers_to_str=True):
    """A fact whose `args` are the `kb_id`s of its head and its tail."""

    args: tuple[str, str]
    label: str = Field(min_length=1)


class MentionRecord(BaseModel):
    """A mention by character offsets. It is `added` if no recogniser has found it."""

    start: int
    end: int
    added: bool | None = None


class EntityRecord(BaseModel, coerce_numbers_to_str=True):
    """An entity with all its mentions in one text."""

    name: str = Field(min_length=1)
    label: str | None = None
    kb_id: str | None = None
    mentions: list[MentionRecord] = Field(min_length=1)


class Record(BaseModel):
    """One text with its annotation: a line of the corpus format, as a pydantic model.

    `docs/data.md` describes the fields.

    Example:
        >>> Record(id=7, text="No one.", relations=[]).to_line()
        '{"id":7,"text":"No one.","relations":[]}\\n'
    """

    id: str | int | None = None
    text: str
    tokens: list[str] | None = None
    heads: list[int] | None = None
    deps: list[str] | None = None
    tags: list[str] | None = None
    spans: list[SpanRecord] = Field(default_factory=list)
    relations: list[RelationRecord] = Field(default_factory=list)
    entity_relations: list[EntityRelationRecord] | None = None
    entities: list[EntityRecord] | None = None
    complete: bool = True
    annotated_for: list[str] | None = None
    unrelated: list[Args] = Field(default_factory=list)
    meta: Any = None

    #: The file and line that the record came from, for messages.
    place: str = Field(default="", exclude=True)

    @model_validator(mode="after")
    def _check(self) -> Self:
        try:
            self.text.encode()
        except UnicodeEncodeError:
            # JSON can hold half of a surrogate pair, which spaCy can't.
            raise ValueError("the text has half of a UTF-16 character") from None
        if self.entity_relations is not None:
            self._check_entity_relations()
        elif self.model_fields_set.isdisjoint(["relations", "complete"]):
            self.complete = False  # Nobody has looked for relations.
        if self.annotated_for:
            self.complete = False
        times = [relation.time for relation in self.relations if relation.time]
        for span in [*self.spans, *times]:
            self._check_span(span.start, span.end, span.text)
        for mention in (each for entity in self.entities or () for each in entity.mentions):
            self._check_span(mention.start, mention.end, None)
        for args in [*(relation.args for relation in self.relations), *self.unrelated]:
            if not all(0 <= arg < len(self.spans) for arg in args):
                raise ValueError(
                    f"the arguments {args} name a span that doesn't exist: there are "
                    f"{len(self.spans)}, numbered from 0"
                )
            if len(set(args)) < len(args):
                raise ValueError(f"the arguments {args} name one span twice")
        for name in ("heads", "deps", "tags"):
            values = getattr(self, name)
            if values is not None and len(values) != len(self.tokens or ()):
                raise ValueError(f"`{name}` needs `tokens`, and one value for each of them")
        if self.heads and not all(0 <= head < len(self.heads) for head in self.heads):
            raise ValueError("`heads` must be token numbers, from 0")
        return self

    def _check_entity_relations(self) -> None:
        if self.relations:
            raise ValueError("a text has either `relations` or `entity_relations`, not both")
        for head, tail in (each.args for each in self.entity_relations or ()):
            if head == tail:
                raise ValueError(f"an entity relation names {head!r} twice")

    def _check_span(self, start: int, end: int, expected: str | None) -> None:
        if not 0 <= start < end <= len(self.text):
            raise ValueError(
                f"the span {start}-{end} is empty or lies outside the text, which has "
                f"{len(self.text)} characters"
            )
        words = self.text[start:end]
        if expected is not None and expected.split() != words.split():
            raise ValueError(
                f"the span {start}-{end} should be {expected!r}, but the text there is {words!r}"
            )
        if words.isspace():
            raise ValueError(f"the span {start}-{end} holds only white space")

    @property
    def has_spans(self) -> bool:
        """Whether `spans` was given. An empty list says there are none; a missing one, nothing."""
        return "spans" in self.model_fields_set

    @property
    def all_relations(self) -> list[RelationRecord | EntityRelationRecord]:
        """The relations, whether they are between spans or between entities."""
        return [*self.relations, *(self.entity_relations or ())]

    def drop_labels(self, labels: Collection[str]) -> None:
        """Remove the relations that have these labels."""
        self.relations = [each for each in self.relations if each.label not in labels]
        if facts := self.entity_relations:
            self.entity_relations = [each for each in facts if each.label not in labels]

    def to_line(self) -> str:
        """The record as a line of JSON, with its line ending."""
        needless = {"complete"} if self.complete else set()
        needless.update(() if self.unrelated else ["unrelated"])
        needless.update(() if self.entity_relations is None else ["relations"])
        needless.update(() if self.has_spans else ["spans"])
        return self.model_dump_json(exclude=needless, exclude_none=True) + "\n"


def parse_record(place: str, fields: dict[str, Any]) -> Record:
    """Validate a JSON object as a record. An error names `place`, its file and line."""
    with at(place):
        return Record.model_validate({**fields, "place": place})


def record_batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Group records into batches of about `BATCH_CHARACTERS`."""
    return batches(records, lambda record: len(record.text) + 1, BATCH_CHARACTERS)


def count_labels(records: Iterable[Record]) -> Counter[str]:
    """The number of relations of each label."""
    return Counter(relation.label for record in records for relation in record.all_relations)
