"""A table with one pair in each row: by offsets, by names, or by tags in the text."""

from collections.abc import Iterator, Sequence
from functools import partial

from ...errors import RelexError, listing
from ..draft import Draft, read_items
from ..locating import TAG, locate_names, remove_tags
from ..record import Record
from ..report import Report
from ..source import Source
from ..tables import SUFFIXES, TEXT_COLUMNS, read_table

ROLES = {
    "head": ["head", "subject", "subj", "e1", "entity1", "ent1", "arg1", "source", "h"],
    "tail": ["tail", "object", "obj", "e2", "entity2", "ent2", "arg2", "target", "t"],
}
PARTS = {
    "": ["", "text", "name", "mention"],
    "_start": ["start", "begin", "start_char"],
    "_end": ["end", "end_char"],
    "_type": ["type", "label"],
    "_id": ["id", "kb_id"],
}
COLUMNS = {
    **TEXT_COLUMNS,
    "label": ["label", "relation", "relation_type", "relation_label", "predicate", "rel", "class"],
    **{
        role + part: [name + ending for name in names for ending in endings]
        for role, names in ROLES.items()
        for part, endings in PARTS.items()
    },
}


def recognise(source: Source) -> bool:
    if source.columns or source.path.suffix.lower() in SUFFIXES:
        return True
    try:
        return next(read_table(source.path, COLUMNS, ["text", "label"]), None) is not None
    except RelexError:
        return False


def read(source: Source) -> Iterator[Record]:
    if unknown := source.columns.keys() - COLUMNS.keys():
        raise RelexError(f"--column takes {listing(COLUMNS, 99)}, not {listing(unknown)}.")
    taken = {heading.casefold() for heading in source.columns.values()}
    columns = {name: [each for each in COLUMNS[name] if each not in taken] for name in COLUMNS}
    columns |= {name: [heading] for name, heading in source.columns.items()}
    advice = " Name other headings as in --column label=HEADING."
    rows = read_table(source.path, columns, ["text", "label", *source.columns], advice)
    return read_items(rows, partial(_draft, source.report), source.report)


def _draft(report: Report, place: str, row: dict[str, str]) -> Draft | None:
    text = row["text"].replace("\r\n", "\n")
    cells = {name: cell.strip() for name, cell in row.items() if cell.strip()}
    if "label" not in cells:
        report.left_out["rows without a label"].append(place)
        return None
    ranges: Sequence[Sequence]
    if TAG.search(text):
        text, ranges = remove_tags(text)
    elif any(f"{role}_start" in cells for role in ROLES):
        ranges = [(cells[f"{at}_start"], cells[f"{at}_end"]) for at in ROLES]
    elif cells.keys() >= ROLES.keys():
        ranges = locate_names(text, cells["head"], cells["tail"], report, place)
    else:
        raise ValueError(
            "the row has no pair: neither <e1> and <e2> tags, nor the columns head_start, "
            "head_end, tail_start and tail_end, nor head and tail. Name other headings as in "
            "--column head=HEADING"
        )
    draft = Draft(text, place, id=cells.get("id"), complete=False)
    for role, where in zip(ROLES, ranges, strict=True):
        label, kb_id = cells.get(f"{role}_type"), cells.get(f"{role}_id")
        draft.add_span(role, where, label=label, mention=cells.get(role), kb_id=kb_id)
    draft.add_relation(list(ROLES), cells["label"])
    return draft
