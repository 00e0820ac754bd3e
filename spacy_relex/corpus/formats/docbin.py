"""spaCy's binary `.spacy` files, those of its rel_component tutorial included."""

from collections.abc import Iterator

from spacy.vocab import Vocab

from ..docs import doc_to_full_record
from ..files import read_doc_bin
from ..record import Record
from ..source import Source
from ..word_boundaries import cuts_word


def recognise(source: Source) -> bool:
    """A DocBin starts with zlib's header, whose second byte isn't text."""
    return source.start.startswith("x\N{REPLACEMENT CHARACTER}")


def read(source: Source) -> Iterator[Record]:
    """A record for each Doc."""
    path = source.path
    for number, doc in enumerate(read_doc_bin(path, Vocab(), source.report), 1):
        record = doc_to_full_record(doc)
        # A Doc's spans are whole tokens, so one that lies inside a word is meant to.
        for span in (each for each in record.spans if cuts_word(record.text, each.start, each.end)):
            span.text = record.text[span.start : span.end]
        yield record.model_copy(update={"place": f"{path}, Doc {number}"})
