"""Readers of corpus formats. Each module has `recognise(start_of_file)` and `read(path)`."""

from collections.abc import Iterator
from pathlib import Path

from ...errors import RelexError, listing
from ..files import open_text, reading
from ..record import Record
from . import distant, docbin, native, opennre, semeval, spert, tacred

#: The first that recognises a file reads it.
FORMATS = {
    "spacy": docbin,
    "semeval": semeval,
    "spert": spert,
    "tacred": tacred,
    "opennre": opennre,
    "nyt": distant,
    "jsonl": native,
}


def read_corpus(path: Path, format: str | None = None) -> Iterator[Record]:
    """The records of a file in any supported format, which is told from the content by default."""
    name = (format or recognise_format(path)).lower()
    if name not in FORMATS:
        raise RelexError(f"There is no format {format!r}. The formats are {listing(FORMATS, 99)}.")
    return FORMATS[name].read(path)


def recognise_format(path: Path) -> str:
    with reading(path), open_text(path, errors="replace") as file:
        start = file.read(2**18)
    for name, module in FORMATS.items():
        if module.recognise(start):
            return name
    raise RelexError(
        f"{path}:1: this isn't UTF-8 text in a known format. Name one with --format: "
        f"{listing(FORMATS, 99)}."
    )
