"""Relations and facts as rows, and rows as files."""

import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..doc.record_fields import record_id
from ..doc.storage import get_relations
from ..facts import N_EVIDENCE, Fact
from ..facts.statements import find_statements
from ..util.files import writing

SUFFIXES = (".csv", ".tsv", ".jsonl")
#: What ends the names of the columns for a fact's first piece of evidence, its second, and so on.
RANKS = ["", *map(str, range(2, N_EVIDENCE + 1))]
#: The columns that say where a piece of evidence stands.
PLACE = ("document", "start", "end")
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
    rows = []
    for relation, statement in zip(get_relations(doc), find_statements(doc, ""), strict=True):
        row = dict.fromkeys(mention_columns(len(relation.args))) | {
            "id": text_id,
            "label": relation.label,
            "score": round(relation.score, 6),
            "evidence": statement.evidence.text.strip(),
            "status": relation.status,
            "time": statement.evidence.time,
        }
        roles = _roles(len(relation.args))
        for role, arg, entity in zip(roles, relation.args, statement.args, strict=True):
            row |= {role: arg.text, f"{role}_entity": entity.name}
            row |= {f"{role}_{part}": getattr(arg, attr) for part, attr in DETAILS.items()}
        rows.append(row)
    return rows


def mention_columns(arity: int) -> list[str]:
    """The columns of a table of relations with this many arguments."""
    roles = _roles(arity)
    return [
        *("id", "head", "label", *roles[1:], "score", "evidence"),
        *(f"{role}_{part}" for role in roles for part in DETAILS),
        *("status", "time", *(f"{role}_entity" for role in roles)),
    ]


def write_facts(facts: Sequence[Fact], path: Path) -> None:
    """Write a table with a row for each fact."""
    roles = _roles(max((len(fact.names) for fact in facts), default=2))
    columns = [
        *("head", "label", "tail", "score", "count"),
        *(f"evidence{rank}" for rank in RANKS),
        *(*roles[2:], "status", "time"),
        *(f"{role}_{part}" for role in roles for part in ("type", "id")),
        *(f"{part}{rank}" for rank in RANKS for part in PLACE),
    ]
    write_rows((dict.fromkeys(columns, "") | _fact_row(fact) for fact in facts), path, columns)


def _fact_row(fact: Fact) -> dict[str, Any]:
    row = {"label": fact.label, "score": round(fact.score, 6), "count": fact.count}
    row |= {"status": fact.status, "time": fact.time}
    entities = zip(_roles(len(fact.names)), fact.names, fact.types, fact.kb_ids, strict=True)
    for role, name, entity_type, kb_id in entities:
        row |= {role: name, f"{role}_type": entity_type, f"{role}_id": kb_id or ""}
    for rank, source in zip(RANKS, fact.sources, strict=False):
        row[f"evidence{rank}"] = source.text
        row |= {f"{part}{rank}": getattr(source, part) for part in PLACE}
    return row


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
