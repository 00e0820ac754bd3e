"""`Relation`, and how relations are kept on a Doc.

Everything is stored as plain values in `doc.user_data`, under the keys of Span extensions:
`("._.", name, start_char, end_char)`. spaCy serialises those, and shifts them when it joins or
slices Docs. Arguments are character offsets from the key's start, so retokenising can't move them.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc, Span
from spacy.util import SimpleFrozenList

from .errors import RelexError

_RELATIONS = "relex_relations"
_UNRELATED = "relex_unrelated"
_INCOMPLETE = "relex_incomplete"
_INCOMPLETE_KEY: Any = ("._.", _INCOMPLETE, 0, 0)


@dataclass(frozen=True)
class Relation:
    """A labelled relation between two or more spans, which are given in role order."""

    args: tuple[Span, ...]
    label: str
    score: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "args", tuple(self.args))
        object.__setattr__(self, "score", float(self.score))
        if not isinstance(self.label, str) or not self.label:
            raise RelexError(f"A relation's label must be a non-empty string, not {self.label!r}.")
        if not 0 <= self.score <= 1:
            raise RelexError(f"A relation's score must lie in [0, 1], not {self.score}.")
        _check_args(self.args)

    @property
    def head(self) -> Span:
        return self._pair()[0]

    @property
    def tail(self) -> Span:
        return self._pair()[1]

    def _pair(self) -> tuple[Span, ...]:
        if len(self.args) != 2:
            raise RelexError(
                f"{self} has {len(self.args)} arguments, so no head or tail: use .args"
            )
        return self.args

    def __repr__(self) -> str:
        args = ", ".join(repr(arg.text) for arg in self.args)
        return f"{self.label}({args}, score={self.score:.2f})"


def offsets(spans: Iterable[Span]) -> tuple[tuple[int, int], ...]:
    """The character offsets by which arguments are compared."""
    return tuple((span.start_char, span.end_char) for span in spans)


def get_relations(doc: Doc) -> list[Relation]:
    """The relations on a Doc, in text order."""
    relations = [Relation(args, *details) for args, details in _read(doc, _RELATIONS)]
    relations.sort(key=lambda rel: (sorted(offsets(rel.args)), offsets(rel.args), rel.label))
    return _frozen(relations, "relations")


def set_relations(doc: Doc, relations: Iterable[Relation]) -> None:
    entries = []
    for relation in relations:
        if not isinstance(relation, Relation):
            raise RelexError(
                f"doc._.relations takes spacy_relex.Relation objects, not {relation!r}."
            )
        entries.append((relation.args, (relation.label, relation.score)))
    _write(doc, _RELATIONS, entries)


def replace_relations(doc: Doc, labels: Sequence[str], relations: Sequence[Relation]) -> None:
    """Replace the relations that have one of `labels`, and keep all others."""
    others = [rel for rel in get_relations(doc) if rel.label not in labels] if doc.user_data else []
    if relations or doc.user_data:
        set_relations(doc, [*others, *relations])


def get_unrelated(doc: Doc) -> list[tuple[Span, ...]]:
    """The tuples that are known to have no relation."""
    tuples = sorted((args for args, _ in _read(doc, _UNRELATED)), key=offsets)
    return _frozen(tuples, "unrelated")


def set_unrelated(doc: Doc, tuples: Iterable[Sequence[Span]]) -> None:
    _write(doc, _UNRELATED, [(_check_args(args), ()) for args in tuples])


def is_complete(doc: Doc) -> bool:
    """Whether tuples that aren't listed are negatives, rather than unknown."""
    return not _keys(doc, _INCOMPLETE)


def set_complete(doc: Doc, complete: bool) -> None:
    for key in _keys(doc, _INCOMPLETE):
        del doc.user_data[key]
    if not complete:
        doc.user_data[_INCOMPLETE_KEY] = True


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


def _check_args(args: Sequence[Span]) -> Sequence[Span]:
    if len(args) < 2 or not all(isinstance(arg, Span) and len(arg) for arg in args):
        raise RelexError(f"Arguments must be two or more non-empty Spans, not {args!r}.")
    return args


def _frozen(items: list, name: str) -> list:
    advice = f"doc._.{name} can't be changed in place. Assign: doc._.{name} = [*doc._.{name}, new]"
    return SimpleFrozenList(items, error=advice)


def _keys(doc: Doc, name: str) -> list[Any]:
    return [key for key in doc.user_data if isinstance(key, tuple) and key[:2] == ("._.", name)]


def _write(doc: Doc, name: str, entries: Iterable[tuple[Sequence[Span], tuple]]) -> None:
    stored: dict[tuple, list] = {}
    for args, details in entries:
        if any(arg.doc is not doc for arg in args):
            raise RelexError(f"The arguments {args!r} are spans of another Doc.")
        start = min(arg.start_char for arg in args)
        end = max(arg.end_char for arg in args)
        plain = [(arg.start_char - start, arg.text, arg.label_, arg.kb_id_) for arg in args]
        stored.setdefault(("._.", name, start, end), []).append((plain, details))
    for key in _keys(doc, name):
        del doc.user_data[key]
    doc.user_data.update(stored)


def _read(doc: Doc, name: str) -> Iterator[tuple[tuple[Span, ...], tuple]]:
    for key in _keys(doc, name):
        for plain, details in doc.user_data[key]:
            spans = [_span(doc, key[2] + start, *rest) for start, *rest in plain]
            args = tuple(span for span in spans if span is not None)
            if len(args) == len(spans):
                yield args, details


def _span(doc: Doc, start: int, text: str, label: str, kb_id: str) -> Span | None:
    """None if the text isn't there: `Span.as_doc` also copies entries from outside its slice."""
    end = start + len(text)
    span = doc.char_span(start, end, label=label, kb_id=kb_id, alignment_mode="expand")
    if span is None or start < span.start_char:
        return None
    return span if span.text.startswith(text, start - span.start_char) else None
