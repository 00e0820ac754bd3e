"""Relations and facts as rows, and rows as files."""

import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..doc.layout import find_passages
from ..doc.record_fields import record_id
from ..doc.storage import get_relations
from ..facts import N_EVIDENCE, Fact
from ..util.files import writing

SUFFIXES = (".csv", ".tsv", ".jsonl")
EVIDENCE = ["evidence", *(f"evidence{number}" for number in range(2, N_EVIDENCE + 1))]
#: What a row says of each argument, beside its text.
DETAILS = {"type": "label_", "id": "kb_id_", "start": "start_char", "end": "end_char"}


def to_rows(docs: Doc | Iterable[Doc]) -> list[dict[str, Any]]:
    """A row for each relation in the Docs, as `pandas.DataFrame` takes them.

    `id` is the record's, or else the Doc's number from 1.

    Example:
        >>> [(row["head"], row["label"], row["tail"]) for row in to_rows(doc)]
        [('Ada Byron', 'works_for', 'Acme')]
    """
    rows = []
    for number, doc in enumerate([docs] if isinstance(docs, Doc) else docs, 1):
        name = record_id(doc)
        rows += relation_rows(doc, number if name is None else name)
    return rows


def relation_rows(doc: Doc, text_id: str | int | None) -> list[dict[str, Any]]:
    """A row for each relation in one Doc."""
    relations, rows = get_relations(doc), []
    passages = find_passages(doc, [relation.args for relation in relations])
    for relation, passage in zip(relations, passages, strict=True):
        row = dict.fromkeys(mention_columns(len(relation.args))) | {
            "id": text_id,
            "label": relation.label,
            "score": round(relation.score, 6),
            "evidence": passage.text.strip(),
        }
        for role, arg in zip(_roles(len(relation.args)), relation.args, strict=True):
            row[role] = arg.text
            row.update({f"{role}_{part}": getattr(arg, attr) for part, attr in DETAILS.items()})
        rows.append(row)
    return rows


def mention_columns(arity: int) -> list[str]:
    """The columns of a table of relations with this many arguments."""
    details = (f"{role}_{part}" for role in _roles(arity) for part in DETAILS)
    return ["id", "head", "label", *_roles(arity)[1:], "score", "evidence", *details]


def write_facts(facts: Sequence[Fact], path: Path) -> None:
    """Write a table with a row for each fact."""
    roles = _roles(max((len(fact.names) for fact in facts), default=2))
    columns = ["head", "label", "tail", "score", "count", *EVIDENCE, *roles[2:]]
    rows = (
        dict.fromkeys(columns, "")
        | dict(zip(roles, fact.names, strict=False))
        | dict(zip(EVIDENCE, fact.evidence, strict=False))
        | {"label": fact.label, "score": round(fact.score, 6), "count": fact.count}
        for fact in facts
    )
    write_rows(rows, path, columns)


def write_rows(rows: Iterable[dict[str, Any]], path: Path, columns: Sequence[str]) -> None:
    """Write a `.csv`, `.tsv` or `.jsonl` file, row by row."""
    is_json = path.suffix.lower() == ".jsonl"
    # Without a byte order mark, Excel reads a table in the system's legacy encoding.
    encoding = "utf-8" if is_json else "utf-8-sig"
    with writing(path) as temporary, temporary.open("w", encoding=encoding, newline="") as file:
        if is_json:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            return
        dialect = "excel-tab" if path.suffix.lower() == ".tsv" else "excel"
        writer = csv.DictWriter(file, columns, dialect=dialect)
        writer.writeheader()
        writer.writerows({column: _as_text(cell) for column, cell in row.items()} for row in rows)


def _roles(arity: int) -> list[str]:
    return ["head", "tail", *(f"arg{number}" for number in range(3, arity + 1))]


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
