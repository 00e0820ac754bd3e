"""spaCy's binary `.spacy` files, those of its rel_component tutorial included."""

from collections.abc import Iterator

from spacy.vocab import Vocab

from ..docs import doc_to_full_record
from ..files import read_doc_bin
from ..record import Record
from ..source import Source


def recognise(source: Source) -> bool:
    """A DocBin starts with zlib's header, whose second byte isn't text."""
    return source.start.startswith("x\N{REPLACEMENT CHARACTER}")


def read(source: Source) -> Iterator[Record]:
    path = source.path
    for number, doc in enumerate(read_doc_bin(path, Vocab(), source.report), 1):
        yield doc_to_full_record(doc).model_copy(update={"place": f"{path}, Doc {number}"})
