"""The entities of a Doc: a resolver's, and without one, its spans grouped by id or name."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from spacy.tokens import Doc, Span

from ..doc.mentions import Referent, find_mention, get_mentions
from ..doc.relation import Relation
from ..doc.spans import with_arguments
from ..doc.storage import get_relations
from .names import kb_id_of, name_key, plain_name


@dataclass(frozen=True)
class Entity:
    """A person, a company or another thing that a Doc mentions. `doc._.entities` lists these.

    Attributes:
        name: Its fullest name in the text, without an article or a possessive.
        label: Its entity type.
        kb_id: Its id in a knowledge base, or None.

    Example:
        >>> entity = doc[0:2]._.entity
        >>> entity.name, entity.label, entity.mentions
        ('Ada Byron', 'PERSON', (Ada Byron,))
    """

    name: str
    label: str
    kb_id: str | None
    _id: str = field(repr=False)
    _find_mentions: Callable[[], Iterable[Span]] = field(repr=False, compare=False)

    @property
    def mentions(self) -> tuple[Span, ...]:
        """Its Spans in text order, with any pronouns and phrases that a resolver has linked."""
        return tuple(self._find_mentions())

    def __str__(self) -> str:
        return self.name


class EntityIndex:
    """The entities of a Doc. Called on a span or an argument, it gives that one's entity."""

    def __init__(self, doc: Doc, relations: Iterable[Relation]) -> None:
        mentions: dict[Referent, list[Span]] = defaultdict(list)
        for span, referent, _ in get_mentions(doc):
            mentions[referent].append(span)
        resolved = {(span.start, span.end) for spans in mentions.values() for span in spans}
        by_name: dict[tuple[str, str], list[Span]] = defaultdict(list)
        for span in with_arguments(doc, None, relations, ()):
            if (span.start, span.end) not in resolved:
                by_name[_name_and_type(span)].append(span)
        for key, spans in by_name.items():
            spans.sort(key=lambda span: (span.start, span.end))
            [(name, _)] = Counter(map(plain_name, spans)).most_common(1)
            mentions[Referent(repr(key), name, spans[0].label_, kb_id_of(spans[0]))] = spans
        self.entities: list[Entity] = []
        self._owners: dict[tuple, Entity] = {}
        for referent, spans in sorted(mentions.items(), key=lambda item: item[1][0].start):
            self.entities.append(entity := _make_entity(referent, spans.copy))
            for span in spans:
                self._owners.setdefault((span.start, span.end), entity)
                self._owners[span.start, span.end, span.label] = entity
                self._owners[span.start, span.end, span.label, span.kb_id] = entity

    def __call__(self, span: Span) -> Entity | None:
        """The entity of a mention. Where two have the same tokens, its label and id decide."""
        key = span.start, span.end, span.label, span.kb_id
        return next(filter(None, (self._owners.get(key[:size]) for size in (4, 3, 2))), None)


def identify_entity(span: Span) -> str:
    """What all mentions of one entity in a Doc share. For a linked entity, that is its `kb_id`."""
    if kb_id := kb_id_of(span):
        return kb_id
    if mention := find_mention(span):
        return mention.referent.kb_id or mention.referent.id
    return repr(_name_and_type(span))


def is_linked(span: Span) -> bool:
    """Whether a mention's entity has a `kb_id`, without which no annotated fact can name it."""
    return bool(kb_id_of(span) or ((mention := find_mention(span)) and mention.referent.kb_id))


def get_entities(doc: Doc) -> list[Entity]:
    """`doc._.entities`, in the order of their first mentions."""
    return EntityIndex(doc, get_relations(doc)).entities


def get_entity(span: Span) -> Entity | None:
    """`span._.entity`: None for a span that is no mention."""
    doc = span.doc
    if mention := find_mention(span):
        # The other mentions are only looked for on request, so that a loop over a book is quick.
        return _make_entity(mention.referent, partial(_mentions_of, doc, mention.referent))
    return EntityIndex(doc, get_relations(doc))(span)


def _name_and_type(span: Span) -> tuple[str, str]:
    kb_id = kb_id_of(span)
    return (kb_id, "") if kb_id else (name_key(span.text, span.label_), span.label_)


def _make_entity(referent: Referent, find_mentions: Callable[[], Iterable[Span]]) -> Entity:
    return Entity(referent.name, referent.label, referent.kb_id or None, referent.id, find_mentions)


def _mentions_of(doc: Doc, referent: Referent) -> list[Span]:
    return [each.span for each in get_mentions(doc) if each.referent == referent]
