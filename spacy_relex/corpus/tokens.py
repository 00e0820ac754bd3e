"""Character offsets for formats that count in tokens."""

from itertools import accumulate

from ..util.errors import RelexError


class Tokens:
    """Words, joined by spaces. An empty word or one of white space keeps its number."""

    def __init__(self, words: list[str]) -> None:
        if not (isinstance(words, list) and all(isinstance(word, str) for word in words)):
            raise RelexError("the tokens must be a list of strings")
        self.text = " ".join(words)
        self.words = [word.strip() for word in words if word.strip()]
        self._starts = [0, *accumulate(len(word) + 1 for word in words)]

    def __len__(self) -> int:
        return len(self._starts) - 1

    def range(self, start: int, end: int) -> tuple[int, int]:
        """The characters of the tokens from `start` up to `end`. Empty if there are no such."""
        if not 0 <= start < end <= len(self):
            return 0, 0
        return self._starts[start], self._starts[end] - 1
