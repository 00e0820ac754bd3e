"""Tables as spreadsheets save them: any common separator, titles above the header, blank rows."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..errors import RelexError, listing
from .files import reading

SUFFIXES = (".csv", ".tsv")
SEPARATORS = ",;\t|"
MAX_TITLE_LINES = 20
TEXT_COLUMNS = {"text": ["text", "sentence", "content", "body"], "id": ["id"]}


def read_table(
    path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str], advice: str = ""
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row after its place. `columns` gives the headings that each column may have."""
    return ((row.place, row.read()) for row in open_table(path, columns, required, advice))


class Row(NamedTuple):
    """A malformed row only fails when it is read, so that a job can go on without it."""

    place: str
    cells: dict[str, str]
    problem: str = ""

    def read(self) -> dict[str, str]:
        if self.problem:
            raise RelexError(f"{self.place}: {self.problem}")
        return self.cells


def open_table(
    path: Path, columns: Mapping[str, Sequence[str]], required: Sequence[str], advice: str = ""
) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    with reading(path), path.open(encoding="utf-8-sig", newline="") as file:
        start = list(islice(file, MAX_TITLE_LINES))
        header = _find_header(path, start, columns, required)
        if header is None:
            needed = listing({columns[name][0] for name in required})
            raise RelexError(
                f"{path}:1: the table needs a header row with the columns {needed}.{advice}"
            )
        n_skipped, separator, positions = header
        n_columns = len(next(csv.reader(start[n_skipped - 1 :], delimiter=separator)))
        file.seek(0)
        for number, row in _split_rows(islice(file, n_skipped, None), separator):
            place = f"{path}:{n_skipped + number}"
            if isinstance(row, csv.Error):
                yield Row(place, {}, f"the row's quotes don't match: {row}")
            elif any(cell.strip() for cell in row[n_columns:]):
                remedy = f"Put quotes around a cell that contains {separator!r}."
                yield Row(place, {}, f"the row has more cells than the header. {remedy}")
            elif any(cell.strip() for cell in row):
                row += [""] * (n_columns - len(row))
                yield Row(place, {name: row[position] for name, position in positions.items()})


def _split_rows(
    lines: Iterator[str], separator: str
) -> Iterator[tuple[int, list[str] | csv.Error]]:
    """Each row after its line's number. The lines that a stray quote swallows are read again."""
    taken: list[str] = []
    returned: list[str] = []

    def take() -> str:
        taken.append(returned.pop() if returned else next(lines, ""))
        return taken[-1]

    number = 1
    while True:
        try:
            for row in csv.reader(iter(take, ""), delimiter=separator, strict=True):
                yield number, row
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            yield number, error
            number += 1
            returned += reversed(taken[1:])
            taken.clear()


def _find_header(
    path: Path, lines: list[str], columns: Mapping[str, Sequence[str]], required: Sequence[str]
) -> tuple[int, str, dict[str, int]] | None:
    """The header's line number, the separator, and the position of each column that it has."""
    # A header of one column fits every separator. The file's name then decides.
    separators = sorted(SEPARATORS, key=lambda each: each != "\t" or path.suffix.lower() != ".tsv")
    for number, line in enumerate(lines, 1):
        for separator in separators:
            cells = [_plain(cell) for cell in next(csv.reader([line], delimiter=separator), [])]
            positions = {
                name: cells.index(_plain(heading))
                for name, headings in columns.items()
                for heading in reversed(headings)
                if _plain(heading) in cells
            }
            if positions.keys() >= set(required):
                if twice := [cells[at] for at in positions.values() if cells.count(cells[at]) > 1]:
                    raise RelexError(f"{path}:{number}: two columns are called {twice[0]!r}.")
                return number, separator, positions
    return None


def _plain(heading: str) -> str:
    return "".join(char for char in heading.casefold() if char not in "_- \t\xa0")
