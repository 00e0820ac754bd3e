"""Texts to annotate, from a text file, a folder, JSON Lines or a table."""

from collections.abc import Iterator
from pathlib import Path

from ..errors import RelexError
from . import tables
from .files import read_lines, read_records, read_text
from .formats import docbin
from .record import Record

COLUMNS = {"text": ["text", "sentence", "content", "body"], "id": ["id"]}


def read_texts(path: Path) -> Iterator[Record]:
    """A `.txt` file has a text on each line. In a folder, each `.txt` file is one text."""
    suffix = path.suffix.lower()
    if not path.exists():
        raise RelexError(f"{path}: No such file or directory")
    if path.is_dir():
        files = sorted(file for file in path.rglob("[!.]*") if file.suffix.lower() == ".txt")
        if not files:
            raise RelexError(f"{path}: the folder has no .txt file.")
        for file in files:
            yield Record(
                id=file.relative_to(path).as_posix(), text=read_text(file), place=str(file)
            )
    elif suffix == ".txt":
        yield from (Record(text=line, place=place) for place, line in read_lines(path))
    elif suffix in (".jsonl", ".ndjson", ".json"):
        yield from read_records(path)
    elif suffix == ".spacy":
        yield from docbin.read(path)
    elif suffix in tables.SUFFIXES:
        for place, row in tables.read_table(path, COLUMNS, required=["text"]):
            yield Record(id=row.get("id"), text=row["text"].replace("\r\n", "\n"), place=place)
    else:
        raise RelexError(f"{path}: texts come from .txt, .jsonl, .csv, .tsv, .spacy or a folder.")
