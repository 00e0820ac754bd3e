"""Readers of corpus formats. Each module has `recognise(source)` and `read(source)`."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from ...errors import RelexError, listing
from ..record import Record
from ..report import Report
from ..source import Source
from . import (
    brat,
    distant,
    docbin,
    doccano,
    docred,
    dygie,
    label_studio,
    native,
    opennre,
    prodigy,
    rows,
    semeval,
    spert,
    tacred,
)

#: The first that recognises a file reads it.
FORMATS = {
    "brat": brat,
    "spacy": docbin,
    "tacred": tacred,
    "docred": docred,
    "dygie": dygie,
    "opennre": opennre,
    "label-studio": label_studio,
    "doccano": doccano,
    "spert": spert,
    "prodigy": prodigy,
    "jsonl": native,
    "semeval": semeval,
    "nyt": distant,
    "csv": rows,
}


def read_corpus(
    path: Path,
    format: str | None = None,
    report: Report | None = None,
    columns: Mapping[str, str] | None = None,
) -> Iterator[Record]:
    """The records of a file in any supported format, which is told from the content by default."""
    source = Source(path, report or Report(), columns or {})
    name = (format or recognise_format(source)).lower().replace("_", "-")
    if name not in FORMATS:
        raise RelexError(f"There is no format {format!r}. The formats are {listing(FORMATS, 99)}.")
    return FORMATS[name].read(source)


def recognise_format(source: Source) -> str:
    for name, module in FORMATS.items():
        if module.recognise(source):
            return name
    raise RelexError(
        f"{source.path}:1: this isn't UTF-8 text in a known format. Name one with --format: "
        f"{listing(FORMATS, 99)}."
    )
