"""A table without a header: in each row a label, and a sentence with <e1> and <e2> tags."""

from collections.abc import Iterator
from itertools import dropwhile

from ...util.errors import RelexError
from ..draft import Draft, read_items
from ..labels import read_number
from ..locating import TAG, remove_tags
from ..record import Record
from ..source import Source
from ..tables import MAX_TITLE_LINES, SEPARATORS, read_rows, split_line


def recognise(source: Source) -> bool:
    """Whether a row has tags, and no header stands above it."""
    return not source.columns and _find_separator(source) is not None


def read(source: Source) -> Iterator[Record]:
    """A record for each row, with its one pair."""
    rows = read_rows(source.path, *(_find_separator(source) or ("\t", 2)))
    below_title = dropwhile(lambda row: not TAG.search(str(row[1])), rows)
    return read_items(below_title, _draft, source.report)


def _find_separator(source: Source) -> tuple[str, int] | None:
    """The separator and the number of columns. None if a header stands above the first row."""
    lines = source.start.splitlines()[:MAX_TITLE_LINES]
    first = next((number for number, line in enumerate(lines) if TAG.search(line)), None)
    if first is None or source.start.startswith(("{", "[{")):
        return None
    for separator in sorted(SEPARATORS, key="\t;|,".index):
        cells = split_line(lines[first], separator)
        if len(cells) > 1:
            above = (split_line(line, separator) for line in lines[:first])
            has_header = any(sum(map(bool, row)) > 1 for row in above)
            return None if has_header else (separator, len(cells))
    return None


def _draft(place: str, row: list[str] | RelexError) -> Draft:
    """The cells may come in any order. A number beside a label is the row's id."""
    if isinstance(row, RelexError):
        raise row
    cells = [cell.strip() for cell in row if cell.strip()]
    sentences = [cell for cell in cells if TAG.search(cell)]
    others = [cell for cell in cells if cell not in sentences]
    labels = [cell for cell in others if read_number(cell) is None] or others
    if len(sentences) != 1 or len(labels) != 1:
        raise RelexError(
            "expected one label and one sentence with <e1> and <e2>. For further columns, add a "
            "header row that names the columns text and label"
        )
    text, ranges = remove_tags(sentences[0])
    draft = Draft(text, place, complete=False)
    for role, (start, end) in enumerate(ranges):
        draft.add_span(role, (start, end), mention=text[start:end])
    draft.add_relation([0, 1], labels[0])
    return draft
