"""Facts as rows, and rows as files."""

import csv
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..corpus.files import writing
from ..facts import N_EVIDENCE, Fact

SUFFIXES = (".csv", ".tsv", ".jsonl")
FACT_COLUMNS = ["head", "label", "tail", "score", "count"]


def fact_row(fact: Fact) -> dict[str, Any]:
    """A third argument and any after it are `arg3` and so on."""
    head, tail, *others = fact.names
    evidence = [*fact.evidence, *[""] * N_EVIDENCE][:N_EVIDENCE]
    return {
        **dict(
            zip(
                FACT_COLUMNS,
                [head, fact.label, tail, round(fact.score, 6), fact.count],
                strict=True,
            )
        ),
        **{f"evidence{n if n > 1 else ''}": sentence for n, sentence in enumerate(evidence, 1)},
        **{f"arg{n}": name for n, name in enumerate(others, 3)},
    }


def write_rows(rows: Sequence[dict[str, Any]], path: Path, columns: Sequence[str] = ()) -> None:
    """`columns` come first, and head an empty table too."""
    with writing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        if path.suffix.lower() == ".jsonl":
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
            return
        header = list(dict.fromkeys([*columns, *(column for row in rows for column in row)]))
        dialect = "excel-tab" if path.suffix.lower() == ".tsv" else "excel"
        writer = csv.DictWriter(file, header, dialect=dialect)
        writer.writeheader()
        writer.writerows({column: _as_text(cell) for column, cell in row.items()} for row in rows)


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
