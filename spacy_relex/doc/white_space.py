"""Showing components a text as if its words were parted by single spaces.

spaCy makes a token of any other white space, such as a line break or a second space. To a tagger,
a parser or a recogniser that token is a word, so text from a PDF would get other results. Here a
Doc is copied without those tokens, and what the components find is copied back.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, cast

import numpy as np
from spacy.attrs import IS_SPACE
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import get_words_and_spaces
from thinc.api import Ragged, get_array_module

from ..util.private import copy_context
from .layout import Ints, Layout
from .spans import find_spans
from .storage import copy_relations

_TRANSFORMER_DATA: Any = ("._.", "trf_data", None, None)
_ENTITY = ["ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"]
_WORD = ["NORM", "TAG", "POS", "MORPH", "LEMMA"]
#: spaCy's codes for a token inside an entity, outside any, and at the beginning of one.
_INSIDE, _OUTSIDE, _BEGINS = 1, 2, 3


def without_white_space(doc: Doc) -> Doc:
    """A copy with single spaces and all annotation, or the Doc itself if there is no difference."""
    is_space = doc.to_array(IS_SPACE)
    if (n_spaces := np.count_nonzero(is_space)) == len(doc) or not (
        n_spaces or doc[-1].whitespace_
    ):
        return doc
    layout = Layout([doc], [find_spans(doc) or ()])
    kept = layout.word_tokens
    spaces = np.append((doc.to_array("SPACY")[kept[:-1]] == 1) | (np.diff(kept) > 1), False)
    words = Doc(doc.vocab, words=doc.to_array("ORTH")[kept].tolist(), spaces=spaces.tolist())

    columns: dict[str, Any] = {name: doc.to_array(name)[kept] for name in [*_WORD, *_ENTITY]}
    # An entity that began with white space now begins with its first word.
    tags = columns["ENT_IOB"]
    is_after_beginning = (doc.to_array("ENT_IOB")[kept - 1] == _BEGINS) & (is_space[kept - 1] == 1)
    tags[(tags == _INSIDE) & is_after_beginning] = _BEGINS
    if doc.has_annotation("DEP"):
        columns |= {"HEAD": layout.heads - np.arange(len(kept)), "DEP": doc.to_array("DEP")[kept]}
    else:
        columns["SENT_START"] = np.append(1, layout.sentence_marks[1:])
    _set_columns(words, columns)
    if len(doc.tensor) == len(doc):
        words.tensor = doc.tensor[kept]
    _copy_spans_and_data(doc, words, kept, np.arange(len(kept)))
    return words


def copy_annotation_back(words: Doc, original: Doc) -> Doc:
    """The original Doc, with the annotation of its copy from `without_white_space`.

    If a component has merged or split the copy's tokens, that is a new Doc of the same text.
    """
    kept = _word_tokens(original)
    if not np.array_equal(original.to_array("ORTH")[kept], words.to_array("ORTH")):
        original = _retokenised(original, words)
        kept = _word_tokens(original)
    if len(kept):
        _spread_tokens(words, original, kept)
        _copy_spans_and_data(words, original, np.arange(len(words)), kept)
    return original


def restore_spans(spans: Iterable[Span], original: Doc) -> list[Span]:
    """The spans of a copy without white space, on the original Doc."""
    kept = _word_tokens(original).tolist()
    return [
        Span(original, kept[span.start], kept[span.end - 1] + 1, span.label, kb_id=span.kb_id)
        for span in spans
    ]


def _word_tokens(doc: Doc) -> Ints:
    return np.flatnonzero(doc.to_array("IS_SPACE") == 0)


def _spread_tokens(words: Doc, doc: Doc, kept: Ints) -> None:
    """Annotate the tokens. White space belongs to the word before it, or else to the first."""
    is_word = np.zeros(len(doc), bool)
    is_word[kept] = True
    before = (is_word.cumsum() - 1).clip(0)
    after = (before + ~is_word).clip(max=len(words) - 1)
    is_between = (np.arange(len(doc)) > kept[0]) & (np.arange(len(doc)) < kept[-1])
    is_inside = is_between & (words.to_array("ENT_IOB")[after] == _INSIDE)

    def spread(name: str, for_space: Any) -> np.ndarray:
        return np.where(is_word, words.to_array(name)[before], np.asarray(for_space, np.uint64))

    # These are the values that spaCy's own pipelines give to white space.
    strings = doc.vocab.strings
    usual = {"TAG": strings.add("_SP"), "POS": strings["SPACE"], "LEMMA": doc.to_array("ORTH")}
    columns = {
        name: spread(name, usual.get(name, 0) if words.has_annotation(name) else 0)
        for name in _WORD
    }
    columns |= {name: spread(name, words.to_array(name)[after] * is_inside) for name in _ENTITY}
    if words.has_annotation("ENT_IOB"):
        columns["ENT_IOB"][~is_word & ~is_inside] = _OUTSIDE
    if words.has_annotation("DEP"):
        heads = np.arange(len(words)) + words.to_array("HEAD").view(np.int64)
        columns["HEAD"] = kept[np.where(is_word, heads[before], before)] - np.arange(len(doc))
        columns["DEP"] = spread("DEP", strings.add("dep"))
    else:
        marks = words.to_array("SENT_START").view(np.int64)
        starts = np.where(is_word, marks[before], -1 if marks.all() else 0)
        starts[kept[0]], starts[0] = starts[0], 1
        columns["SENT_START"] = starts
    _set_columns(doc, columns)
    if len(words.tensor) == len(words):
        doc.tensor = get_array_module(words.tensor).zeros((len(doc), words.tensor.shape[1]), "f")
        doc.tensor[kept] = words.tensor
    if isinstance(align := getattr(words.user_data.get(_TRANSFORMER_DATA), "align", None), Ragged):
        lengths = get_array_module(align.lengths).zeros(len(doc), align.lengths.dtype)
        lengths[kept] = align.lengths
        data = replace(words.user_data[_TRANSFORMER_DATA], align=Ragged(align.dataXd, lengths))
        doc.user_data[_TRANSFORMER_DATA] = data


def _set_columns(doc: Doc, columns: dict[str, np.ndarray]) -> None:
    array: Any = np.column_stack([column.astype(np.uint64) for column in columns.values()])
    doc.from_array([*columns], array)


def _copy_spans_and_data(source: Doc, target: Doc, old: Ints, new: Ints) -> None:
    """`old` and `new` are the tokens of the same words in each Doc."""

    def move(span: Span) -> Span | None:
        start, end = old.searchsorted([span.start, span.end]).tolist()
        if start == end:
            return None
        return Span(
            target, new[start], new[end - 1] + 1, span.label, kb_id=span.kb_id, span_id=span.id
        )

    old_offsets, new_offsets = source.to_array("IDX")[old], target.to_array("IDX")[new]

    def move_offset(offset: int | None) -> int | None:
        word = int(old_offsets.searchsorted(max(offset or 0, 0), side="right")) - 1
        if offset is None or word < 0:
            return offset
        return offset + int(new_offsets[word]) - int(old_offsets[word])

    for name, group in source.spans.items():
        spans = [span for span in map(move, group) if span is not None]
        target.spans[name] = SpanGroup(target, name=name, attrs=group.attrs, spans=spans)
    target.cats = source.cats
    key: Any
    for key, value in source.user_data.items():
        # An extension's value is kept under the offsets of its token or span.
        if isinstance(key, tuple) and len(key) == 4 and key[2:] != (0, 0):
            key = (*key[:2], *map(move_offset, key[2:]))
        if key != _TRANSFORMER_DATA:
            target.user_data[cast(str, key)] = value
    copy_relations(source, target, move)


def _retokenised(original: Doc, words: Doc) -> Doc:
    """The original text in the tokens of `words`, where a component has merged or split some."""
    text, pieces, n_read = original.text, [], 0
    letters = [at for at, char in enumerate(text) if not char.isspace()]
    for token in words:
        n_letters = len("".join(token.text.split()))
        pieces.append(text[letters[n_read] : letters[n_read + n_letters - 1] + 1])
        n_read += n_letters
    doc = Doc(original.vocab, *get_words_and_spaces(pieces, text))
    copy_context(original, doc)
    return doc
