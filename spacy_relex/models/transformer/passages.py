"""How a Doc is cut into the passages that a transformer reads in one pass."""

import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Protocol

from spacy.tokens import Doc, Span
from thinc.api import Model

from ...candidates.rules import Rules
from ...doc.layout import Layout
from ...doc.spans import find_spans


class PieceCounter(Protocol):
    """What is needed of an encoder's tokenizer."""

    @property
    def max_pieces(self) -> int:
        """The most word pieces in a passage."""

    def count_pieces(self, words: Sequence[str]) -> list[int]:
        """How many word pieces each word has."""


@dataclass
class Passages:
    """Cuts so that each candidate's window lies whole in one passage, and none is truncated.

    A passage has as many whole sentences as fit in `max_bytes`. It grows beyond that to hold a
    window, up to the encoder's limit in word pieces. Where windows overlap, so do passages.

    The last three fields are the widest candidate rules of the extractors that read the encoder.
    """

    encoder: PieceCounter
    max_bytes: int
    max_sentences: int = 1
    max_distance: int = 0
    max_tokens: int = 0

    def __call__(self, docs: Iterable[Doc]) -> list[list[Span]]:
        """The passages of each Doc."""
        return [list(self._cut(doc)) for doc in docs]

    def _cut(self, doc: Doc) -> Iterator[Span]:
        layout = Layout([doc], [find_spans(doc) or ()])
        if not len(layout.word_tokens):
            yield from [doc[:]] if len(doc) else []
            return
        # Each word with the white space before it, which most tokenizers take into a piece.
        text, tokens = doc.text, layout.word_tokens
        ends = (doc.to_array("IDX") + doc.to_array("LENGTH"))[tokens].tolist()
        words = [text[start:end] for start, end in pairwise([doc[int(tokens[0])].idx, *ends])]
        n_bytes = [0, *accumulate(len(word.encode()) for word in words)]
        n_pieces = [0, *accumulate(self.encoder.count_pieces(words))]

        def furthest(start: int, sizes: list[int], limit: int) -> int:
            return max(bisect_right(sizes, sizes[start] + limit) - 1, start + 1)

        windows = list(self._windows(layout.sentence_starts.tolist(), n_pieces))
        index = done = 0
        while index < len(windows):
            start, end = windows[index]
            limit = furthest(start, n_pieces, self.encoder.max_pieces)
            full = furthest(start, n_bytes, self.max_bytes)
            if start < done:
                # An overlapping passage is made twice as long as its window. Otherwise each window
                # would get its own passage, and each word would be encoded many times.
                full = max(full, 2 * end - start)
            while index < len(windows) and windows[index][1] <= max(end, min(full, limit)):
                end = max(end, windows[index][1])
                index += 1
            yield layout.span(start, end)
            done = end

    def _windows(
        self, sentence_starts: list[int], n_pieces: list[int]
    ) -> Iterator[tuple[int, int]]:
        """Ranges of words that fit the encoder, cover the text, and hold any candidate's window."""
        max_tokens, max_pieces = self.max_tokens or 256, self.encoder.max_pieces
        distance, step = self.max_distance or max_tokens // 2, max_tokens // 8
        last = len(sentence_starts) - 1
        for number, (start, end) in enumerate(pairwise(sentence_starts)):
            within_reach = bisect_right(sentence_starts, end + distance)
            far_end = sentence_starts[min(number + self.max_sentences, within_reach, last)]
            if far_end - start <= max_tokens and n_pieces[far_end] - n_pieces[start] <= max_pieces:
                yield start, far_end
                continue
            # These sentences are too long for one window, so `find_windows` narrows theirs around
            # the arguments. Overlapping ranges of that size then hold every one of them.
            while start < end:
                wanted = min(start + distance + 3 * step, far_end)
                fitting = max(
                    bisect_left(n_pieces, n_pieces[start] + max_pieces + 1) - 1, start + 1
                )
                if fitting < min(start + distance + step, far_end):
                    warnings.warn(
                        f"Some text has so many word pieces that under {distance + step} tokens "
                        "fit the transformer. Arguments further apart are read in separate passes.",
                        stacklevel=2,
                    )
                yield start, min(wanted, fitting)
                start += max(min(step, (fitting - start) // 2), 1)


def widen_passages(encoder: Model, rules: Rules) -> None:
    """Have the transformers in a model keep the windows of these rules whole."""
    for node in encoder.walk():
        if isinstance(passages := node.attrs.get("get_spans"), Passages):
            passages.max_sentences = max(passages.max_sentences, rules.max_sentences)
            passages.max_distance = max(passages.max_distance, rules.max_distance)
            passages.max_tokens = max(passages.max_tokens, rules.max_tokens)
