"""Character offsets for formats that count in tokens."""

from itertools import accumulate

from ..record import SpanRecord


class Tokens:
    """Words, joined by spaces."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.text = " ".join(words)
        self._starts = [0, *accumulate(len(word) + 1 for word in words)]

    def span(
        self, start: int, end: int, label: str | None = None, kb_id: str | None = None
    ) -> SpanRecord:
        """The tokens from `start` up to `end`, which is exclusive."""
        if not 0 <= start < end <= len(self.words):
            raise ValueError(
                f"the tokens {start}-{end} are empty or lie outside the text, which has "
                f"{len(self.words)}"
            )
        return SpanRecord(
            start=self._starts[start], end=self._starts[end] - 1, label=label, kb_id=kb_id
        )
