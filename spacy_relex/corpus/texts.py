"""Texts to annotate, from a text file, a folder, JSON Lines, Parquet or a table."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import RelexError
from . import tables
from .files import files_in, parse_json_line, read_lines, read_text, reading
from .formats import docbin
from .record import Record, at, parse_record
from .source import Source

SHARDS = (".jsonl", ".parquet")


class Unread(NamedTuple):
    """A record that is yet to be parsed, so that a worker does that, and it can fail alone."""

    size: int
    read: Callable[[], Record]


def read_texts(path: Path) -> Iterator[Record]:
    """A `.txt` file has a text on each line. In a folder, each `.txt` file is one text."""
    return (each.read() for shard in find_shards(path) for each in open_shard(shard))


def find_shards(path: Path) -> list[Path]:
    """A folder of `.jsonl` or `.parquet` files has those. Any other input is one shard."""
    if not path.exists():
        raise RelexError(f"{path}: No such file or directory")
    files = files_in(path, [".txt", *SHARDS]) if path.is_dir() else []
    shards = [file for file in files if file.suffix.lower() in SHARDS]
    if 0 < len(shards) < len(files):
        raise RelexError(
            f"{path}: the folder has both .txt files and {shards[0].name}. Keep one kind in it."
        )
    return shards or [path]


def open_shard(path: Path) -> Iterator[Unread]:
    suffix = path.suffix.lower()
    if path.is_dir():
        for file in files_in(path, [".txt"]):
            yield Unread(file.stat().st_size, partial(_from_file, file, path))
    elif suffix in (".txt", ".jsonl", ".ndjson", ".json"):
        for place, line in read_lines(path, errors="surrogateescape"):
            yield Unread(len(line), partial(_from_line, place, line, suffix != ".txt"))
    elif suffix == ".spacy":
        for record in docbin.read(Source(path)):
            yield Unread(len(record.text), record.model_copy)
    elif suffix == ".parquet":
        for place, fields in _parquet_rows(path):
            yield Unread(len(str(fields.get("text"))), partial(parse_record, place, fields))
    elif suffix in tables.SUFFIXES:
        for row in tables.open_table(path, tables.TEXT_COLUMNS, required=["text"]):
            yield Unread(len(row.cells.get("text", "")), partial(_from_row, row))
    else:
        raise RelexError(
            f"{path}: texts come from .txt, .jsonl, .csv, .tsv, .parquet, .spacy or a folder."
        )


def _from_file(file: Path, folder: Path) -> Record:
    return Record(id=file.relative_to(folder).as_posix(), text=read_text(file), place=str(file))


def _from_line(place: str, line: str, is_json: bool) -> Record:
    try:
        line.encode()
    except UnicodeEncodeError:
        raise RelexError(f"{place}: the line isn't UTF-8 text. Save the file as UTF-8.") from None
    return parse_record(place, parse_json_line(place, line) if is_json else {"text": line})


def _from_row(row: tables.Row) -> Record:
    cells = row.read()
    return parse_record(row.place, cells | {"text": cells["text"].replace("\r\n", "\n")})


def _parquet_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise RelexError(f"{path}: Parquet needs pyarrow: pip install pyarrow") from None
    with at(str(path)), reading(path), ParquetFile(path) as file:
        rows = (row for batch in file.iter_batches(1024) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield (
                f"{path}, row {number}",
                {name: row[name] for name in row if row[name] is not None},
            )
