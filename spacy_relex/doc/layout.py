"""A batch of Docs laid end to end, so that words, sentences and spans are plain arrays."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import (
    HEAD,
    IS_DIGIT,
    IS_LOWER,
    IS_PUNCT,
    IS_SPACE,
    IS_TITLE,
    LENGTH,
    ORTH,
    SENT_START,
    SHAPE,
    SPACY,
)
from spacy.pipeline import Sentencizer
from spacy.strings import StringStore
from spacy.tokens import Doc, Span
from spacy.util import get_lang_class

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

MAX_CONTEXT = 100
_FULL_STOPS = np.sort(np.fromiter(map(StringStore().add, Sentencizer.default_punct_chars), "u8"))
#: A corpus's own tokens may leave the full stop on a word that is too long for an abbreviation.
_LOWER_STOP, _TITLE_STOP = (np.uint64(StringStore().add(shape)) for shape in ("xxxx.", "Xxxxx."))
_PERIOD = np.uint64(StringStore().add("."))
#: In Chinese and Japanese no space shows which sentence a quote or a bracket belongs to.
_WIDE_STOPS, _OPENING_MARKS = (
    np.fromiter(map(StringStore().add, marks), "u8") for marks in ("。！？", "“‘「『《〈（【")
)
_FLAGS = [IS_SPACE, IS_PUNCT, IS_LOWER, IS_TITLE, IS_DIGIT]
_COLUMNS = [*_FLAGS, ORTH, SENT_START, HEAD, SHAPE, LENGTH, SPACY]


class Layout:
    """A batch of Docs laid end to end, with its words, sentences and spans as plain arrays.

    A *position* counts the words of the whole batch. A word is any token but white space, so a
    model never counts white space as a distance or sees it as a neighbour.

    Args:
        docs: The batch.
        spans: The spans of each Doc.
        joined: For each Doc, whether to read it as the continuation of the one before.

    Attributes:
        spans: The spans of all Docs, in one list, sorted by position.
        span_docs: (spans,) The index of each span's Doc.
        bounds: (spans, 2) The position of each span's first word, and the one after its last.
        sentence_starts: The position of each sentence's first word, and lastly the number of words.

    Example:
        >>> layout = Layout([doc, doc], [doc.ents, doc.ents[:1]])
        >>> layout.span_docs.tolist(), layout.bounds.tolist()
        ([0, 0, 1], [[0, 2], [3, 4], [7, 9]])
    """

    def __init__(
        self, docs: Sequence[Doc], spans: Sequence[Sequence[Span]], joined: Bools | None = None
    ) -> None:
        self.docs = docs
        arrays = np.concatenate([doc.to_array(_COLUMNS) for doc in docs])
        self._tokens = dict(zip(_COLUMNS, arrays.T, strict=True))
        self._is_word = self._tokens[IS_SPACE] == 0
        #: The token of each word, counted through the whole batch.
        self.word_tokens: Ints = np.flatnonzero(self._is_word)
        self._words_before = np.concatenate([[0], self._is_word.cumsum()])
        self._doc_tokens = np.cumsum([0, *map(len, docs)])
        #: The first word of each Doc, and lastly the number of words.
        self.doc_starts: Ints = self._words_before[self._doc_tokens]

        self.spans = [span for group in spans for span in sorted(group, key=_position)]
        #: The Doc of each span.
        self.span_docs: Ints = np.repeat(np.arange(len(docs)), [len(group) for group in spans])
        tokens = np.array([_position(span) for span in self.spans], np.int64).reshape(-1, 2)
        #: The first word of each span, and the one after its last.
        self.bounds: Ints = self.positions(self.span_docs[:, None], tokens)
        if self.has_white_space:
            kept = np.flatnonzero(self.bounds[:, 0] < self.bounds[:, 1])
            self.spans = [self.spans[index] for index in kept.tolist()]
            self.span_docs, self.bounds = self.span_docs[kept], self.bounds[kept]

        #: The first word of each text, and lastly the number of words.
        self.text_starts: Ints = self.doc_starts
        #: For each word: 1 if it starts a sentence, -1 if it doesn't, and 0 if that is open.
        self.sentence_marks: Ints = self._mark_sentences()
        if joined is not None:
            self.sentence_marks[self.doc_starts[:-1][joined & (np.diff(self.doc_starts) > 0)]] = 0
            self.text_starts = self.doc_starts[np.append(~joined, True)]
        #: The first word of each sentence, and lastly the number of words.
        self.sentence_starts: Ints = self._find_sentences()

    @property
    def has_white_space(self) -> bool:
        """Whether any token is white space, so that positions differ from token numbers."""
        return len(self.word_tokens) < len(self._is_word)

    @property
    def orths(self) -> NDArray[np.uint64]:
        """The hash of each word's text."""
        return self._words(ORTH)

    @property
    def heads(self) -> Ints:
        """The position of each word's syntactic head. A root is its own head."""
        parents = np.arange(len(self._is_word)) + self._tokens[HEAD].view(np.int64)
        heads = parents[self.word_tokens]
        # A parser may hang a word from white space, which hangs from a word or is a root.
        for _ in range(3):
            heads = np.where(self._is_word[heads], heads, parents[heads])
        return self._words_before[np.where(self._is_word[heads], heads, self.word_tokens)]

    def positions(self, doc: int | Ints, tokens: Ints) -> Ints:
        """The positions of these tokens of `docs[doc]`. White space gets the next word's."""
        return self._words_before[self._doc_tokens[doc] + tokens]

    def span(self, start: int, end: int) -> Span:
        """The words from position `start` up to `end`, as a Span of the Doc that they lie in."""
        first, last = self.word_tokens[start], self.word_tokens[end - 1]
        doc = int(self._doc_tokens.searchsorted(first, side="right")) - 1
        return self.docs[doc][
            int(first - self._doc_tokens[doc]) : int(last + 1 - self._doc_tokens[doc])
        ]

    def sentence_of(self, positions: Ints) -> Ints:
        """The number of the sentence that each position lies in, counted through the batch."""
        return np.searchsorted(self.sentence_starts, positions, side="right") - 1

    def _words(self, column: int) -> NDArray[np.uint64]:
        values = self._tokens[column]
        return values[self.word_tokens] if self.has_white_space else values

    def _mark_sentences(self) -> Ints:
        """The Docs' own boundaries, and those of blank lines where a Doc leaves that open.

        A blank line before a word in lower case is only a page break, or double spacing.
        """
        marks = self._words(SENT_START).view(np.int64).copy()
        if not self.has_white_space:
            return marks
        gaps = np.flatnonzero(~self._is_word & (self._words_before[:-1] < len(marks)))
        following, strings = self._words_before[gaps], self.docs[0].vocab.strings
        marks[following[self._tokens[SENT_START][gaps] == 1]] = 1
        is_blank = [strings[orth].count("\n") > 1 for orth in self._tokens[ORTH][gaps].tolist()]
        after_blank = following[np.array(is_blank, bool)]
        is_open = (marks[after_blank] == 0) & (self._words(IS_LOWER)[after_blank] == 0)
        marks[self._outside_spans(after_blank[is_open])] = 1
        return marks

    def _find_sentences(self) -> Ints:
        """Keep the marked boundaries, and apply the sentencizer's rule where there are no marks.

        By that rule, a sentence starts at the first word after a full stop that isn't punctuation.
        """
        starts = np.append(self.sentence_marks == 1, True)
        starts[self.text_starts] = True
        if self.sentence_marks.all():
            return np.flatnonzero(starts)
        is_stop, is_punct = self._find_full_stops(), self._words(IS_PUNCT) == 1
        is_punct[self._find_opening_marks()] = False
        # Other punctuation is skipped, so that a closing quote doesn't hide the next word.
        relevant = np.flatnonzero(is_stop | starts[:-1] | ~is_punct)
        stops, found = relevant[:-1], relevant[1:]
        is_start = is_stop[stops] & ~is_punct[found] & (self.sentence_marks[found] == 0)
        is_start &= ~starts[found]
        if is_start.any():
            stops, found = stops[is_start], found[is_start]
            starts[self._outside_spans(found[~self._are_abbreviations(stops, found)])] = True
        return np.flatnonzero(starts)

    def _find_full_stops(self) -> Bools:
        orths, shapes, lengths = map(self._words, (ORTH, SHAPE, LENGTH))
        is_stop = _FULL_STOPS.take(np.searchsorted(_FULL_STOPS, orths), mode="clip") == orths
        is_long_title = (shapes == _TITLE_STOP) & (lengths > len("Calif."))
        return is_stop | (shapes == _LOWER_STOP) | is_long_title

    def _find_opening_marks(self) -> Ints:
        """The positions of the quotes and brackets that open right after a wide full stop."""
        orths = self._words(ORTH)
        after_stop = np.flatnonzero((orths[:-1, None] == _WIDE_STOPS).any(axis=1)) + 1
        return after_stop[(orths[after_stop, None] == _OPENING_MARKS).any(axis=1)]

    def _are_abbreviations(self, stops: Ints, following: Ints) -> Bools:
        """Whether each of these full stops belongs to an abbreviation, and so ends no sentence.

        It does if the language lists the word. It does too if the next word is in lower case, in a
        text that otherwise uses capitals. Where each character is a token, the point in "3.5" or in
        "qq.com" ends no sentence either.
        """
        orths = self._words(ORTH)[stops]
        is_listed = np.isin(orths, _abbreviations(self.docs[0].vocab.lang))
        capitals = np.concatenate([[0], self._words(IS_TITLE).cumsum(dtype=np.int64)])
        has_capitals = np.diff(capitals[self.doc_starts]) > 0
        docs = self.doc_starts.searchsorted(following, side="right") - 1
        is_lower, is_digit = (self._words(flag)[following] == 1 for flag in (IS_LOWER, IS_DIGIT))
        is_glued = (self._words(SPACY)[stops] == 0) & (
            self.word_tokens[following] == self.word_tokens[stops] + 1
        )
        goes_on = (has_capitals[docs] & is_lower) | (is_glued & (is_lower | is_digit))
        return is_listed | ((orths == _PERIOD) & goes_on)

    def _outside_spans(self, positions: Ints) -> Ints:
        """Those of the positions that aren't inside a span, where a sentence may start."""
        opened = np.searchsorted(self.bounds[:, 0], positions)
        closed = np.searchsorted(np.sort(self.bounds[:, 1]), positions, side="right")
        return positions[opened == closed]


@cache
def _abbreviations(lang: str) -> NDArray[np.uint64]:
    """The hashes of the words that the language's tokenizer keeps together with their period."""
    try:
        exceptions = get_lang_class(lang).Defaults.tokenizer_exceptions if lang else {}
    except ImportError:
        exceptions = {}
    words = [word for word in exceptions or () if word.endswith(".") and len(word) > len("etc.")]
    return np.fromiter(map(StringStore().add, words), np.uint64)


def _position(span: Span) -> tuple[int, int]:
    return span.start, span.end


def find_passages(doc: Doc, tuples: Sequence[Sequence[Span]]) -> list[Span]:
    """For each tuple, the sentences from its first span to its last.

    A sentence without an end in sight is cut off `MAX_CONTEXT` tokens from the spans.
    """
    if not tuples:
        return []
    layout = Layout([doc], [[span for spans in tuples for span in spans]])
    tokens = np.array([[min(s.start for s in each), max(s.end for s in each)] for each in tuples])
    edges = layout.positions(0, tokens)
    sentences = layout.sentence_of(edges - np.arange(2)) + np.arange(2)
    ranges = layout.sentence_starts.take(sentences, mode="clip")
    return [
        layout.span(start, end) if start < end else doc[0:0]
        for start, end in ranges.clip(edges - MAX_CONTEXT, edges + MAX_CONTEXT).tolist()
    ]
