"""A batch of Docs laid end to end, so that tokens, sentences and spans are plain arrays."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import HEAD, IS_PUNCT, IS_SPACE, LENGTH, ORTH, SENT_START, SHAPE
from spacy.pipeline import Sentencizer
from spacy.strings import StringStore
from spacy.tokens import Doc, Span

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

MAX_CONTEXT = 100
_FULL_STOPS = np.sort(np.fromiter(map(StringStore().add, Sentencizer.default_punct_chars), "u8"))
#: A corpus's own tokens may leave the full stop on a word that is too long for an abbreviation.
_LOWER_STOP, _TITLE_STOP = (np.uint64(StringStore().add(shape)) for shape in ("xxxx.", "Xxxxx."))


class Layout:
    """Token positions count through the whole batch. Spans are sorted by position.

    `joined` marks Docs that are to be read as the continuation of the Doc before them.
    """

    def __init__(
        self, docs: Sequence[Doc], spans: Sequence[Sequence[Span]], joined: Bools | None = None
    ) -> None:
        self.docs = docs
        doc_starts = np.cumsum([0, *map(len, docs)])
        self.spans = [span for group in spans for span in sorted(group, key=_position)]
        #: The Doc of each span.
        self.span_docs: Ints = np.repeat(np.arange(len(docs)), [len(group) for group in spans])
        bounds = np.array([_position(span) for span in self.spans], np.int64).reshape(-1, 2)
        #: The first token of each span, and the one after its last.
        self.bounds: Ints = bounds + doc_starts[self.span_docs, None]

        columns = [ORTH, IS_PUNCT, IS_SPACE, SENT_START, HEAD, SHAPE, LENGTH]
        self._tokens = np.concatenate([doc.to_array(columns) for doc in docs])
        given = self._tokens[:, 3].view(np.int64)
        #: The first token of each text, and lastly the number of tokens.
        self.text_starts: Ints = doc_starts
        if joined is not None:
            given[doc_starts[:-1][joined]] = 0
            self.text_starts = doc_starts[np.append(~joined, True)]
        #: The first token of each sentence, and lastly the number of tokens.
        self.sentence_starts: Ints = self._find_sentences(given)

    @property
    def heads(self) -> Ints:
        """The position of each token's syntactic head. A root is its own head."""
        return np.arange(len(self._tokens)) + self._tokens[:, 4].view(np.int64)

    def sentence_of(self, positions: Ints) -> Ints:
        return np.searchsorted(self.sentence_starts, positions, side="right") - 1

    def _find_sentences(self, given: Ints) -> Ints:
        """Keep the Docs' own boundaries, and apply the sentencizer's rule where they have none.

        By that rule, a sentence starts at the first word after a full stop. A blank line counts
        as a full stop here, and no boundary is put inside a span.
        """
        starts = np.append(given == 1, True)
        starts[self.text_starts] = True
        orths, is_punct, is_space = self._tokens[:, :3].T
        is_stop = _FULL_STOPS.take(np.searchsorted(_FULL_STOPS, orths), mode="clip") == orths
        shapes, lengths = self._tokens[:, 5:].T
        is_stop |= (shapes == _LOWER_STOP) | ((shapes == _TITLE_STOP) & (lengths > len("Calif.")))
        for orth in set(orths[is_space == 1].tolist()):
            if self.docs[0].vocab.strings[orth].count("\n") > 1:
                is_stop |= orths == orth
        is_word = is_punct + is_space == 0
        marks = np.flatnonzero(is_stop | starts[:-1] | is_word)
        found = marks[1:][is_stop[marks[:-1]] & is_word[marks[1:]] & (given[marks[1:]] == 0)]
        opened = np.searchsorted(self.bounds[:, 0], found)
        closed = np.searchsorted(np.sort(self.bounds[:, 1]), found, side="right")
        starts[found[opened == closed]] = True
        return np.flatnonzero(starts)


def _position(span: Span) -> tuple[int, int]:
    return span.start, span.end


def find_passages(doc: Doc, tuples: Sequence[Sequence[Span]]) -> list[Span]:
    """For each tuple, the sentences from its first span to its last.

    A sentence without an end in sight is cut off `MAX_CONTEXT` tokens from the spans.
    """
    if not tuples:
        return []
    layout = Layout([doc], [[span for spans in tuples for span in spans]])
    edges = np.array([[min(s.start for s in each), max(s.end for s in each)] for each in tuples])
    ranges = layout.sentence_starts[layout.sentence_of(edges - np.arange(2)) + np.arange(2)]
    return [
        doc[start:end]
        for start, end in ranges.clip(edges - MAX_CONTEXT, edges + MAX_CONTEXT).tolist()
    ]
