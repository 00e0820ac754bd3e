"""spaCy's binary `.spacy` files."""

from collections.abc import Iterator
from pathlib import Path

from spacy.vocab import Vocab

from ..docs import doc_to_full_record
from ..files import read_doc_bin
from ..record import Record


def recognise(start: str) -> bool:
    """A DocBin starts with zlib's header, whose second byte isn't text."""
    return start.startswith("x\N{REPLACEMENT CHARACTER}")


def read(path: Path) -> Iterator[Record]:
    for number, doc in enumerate(read_doc_bin(path, Vocab()), 1):
        yield doc_to_full_record(doc).model_copy(update={"place": f"{path}, Doc {number}"})
