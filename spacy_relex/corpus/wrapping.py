"""Telling a hard-wrapped article from a file with a text on each line, and joining its lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

#: A line's number, and its text.
Line = tuple[int, str]

SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’»)\]」』]*\s*$")
#: No editor or PDF wraps at more characters than this.
MAX_WIDTH = 200
#: Proportional type and ragged margins leave a full line this much shorter than the longest.
FULL_SHARE = 0.75


def find_wrap_width(lines: Sequence[Line]) -> int | None:
    """The width at which these lines are wrapped, or None if each is a text of its own.

    Wrapping leaves lines that stop in mid-sentence because the next word doesn't fit. Headlines
    and posts lack full stops too, but are of any length, and mostly start with a capital.
    """
    texts = [text.rstrip() for _, text in lines]
    followed = [
        (text, following)
        for (number, text), (next_number, following) in pairwise(lines)
        if next_number == number + 1
    ]
    cut = [(text, following) for text, following in followed if not SENTENCE_END.search(text)]
    if not cut or not any(map(SENTENCE_END.search, texts)):
        return None
    # The 90th percentile, so that one long address or table row doesn't set the width.
    width = sorted(map(len, texts))[len(texts) * 9 // 10]
    if cut[0][0] == lines[0][1] and not _is_full(*cut[0], width):
        del cut[0]  # A title.
    continued = [pair for pair in cut if _is_small_letter(pair[1].lstrip()[0])]

    def are_wrapped(pairs: list[tuple[str, str]], least_share: float) -> bool:
        n_full = sum(_is_full(text, following, width) for text, following in pairs)
        return n_full >= max(0.85 * len(pairs), least_share * len(followed))

    # In a few lines, every break may fall before a name.
    is_wrapped = are_wrapped(continued, 0.15) or (len(cut) < 4 and are_wrapped(cut, 0.5))
    return width if is_wrapped and width <= MAX_WIDTH else None


def join_paragraphs(lines: Iterable[Line], width: int) -> Iterator[Line]:
    """Each paragraph, with its line breaks, after the number of its first line.

    A paragraph ends at a blank line, or where a sentence ends although the line had room for more.
    """
    paragraph: list[Line] = []
    for number, text in lines:
        if paragraph:
            last_number, last = paragraph[-1]
            ends_early = SENTENCE_END.search(last) and not _is_full(last, text, width)
            if number > last_number + 1 or ends_early:
                yield _joined(paragraph)
                paragraph = []
        paragraph.append((number, text))
    if paragraph:
        yield _joined(paragraph)


def _is_full(line: str, following: str, width: int) -> bool:
    # Chinese has no spaces, so there the first "word" would be the whole line.
    next_word = following.split(maxsplit=1)[0][: width // 4]
    return len(line.rstrip()) + 1 + len(next_word) >= FULL_SHARE * width


def _is_small_letter(char: str) -> bool:
    """Any letter of a script without capitals counts."""
    return char.isalpha() and not char.isupper()


def _joined(paragraph: Sequence[Line]) -> Line:
    return paragraph[0][0], "\n".join(text for _, text in paragraph)
