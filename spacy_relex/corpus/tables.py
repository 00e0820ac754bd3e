"""Tables as spreadsheets save them: any common separator, titles above the header, blank rows."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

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
        rows = csv.reader(islice(file, n_skipped, None), delimiter=separator, strict=True)
        while True:
            place = f"{path}:{n_skipped + rows.line_num + 1}"
            try:
                row = next(rows, None)
            except csv.Error as error:
                raise RelexError(f"{place}: the row's quotes don't match: {error}") from None
            if row is None:
                return
            if any(cell.strip() for cell in row[n_columns:]):
                raise RelexError(
                    f"{place}: the row has more cells than the header. Put quotes around a cell "
                    f"that contains {separator!r}."
                )
            if any(cell.strip() for cell in row):
                row += [""] * (n_columns - len(row))
                yield place, {name: row[position] for name, position in positions.items()}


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
