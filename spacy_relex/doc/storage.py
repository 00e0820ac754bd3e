"""How relations are kept on a Doc, and the extensions that read and write them.

They are plain values in entries, as `doc.entries` describes, that cover the text from the first
argument to the last. Spans are character offsets from the entry's start, so retokenising can't move
them. Entries in format 1 have no checksum, and only their arguments' text is checked.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span
from spacy.util import SimpleFrozenList

from ..util.errors import RelexError
from .entries import entry_keys, entry_name, register_extension, remove_entries, text_of
from .relation import Relation, check_args, offsets

_RELATIONS = "relex_relations"
#: What is stored of a relation beside its spans. Format 1 has only the first two.
_DETAILS = ("label", "score", "status", "symmetric")
_UNRELATED = "relex_unrelated"
_INCOMPLETE = "relex_incomplete"
_INCOMPLETE_KEY: Any = ("._.", _INCOMPLETE, 0, 0)
#: Marks the text whose relations have been assigned, which tells "none" from "nobody looked".
_ASSIGNED = "relex_assigned"
#: Format 1 has no such mark. There, a Doc with any of these names has been assigned its relations.
_FORMAT_1_NAMES = {_RELATIONS, _UNRELATED, _INCOMPLETE, "relex_record"}
_ENTITY_RELATIONS = "relex_entity_relations"


class EntityRelation(NamedTuple):
    """An annotated fact, which names its entities by `kb_id` and doesn't say where it is stated."""

    ids: tuple[str, ...]
    label: str


def get_relations(doc: Doc) -> list[Relation]:
    """The relations on a Doc, in text order."""
    relations = [
        Relation(args, time=time, **dict(zip(_DETAILS, details, strict=False)))
        for args, time, details in _read(doc, _RELATIONS)
    ]
    relations.sort(key=lambda rel: (sorted(offsets(rel.args)), offsets(rel.args), rel.label))
    return _frozen(relations, "relations")


def set_relations(doc: Doc, relations: Iterable[Relation]) -> None:
    """Replace the Doc's relations. Even an empty list marks the Doc as annotated."""
    entries = []
    for relation in relations:
        if not isinstance(relation, Relation):
            raise RelexError(
                f"doc._.relations takes spacy_relex.Relation objects, not {relation!r}."
            )
        details = tuple(getattr(relation, name) for name in _DETAILS)
        entries.append((relation.args, relation.time, details))
    _write(doc, _RELATIONS, entries)
    remove_entries(doc, _ENTITY_RELATIONS)
    _mark_assigned(doc)


def get_entity_relations(doc: Doc) -> list[EntityRelation] | None:
    """The facts of a Doc that was annotated between entities. None for any other Doc.

    Its relations then only show each fact once, on the nearest mentions.
    """
    if not (keys := entry_keys(doc, _ENTITY_RELATIONS)):
        return None
    return [EntityRelation(tuple(ids), label) for key in keys for ids, label in doc.user_data[key]]


def set_entity_relations(doc: Doc, facts: Iterable[EntityRelation] | None) -> None:
    """Note the annotated facts, if any. Assigning the Doc's relations removes the note."""
    if facts is not None:
        key: Any = ("._.", _ENTITY_RELATIONS, 0, 0)
        doc.user_data[key] = [tuple(fact) for fact in facts]


def has_relations(doc: Doc) -> bool:
    """Whether anything has assigned the Doc's relations, if only an empty list."""
    return bool(entry_keys(doc, _ASSIGNED)) or has_format_1_keys(doc.user_data)


def replace_relations(doc: Doc, labels: Sequence[str], relations: Sequence[Relation]) -> None:
    """Replace the relations that have one of `labels`, and keep all others."""
    others = [rel for rel in get_relations(doc) if rel.label not in labels] if doc.user_data else []
    set_relations(doc, [*others, *relations])


def get_unrelated(doc: Doc) -> list[tuple[Span, ...]]:
    """The tuples that are known to have no relation."""
    tuples = sorted((args for args, *_ in _read(doc, _UNRELATED)), key=offsets)
    return _frozen(tuples, "unrelated")


def set_unrelated(doc: Doc, tuples: Iterable[Sequence[Span]]) -> None:
    """Replace the tuples that are known to have no relation."""
    _write(doc, _UNRELATED, [(check_args(args), None, ()) for args in tuples])


def is_complete(doc: Doc) -> bool:
    """Whether tuples that aren't listed are negatives. They aren't until relations are assigned."""
    if entry_keys(doc, _INCOMPLETE):
        return False
    covered = 0
    for _, _, start, end in (marks := sorted(entry_keys(doc, _ASSIGNED))):
        if start <= covered + 1:  # `Doc.from_docs` may put a space between two texts.
            covered = max(covered, end)
    return covered >= _text_length(doc) if marks else has_format_1_keys(doc.user_data)


def set_complete(doc: Doc, complete: bool) -> None:
    """Say whether the tuples that aren't listed are negatives, or unknown."""
    remove_entries(doc, _INCOMPLETE)
    _mark_assigned(doc)
    if not complete:
        doc.user_data[_INCOMPLETE_KEY] = True


def get_annotated_for(doc: Doc) -> tuple[str, ...]:
    """The labels of which an incomplete Doc lists every relation."""
    labels = doc.user_data.get(_INCOMPLETE_KEY)
    return tuple(labels) if isinstance(labels, Sequence) else ()


def set_annotated_for(doc: Doc, labels: Sequence[str]) -> None:
    """Say that the Doc is complete for these labels alone. Without any, nothing changes."""
    if labels:
        set_complete(doc, False)
        doc.user_data[_INCOMPLETE_KEY] = tuple(labels)


def has_format_1_keys(user_data: Iterable[Any]) -> bool:
    """Whether a Doc's `user_data` has annotation that was stored in format 1."""
    names = {key[1] for key in user_data if isinstance(key, tuple) and len(key) == 4}
    return _ASSIGNED not in names and not names.isdisjoint(_FORMAT_1_NAMES)


def copy_relations(source: Doc, target: Doc, move: Callable[[Span], Span | None]) -> None:
    """Put one Doc's annotation on another. `move` gives each argument's span there, if any."""

    def moved(args: Sequence[Span]) -> tuple[Span, ...]:
        spans = tuple(span for span in map(move, args) if span is not None)
        return spans if len(spans) == len(args) else ()

    relations, unrelated = get_relations(source), get_unrelated(source)
    if relations or unrelated or has_relations(source):
        copies = (
            replace(relation, args=args, time=relation.time and move(relation.time))
            for relation in relations
            if (args := moved(relation.args))
        )
        set_relations(target, copies)
        set_entity_relations(target, get_entity_relations(source))
        set_unrelated(target, filter(None, map(moved, unrelated)))
        set_complete(target, is_complete(source))
        set_annotated_for(target, get_annotated_for(source))


def register_relations(*, take_over: bool = False) -> None:
    """Register these extensions. Another library's are only replaced with `take_over`."""
    extensions: dict[str, tuple[Callable, Callable]] = {
        "relations": (get_relations, set_relations),
        "unrelated": (get_unrelated, set_unrelated),
        "relations_complete": (is_complete, set_complete),
    }
    for name, (getter, setter) in extensions.items():
        register_extension(Doc, name, getter, setter, take_over=take_over)


def _frozen(items: list, name: str) -> list:
    advice = f"doc._.{name} can't be changed in place. Assign: doc._.{name} = [*doc._.{name}, new]"
    return SimpleFrozenList(items, error=advice)


def _mark_assigned(doc: Doc) -> None:
    remove_entries(doc, _ASSIGNED)
    key: Any = ("._.", _ASSIGNED, 0, _text_length(doc))
    doc.user_data[key] = True


def _text_length(doc: Doc) -> int:
    """The end of the last token, without building the text."""
    return (last := doc[-1]).idx + len(last) if len(doc) else 0


def _write(
    doc: Doc, name: str, entries: Sequence[tuple[Sequence[Span], Span | None, tuple]]
) -> None:
    """Each entry is a tuple of arguments, its time if it has one, and any plain details."""
    stored: dict[tuple, list] = {}
    text = text_of(doc) if entries else ""
    for args, time, details in entries:
        spans = [*args, time] if time else args
        if any(span.doc is not doc for span in spans):
            raise RelexError(f"The arguments {spans!r} are spans of another Doc.")
        start = min(arg.start_char for arg in args)
        end = max(arg.end_char for arg in args)
        plain = [
            (
                each.start_char - start,
                text[each.start_char : each.end_char],
                each.label_,
                each.kb_id_,
            )
            for each in spans
        ]
        key = ("._.", entry_name(name, text[start:end]), start, end)
        stored.setdefault(key, []).append((plain[: len(args)], details, *plain[len(args) :]))
    remove_entries(doc, name)
    doc.user_data.update(stored)


def _read(doc: Doc, name: str) -> Iterator[tuple[tuple[Span, ...], Span | None, tuple]]:
    keys = entry_keys(doc, name)
    text = text_of(doc) if keys else ""

    def find(start: int, offset: int, words: str, label: str, kb_id: str) -> Span | None:
        if (at := start + offset) < 0 or not text.startswith(words, at):
            return None
        return doc.char_span(at, at + len(words), label, kb_id, alignment_mode="expand")

    for key in keys:
        _, stored_name, start, end = key
        if start < 0 or stored_name not in (name, entry_name(name, text[start:end])):
            continue
        for plain, details, *time in doc.user_data[key]:
            args = tuple(span for each in plain if (span := find(start, *each)) is not None)
            if len(args) == len(plain):
                yield args, find(start, *time[0]) if time else None, details
