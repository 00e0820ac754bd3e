"""Finding out how a file counts characters, where its offsets don't fit its text."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, product, starmap
from typing import NamedTuple

Range = tuple[int, int]


class Counting(NamedTuple):
    """One way to count. `line_break` is the width of CRLF or LF, if not the text's own."""

    utf16: bool = False
    line_break: int | None = None
    from_one: bool = False
    inclusive: bool = False

    def describe(self) -> str:
        faults = {
            "count UTF-16 units": self.utf16,
            f"count a line break as {self.line_break}": self.line_break,
            "count from 1": self.from_one,
            "have inclusive ends": self.inclusive,
        }
        return "offsets that " + " and ".join(name for name, holds in faults.items() if holds)

    def convert(self, text: str, start: int, end: int) -> Range:
        start, end = start - self.from_one, end - self.from_one + self.inclusive
        if (self.utf16 or self.line_break) and start >= 0:
            counts = _counts(text, self.utf16, self.line_break)
            return bisect_left(counts, start), bisect_left(counts, end)
        return start, end


#: How far an edit of the text is taken to have moved a span.
DRIFT = 5
PLAIN, UTF16 = Counting(), Counting(utf16=True)
#: The simplest come first, and of those the ones that only move some offsets.
COUNTINGS = sorted(
    starmap(Counting, product([False, True], [None, 2, 1], [False, True], [False, True])),
    key=lambda counting: (sum(map(bool, counting)), counting.from_one, counting.inclusive),
)


@dataclass
class Mark:
    """A span as a file gives it. It is discontinuous if it has several ranges."""

    text: str
    ranges: Sequence[Range]
    mention: str | None

    def under(self, counting: Counting) -> list[Range]:
        return [counting.convert(self.text, *each) for each in self.ranges]

    def fits(self, counting: Counting) -> bool:
        """Whether it spells its mention or, if it has none, whole words."""
        ranges, text = self.under(counting), self.text
        if not all(0 <= start < end <= len(text) for start, end in ranges):
            return False
        if self.mention is not None:
            return _plain("".join(text[start:end] for start, end in ranges)) == _plain(self.mention)
        start, end = ranges[0][0], ranges[-1][1]
        cuts = (text[at - 1 : at + 1] for at in (start, end) if 0 < at < len(text))
        return text[start:end] == text[start:end].strip() and not any(map(str.isalnum, cuts))

    def is_ambiguous(self) -> bool:
        """Whether it follows an emoji or the like, and nothing shows how that was counted."""
        if self.mention or self.text.isascii() or self.under(PLAIN) == self.under(UTF16):
            return False
        return self.fits(UTF16) or not self.fits(PLAIN)

    def find_mention(self) -> Range | None:
        """Where the mention stands, if only once within a few characters, or in the whole text."""
        start, end, mention = self.ranges[0][0], self.ranges[-1][1], self.mention or ""
        for limits in [(max(start - DRIFT, 0), end + DRIFT), (0, len(self.text))]:
            if 0 <= (at := self.text.find(mention, *limits)) == self.text.rfind(mention, *limits):
                return at, at + len(mention)
        return None


def find_counting(marks: Sequence[Mark]) -> Counting:
    """The counting that fits a whole file best.

    Whole words are weak evidence, so another counting must fit nearly all of the spans that it
    moves, where the plain one fits under half.
    """
    best, most = PLAIN, 0
    if all(mark.fits(PLAIN) for mark in marks):
        return best
    for counting in COUNTINGS[1:]:
        moved = [mark for mark in marks if mark.under(counting) != list(mark.ranges)]
        fitted, plain = (sum(mark.fits(each) for mark in moved) for each in (counting, PLAIN))
        if fitted >= 0.9 * len(moved) and 2 * plain < len(moved) and fitted - plain > most:
            best, most = counting, fitted - plain
    return best


def trim(text: str, start: int, end: int) -> Range:
    """The range without the white space at its edges."""
    words = text[start:end]
    return end - len(words.lstrip()), start + len(words.rstrip())


def whole_number(offset: object) -> int:
    """Spreadsheets and pandas write 12 as 12.0."""
    digits = re.fullmatch(r"(-?\d+)([.,]0{1,2})?", str(offset))
    if not digits:
        raise ValueError(f"the offset {offset!r} isn't a whole number in plain digits")
    return int(digits[1])


def _plain(words: str) -> str:
    return "".join(words.casefold().split())


@lru_cache(maxsize=8)
def _counts(text: str, utf16: bool, line_break: int | None) -> list[int]:
    """The offset of each character, and lastly of the text's end."""
    widths = {"\r": 0, "\n": line_break} if line_break else {}
    return [0, *accumulate(widths.get(char, 1 + (utf16 and char > "\uffff")) for char in text)]
