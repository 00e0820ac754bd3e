"""How relations are kept on a Doc, and the extensions that read and write them.

Everything is stored as plain values in `doc.user_data`, under the keys of Span extensions:
`("._.", name, start_char, end_char)`. spaCy serialises those, and shifts them when it joins or
slices Docs. Arguments are character offsets from the key's start, so retokenising can't move them.

A slice also gets the entries from outside it, which may land on other text once slices are joined.
So an entry's name ends in a checksum of the text from its first argument to its last. Entries in
format 1 have none, and only their arguments' text is checked.
"""

import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from spacy.tokens import Doc, Span
from spacy.util import SimpleFrozenList

from ..util.errors import RelexError
from .relation import Relation, check_args, offsets

_RELATIONS = "relex_relations"
_UNRELATED = "relex_unrelated"
_INCOMPLETE = "relex_incomplete"
_INCOMPLETE_KEY: Any = ("._.", _INCOMPLETE, 0, 0)
#: Marks the text whose relations have been assigned, which tells "none" from "nobody looked".
_ASSIGNED = "relex_assigned"
#: Format 1 has no such mark. There, a Doc with any of these names has been assigned its relations.
_FORMAT_1_NAMES = {_RELATIONS, _UNRELATED, _INCOMPLETE, "relex_record"}


def get_relations(doc: Doc) -> list[Relation]:
    """The relations on a Doc, in text order."""
    relations = [Relation(args, *details) for args, details in _read(doc, _RELATIONS)]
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
        entries.append((relation.args, (relation.label, relation.score)))
    _write(doc, _RELATIONS, entries)
    _mark_assigned(doc)


def replace_relations(doc: Doc, labels: Sequence[str], relations: Sequence[Relation]) -> None:
    """Replace the relations that have one of `labels`, and keep all others."""
    others = [rel for rel in get_relations(doc) if rel.label not in labels] if doc.user_data else []
    set_relations(doc, [*others, *relations])


def get_unrelated(doc: Doc) -> list[tuple[Span, ...]]:
    """The tuples that are known to have no relation."""
    tuples = sorted((args for args, _ in _read(doc, _UNRELATED)), key=offsets)
    return _frozen(tuples, "unrelated")


def set_unrelated(doc: Doc, tuples: Iterable[Sequence[Span]]) -> None:
    """Replace the tuples that are known to have no relation."""
    _write(doc, _UNRELATED, [(check_args(args), ()) for args in tuples])


def is_complete(doc: Doc) -> bool:
    """Whether tuples that aren't listed are negatives. They aren't until relations are assigned."""
    if _keys(doc, _INCOMPLETE):
        return False
    covered = 0
    for _, _, start, end in (marks := sorted(_keys(doc, _ASSIGNED))):
        if start <= covered + 1:  # `Doc.from_docs` may put a space between two texts.
            covered = max(covered, end)
    return covered >= _text_length(doc) if marks else has_format_1_keys(doc.user_data)


def set_complete(doc: Doc, complete: bool) -> None:
    """Say whether the tuples that aren't listed are negatives, or unknown."""
    _remove(doc, _INCOMPLETE)
    _mark_assigned(doc)
    if not complete:
        doc.user_data[_INCOMPLETE_KEY] = True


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
    if relations or unrelated or _keys(source, _ASSIGNED) or has_format_1_keys(source.user_data):
        pairs = ((relation, moved(relation.args)) for relation in relations)
        set_relations(target, (replace(relation, args=args) for relation, args in pairs if args))
        set_unrelated(target, filter(None, map(moved, unrelated)))
        set_complete(target, is_complete(source))


def register_extensions(*, take_over: bool = False) -> None:
    """Register the Doc extensions. Another library's are only replaced with `take_over`."""
    extensions: dict[str, tuple[Callable, Callable]] = {
        "relations": (get_relations, set_relations),
        "unrelated": (get_unrelated, set_unrelated),
        "relations_complete": (is_complete, set_complete),
    }
    for name, (getter, setter) in extensions.items():
        if Doc.has_extension(name):
            if Doc.get_extension(name)[2] is getter or not take_over:
                continue
            warnings.warn(f"spacy-relex replaces another library's doc._.{name}.", stacklevel=2)
        Doc.set_extension(name, getter=getter, setter=setter, force=True)


def _frozen(items: list, name: str) -> list:
    advice = f"doc._.{name} can't be changed in place. Assign: doc._.{name} = [*doc._.{name}, new]"
    return SimpleFrozenList(items, error=advice)


def _keys(doc: Doc, name: str) -> list[Any]:
    return [
        key
        for key in doc.user_data
        if isinstance(key, tuple) and len(key) == 4 and str(key[1]).startswith(name)
    ]


def _remove(doc: Doc, name: str) -> None:
    for key in _keys(doc, name):
        del doc.user_data[key]


def _mark_assigned(doc: Doc) -> None:
    _remove(doc, _ASSIGNED)
    key: Any = ("._.", _ASSIGNED, 0, _text_length(doc))
    doc.user_data[key] = True


def _text_length(doc: Doc) -> int:
    """The end of the last token, without building the text."""
    return (last := doc[-1]).idx + len(last) if len(doc) else 0


def _entry_name(name: str, covered_text: str) -> str:
    return f"{name}:{zlib.crc32(covered_text.encode()):x}"


def _write(doc: Doc, name: str, entries: Sequence[tuple[Sequence[Span], tuple]]) -> None:
    stored: dict[tuple, list] = {}
    text = doc.text if entries else ""
    for args, details in entries:
        if any(arg.doc is not doc for arg in args):
            raise RelexError(f"The arguments {args!r} are spans of another Doc.")
        start = min(arg.start_char for arg in args)
        end = max(arg.end_char for arg in args)
        plain = [
            (arg.start_char - start, text[arg.start_char : arg.end_char], arg.label_, arg.kb_id_)
            for arg in args
        ]
        key = ("._.", _entry_name(name, text[start:end]), start, end)
        stored.setdefault(key, []).append((plain, details))
    _remove(doc, name)
    doc.user_data.update(stored)


def _read(doc: Doc, name: str) -> Iterator[tuple[tuple[Span, ...], tuple]]:
    keys = _keys(doc, name)
    text = doc.text if keys else ""
    for key in keys:
        _, stored_name, start, end = key
        if start < 0 or stored_name not in (name, _entry_name(name, text[start:end])):
            continue
        for plain, details in doc.user_data[key]:
            spans = [
                doc.char_span(at, at + len(words), label, kb_id, alignment_mode="expand")
                for offset, words, label, kb_id in plain
                if text.startswith(words, at := start + offset)
            ]
            args = tuple(span for span in spans if span is not None)
            if len(args) == len(plain):
                yield args, details
