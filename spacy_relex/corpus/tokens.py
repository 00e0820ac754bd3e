"""Character offsets for formats that count in tokens."""

from itertools import accumulate


class Tokens:
    """Words, joined by spaces."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.text = " ".join(words)
        self._starts = [0, *accumulate(len(word) + 1 for word in words)]

    def range(self, start: int, end: int) -> tuple[int, int]:
        """The characters of the tokens from `start` up to `end`, which is exclusive."""
        if not 0 <= start < end <= len(self.words):
            raise ValueError(
                f"the tokens {start}-{end} are empty or lie outside the text, which has "
                f"{len(self.words)}"
            )
        return self._starts[start], self._starts[end] - 1
