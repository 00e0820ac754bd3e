"""Breaking a text into lines without a browser, so that arcs can be drawn without a script."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

#: Widths in ems, near those of Helvetica. Each run of text is then stretched to its width.
WIDTHS = {"ijl.,;:'!|": 0.25, ' ftI/[]()-r"': 0.31, "cksvxyzJ": 0.5, "mwMW@%": 0.83}


@lru_cache(maxsize=4096)
def char_width(char: str) -> float:
    """A character's estimated width, in ems."""
    if unicodedata.combining(char):
        return 0.0
    if unicodedata.east_asian_width(char) in "WF" or (char > "\u2fff" and not char.isalpha()):
        return 1.0
    usual = 0.69 if char.isupper() else 0.56
    return next((width for chars, width in WIDTHS.items() if char in chars), usual)


def text_width(text: str) -> float:
    """A text's estimated width, in ems."""
    return sum(map(char_width, text))


class Lines:
    """A line ends at a line break, or at the last space that fits, where possible outside spans.

    starts: The first character of each line, and lastly the text's length.
    """

    def __init__(self, text: str, spans: Iterable[tuple[int, int]], ems: float) -> None:
        self._ems = [0.0, *accumulate(map(char_width, text))]
        inside = {at for start, end in spans for at in range(start + 1, min(end, start + 30))}
        gaps = re.finditer(r"\s+|[\u2e80-\U0003ffff](?=\w)", text)
        breaks = [0, *(gap.end() for gap in gaps if gap.end() not in inside)]
        self.starts = [0]
        while (start := self.starts[-1]) < len(text):
            end = max(bisect_right(self._ems, self._ems[start] + ems) - 1, start + 1)
            if (line_break := text.find("\n", start, end)) >= 0:
                end = line_break + 1
            elif end < len(text) and (gap := breaks[bisect_right(breaks, end) - 1]) > start:
                end = gap
            self.starts.append(end)

    def line_of(self, offset: int) -> int:
        """The number of the line that has this character."""
        return bisect_left(self.starts, offset + 1) - 1

    def x(self, line: int, offset: int) -> float:
        """In ems from the start of the line. An offset beyond the line lies at its edge."""
        start, end = self.starts[line : line + 2]
        return self._ems[min(max(offset, start), end)] - self._ems[start]
