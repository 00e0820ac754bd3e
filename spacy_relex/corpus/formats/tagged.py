"""Tab-separated lines without a header: a label, and a sentence with <e1> and <e2> tags."""

from collections.abc import Iterator

from ...errors import RelexError
from ..draft import Draft, read_items
from ..files import read_lines
from ..labels import NUMBER
from ..locating import TAG, remove_tags
from ..record import Record
from ..source import Source


def recognise(source: Source) -> bool:
    """Only the first line counts: a later one may belong to a table with a header."""
    first_line = source.start.partition("\n")[0]
    return "\t" in first_line and bool(TAG.search(first_line))


def read(source: Source) -> Iterator[Record]:
    return read_items(read_lines(source.path), _draft, source.report)


def _draft(place: str, line: str) -> Draft:
    """The cells may come in any order. A number beside a label is the line's id."""
    cells = [_unquoted(cell.strip()) for cell in line.split("\t") if cell.strip()]
    sentences = [cell for cell in cells if TAG.search(cell)]
    others = [cell for cell in cells if cell not in sentences]
    labels = [cell for cell in others if not NUMBER.fullmatch(cell)] or others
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


def _unquoted(cell: str) -> str:
    """A spreadsheet puts a cell in quotes, and doubles those inside it."""
    is_quoted = (
        len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    )
    return cell[1:-1].replace('""', '"') if is_quoted else cell
