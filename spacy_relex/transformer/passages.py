"""How a Doc is cut into the passages that a transformer reads in one pass."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from spacy.tokens import Doc, Span

from ..layout import Layout


@dataclass(frozen=True)
class Passages:
    """As many whole sentences as fit. A sentence that doesn't is read in overlapping parts."""

    max_bytes: int

    def __call__(self, docs: Iterable[Doc]) -> list[list[Span]]:
        return [list(self._cut(doc)) for doc in docs]

    def _cut(self, doc: Doc) -> Iterator[Span]:
        sizes = [0, *accumulate(len(token.text_with_ws.encode()) for token in doc)]
        fits = sizes[-1] <= self.max_bytes
        sentences = [0, len(doc)] if fits else Layout([doc], [[]]).sentence_starts.tolist()
        start = done = 0
        while done < len(doc):
            limit = max(bisect_right(sizes, sizes[start] + self.max_bytes) - 1, start + 1)
            boundary = sentences[bisect_right(sentences, limit) - 1]
            if boundary > done:
                yield doc[start:boundary]
                start = done = boundary
            elif limit > done:
                yield doc[start:limit]
                start, done = bisect_left(sizes, sizes[limit] - self.max_bytes // 4), limit
            else:
                start = done
