"""The tab-separated layout of NYT10 and GIDS: two ids, two names, a label and a text."""

import re
from collections.abc import Iterator
from functools import partial

from ...util.errors import RelexError
from ...util.files import read_lines
from ..draft import Draft, read_items
from ..locating import locate_names
from ..record import Record
from ..report import Report
from ..source import Source

END = "###END###"
QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def recognise(source: Source) -> bool:
    """Whether one of the first lines is such a row."""
    return any(_is_row(line) for line in source.start.splitlines()[:5])


def _is_row(line: str) -> bool:
    """Some copies lack the end mark. Their text still holds both names."""
    cells = _split(line)
    if len(cells) < 6:
        return False
    return END in line or all(name and f" {name} " in f" {cells[5]} " for name in cells[2:4])


def _split(line: str) -> list[str]:
    """The format has no quoting, but a spreadsheet quotes all cells, or those that hold a quote."""
    cells = line.split("\t")
    for number, cell in enumerate(cells):
        if (quoted := QUOTED.fullmatch(cell)) and (line.startswith('"') or '""' in quoted[1]):
            cells[number] = quoted[1].replace('""', '"')
    return cells


def read(source: Source) -> Iterator[Record]:
    """A record for each row, with its one pair."""
    lines = read_lines(source.path)
    return read_items(lines, partial(_draft, source.report), source.report)


def _draft(report: Report, place: str, line: str) -> Draft:
    cells = _split(line)[:6]
    if len(cells) < 6:
        raise RelexError("expected six columns: two ids, two names, a label and a text")
    *ids, head, tail, label, text = (cell.strip() for cell in cells)
    text = text.partition(END)[0].rstrip()
    ranges = locate_names(text, head, tail, report, place)
    # The files join a name's words with "_", which no raw text does.
    for start, end in ranges:
        text = text.replace(text[start:end], text[start:end].replace("_", " "))
    draft = Draft(text, place, complete=False)
    for role, where, kb_id in zip("ht", ranges, ids, strict=True):
        draft.add_span(role, where, kb_id=kb_id)
    draft.add_relation("ht", label)
    return draft
