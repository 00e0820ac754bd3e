"""How a resolver's result is kept on a Doc: an entry for each mention, which names its entity.

Each entry holds all that is known of the entity. So a slice that has only "She" still knows who
that is.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from .entries import checksum, entry_keys, entry_name, remove_entries, text_of

_MENTION = "relex_mention"


class Referent(NamedTuple):
    """The entity that a mention refers to.

    Attributes:
        id: The same for all its mentions. It differs between texts, so that Docs can be joined.
        name: Its fullest name.
        label: Its entity type.
        kb_id: Its id in a knowledge base, or "".
    """

    id: str
    name: str
    label: str
    kb_id: str


class Mention(NamedTuple):
    """A span with its entity. `is_added` if it is none of the recogniser's, as a pronoun isn't."""

    span: Span
    referent: Referent
    is_added: bool


class Cluster(NamedTuple):
    """An entity as it is written: each mention is its start and end character, and `is_added`."""

    name: str
    label: str
    kb_id: str
    mentions: Sequence[tuple[int, int, bool]]


def set_clusters(doc: Doc, clusters: Iterable[Cluster], text: str | None = None) -> None:
    """Replace the Doc's entities. `text` is the Doc's, for a caller that has built it already."""
    remove_entries(doc, _MENTION)
    text = text_of(doc) if text is None else text
    prefix = checksum(text)
    for number, (name, label, kb_id, mentions) in enumerate(clusters):
        for start, end, is_added in mentions:
            key = _key(text[start:end], start, end)
            doc.user_data[key] = f"{prefix}-{number}", name, label, kb_id, is_added


def copy_mentions(source: Doc, target: Doc) -> None:
    """Give a Doc the entities of another with the same text."""
    target.user_data.update({key: source.user_data[key] for key in entry_keys(source, _MENTION)})


def get_mentions(doc: Doc) -> list[Mention]:
    """The stored mentions in text order, each with its entity's label and `kb_id`."""
    keys = entry_keys(doc, _MENTION)
    text, mentions = text_of(doc) if keys else "", []
    for key in sorted(keys, key=lambda key: key[2:]):
        start, end = key[2:]
        if start >= 0 and key == _key(text[start:end], start, end):
            *fields, is_added = doc.user_data[key]
            referent = Referent(*fields)
            span = doc.char_span(
                start, end, referent.label, referent.kb_id, alignment_mode="expand"
            )
            if span is not None:
                mentions.append(Mention(span, referent, is_added))
    return mentions


def find_mention(span: Span) -> Mention | None:
    """The stored mention with exactly this span's characters, in constant time."""
    data = span.doc.user_data
    if not (
        data and len(span) and (entry := data.get(_key(span.text, span.start_char, span.end_char)))
    ):
        return None
    return Mention(span, Referent(*entry[:-1]), entry[-1])


def is_added(span: Span) -> bool:
    """Whether a resolver has added this span, which then doesn't belong in `doc.ents`."""
    return (mention := find_mention(span)) is not None and mention.is_added


def has_mentions(doc: Doc) -> bool:
    """Whether any mentions are stored."""
    return bool(doc.user_data and entry_keys(doc, _MENTION))


def _key(words: str, start: int, end: int) -> Any:
    # White space is left out of the checksum, since `hide_white_space` changes it.
    return "._.", entry_name(_MENTION, "".join(words.split())), start, end
