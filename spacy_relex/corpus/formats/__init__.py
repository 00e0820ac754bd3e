"""Readers of corpus formats. Each module has `recognise(source)` and `read(source)`."""

from collections.abc import Collection, Mapping
from pathlib import Path

from ...util.errors import RelexError, listing
from ...util.streams import progress
from ..labels import find_negative_labels, mark_unrelated
from ..record import Record
from ..report import Report
from ..source import Source
from ..word_boundaries import checked
from . import (
    bioc,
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
    pubtator,
    rows,
    semeval,
    spert,
    tacred,
    tagged,
    unsupported,
)

#: The first that recognises a file reads it.
FORMATS = {
    "brat": brat,
    "spacy": docbin,
    "pubtator": pubtator,
    "bioc": bioc,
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
    "tagged": tagged,
    "nyt": distant,
    "csv": rows,
}


def read_corpus(
    path: Path,
    format: str | None = None,
    report: Report | None = None,
    columns: Mapping[str, str] | None = None,
    no_relation: Collection[str] = (),
) -> list[Record]:
    """The records of a file in any supported format, which is told from the content by default.

    no_relation: The labels that mark a pair as unrelated, where the usual ones don't.
    """
    source = Source(path, report or Report(), columns or {})
    name = (format or recognise_format(source)).lower().replace("_", "-")
    if name not in FORMATS:
        raise RelexError(f"There is no format {format!r}. The formats are {listing(FORMATS, 99)}.")
    records = list(checked(progress(FORMATS[name].read(source), "Reading")))
    # Our own formats list negatives under "unrelated", so there a label such as "0" is a real one.
    if no_relation or name not in ("jsonl", "spacy"):
        mark_unrelated(records, no_relation or find_negative_labels(records), source.report)
    return records


def recognise_format(source: Source) -> str:
    """The name of the first format that recognises the source."""
    unsupported.refuse_known(source)
    for name, module in FORMATS.items():
        if module.recognise(source):
            return name
    raise unsupported.unknown_format(source, FORMATS)
