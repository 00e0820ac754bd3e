"""A table with one pair in each row: by offsets, by names, or by tags in the text."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from ...util.errors import RelexError, listing
from ...util.folders import content_suffix
from ..draft import Draft, read_items
from ..labels import read_verdict
from ..locating import TAG, locate_names, remove_tags
from ..record import Record
from ..report import Report
from ..source import Source
from ..tables import SUFFIXES, TEXT_COLUMNS, Row, open_table
from .columns import COLUMNS, LABELS, ROLES, find_columns

#: The columns by which the header row is found.
REQUIRED = {"text": TEXT_COLUMNS["text"], "label": LABELS}


def recognise(source: Source) -> bool:
    """Whether the name or `--column` says so, or a header has a text and a label."""
    if source.path.is_dir() or source.keys:
        return False
    if source.columns or content_suffix(source.path) in SUFFIXES:
        return True
    try:
        return next(open_table(source.path, REQUIRED, [*REQUIRED]), None) is not None
    except RelexError:
        return False


def read(source: Source) -> Iterator[Record]:
    """A record for each row, with its one pair."""
    if unknown := source.columns.keys() - set(COLUMNS):
        raise RelexError(f"--column takes {listing(COLUMNS, 99)}, not {listing(unknown)}.")
    required = REQUIRED | {name: [heading] for name, heading in source.columns.items() if heading}
    advice = " Name other headings as in --column label=HEADING."
    rows = []
    for row in open_table(source.path, required, [*required], advice):
        if row.problem:
            source.report.refuse("malformed rows", row.place, row.problem.rstrip("."))
        else:
            rows.append(row)
    make = partial(_draft, source.report, find_columns(rows, source.columns) if rows else {})
    return read_items(((row.place, row) for row in rows), make, source.report)


def _draft(report: Report, columns: Mapping[str, int], place: str, row: Row) -> Draft | None:
    text = row.values[columns["text"]].replace("\r\n", "\n")
    cells = {name: cell for name, at in columns.items() if (cell := row.values[at].strip())}
    for name in ("label", "verdict"):
        if name in columns and name not in cells:
            report.left_out[f"rows without a {name}"].append(place)
            return None
    ranges: Sequence[Sequence]
    if TAG.search(text):
        text, ranges = remove_tags(text)
        for role, (start, end) in zip(ROLES, ranges, strict=True):
            cells.setdefault(role, text[start:end])
    elif any(f"{role}_start" in cells for role in ROLES):
        ranges = [(cells[f"{at}_start"], cells[f"{at}_end"]) for at in ROLES]
    elif cells.keys() >= set(ROLES):
        ranges = locate_names(text, cells["head"], cells["tail"], report, place)
    else:
        raise RelexError(
            "the row has no pair: neither <e1> and <e2> tags, nor the columns head_start, "
            "head_end, tail_start and tail_end, nor head and tail. Name other headings as in "
            "--column head=HEADING"
        )
    draft = Draft(text, place, id=cells.get("id"), complete=False)
    for role, where in zip(ROLES, ranges, strict=True):
        label, kb_id = cells.get(f"{role}_type"), cells.get(f"{role}_id")
        draft.add_span(role, where, label=label, mention=cells.get(role), kb_id=kb_id)
    holds = read_verdict(verdict := cells.get("verdict", "yes"))
    if holds is False:
        report.repaired["rows whose verdict is no, read as no relation"].append(place)
        draft.add_relation(ROLES, "no_relation")
    elif holds:
        draft.add_relation(ROLES, cells["label"])
    else:
        raise RelexError(f"the verdict {verdict!r} is none of 1, 0, -1, true, false, yes and no")
    return draft
