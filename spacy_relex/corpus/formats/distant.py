"""The tab-separated layout of NYT10 and GIDS: two ids, two names, a label and a text."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from ..files import read_lines
from ..record import Record, SpanRecord, at
from .pairs import pair_record

END = "###END###"


def recognise(start: str) -> bool:
    return any(line.count("\t") >= 5 and END in line for line in start.splitlines()[:5])


def read(path: Path) -> Iterator[Record]:
    for place, line in read_lines(path):
        with at(place):
            cells = line.split("\t", 5)
            if len(cells) < 6:
                raise ValueError("expected six columns: two ids, two names, a label and a text")
            *ids, head, tail, label, text = (cell.strip() for cell in cells)
            text = text.removesuffix(END).rstrip()
            spans = [
                SpanRecord(start=start, end=end, kb_id=kb_id)
                for (start, end), kb_id in zip(locate(text, head, tail), ids, strict=True)
            ]
            # The files join a name's words with "_", which no raw text does.
            for name in sorted((head, tail), key=len, reverse=True):
                text = text.replace(name, name.replace("_", " "))
            record = pair_record(text, spans, label, place=place)
        yield record


def locate(text: str, head: str, tail: str) -> tuple[tuple[int, int], ...]:
    """The nearest mentions of two names. Whole words, and mentions apart, are preferred."""
    places = []
    for name in (head, tail):
        escaped = re.escape(name)
        matches = list(re.finditer(rf"(?<!\w){escaped}(?!\w)", text)) or list(
            re.finditer(escaped, text)
        )
        if not (name and matches):
            raise ValueError(f"the name {name!r} isn't in the text")
        places.append([match.span() for match in matches])

    def gap(pair: tuple[tuple[int, int], ...]) -> tuple[bool, bool, int]:
        first, second = sorted(pair)
        return first == second, second[0] < first[1], second[0] - first[1]

    return min(product(*places), key=gap)
