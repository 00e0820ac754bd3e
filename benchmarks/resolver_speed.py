"""Time `entity_resolver` and `relation_status` against `en_core_web_sm`, on texts and on a book.

Usage: python -m benchmarks.resolver_speed GUM_FOLDER

So that no extractor's time or choice plays a part, each sentence gets a relation between each
mention and the next. That is several times as many as an extractor finds.
"""

import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import spacy
from spacy.tokens import Doc

from spacy_relex import Relation
from spacy_relex.doc.mentions import get_mentions
from spacy_relex.resolution.groups import VALUES

from .coreference import read_part
from .timing import seconds, seconds_on_copies


def relate_neighbours(doc: Doc) -> Doc:
    """Relate each mention to the next one in its sentence."""
    spans = [each.span for each in get_mentions(doc) if each.referent.label not in VALUES]
    sentences = (doc.to_array("SENT_START") == 1).cumsum()
    pairs = (each for each in pairwise(spans) if len({sentences[span.start] for span in each}) == 1)
    doc._.relations = [Relation(pair, "next") for pair in pairs]
    return doc


def time_components(docs: list[Doc]) -> Iterator[tuple[str, float]]:
    """The seconds that each part takes on parsed Docs."""
    blank = spacy.blank("en")
    resolver, status = blank.add_pipe("entity_resolver"), blank.add_pipe("relation_status")
    yield "entity_resolver", seconds_on_copies(lambda copies: map(resolver, copies), docs, 3)
    docs = [relate_neighbours(resolver(doc.copy())) for doc in docs]
    yield "relation_status", seconds_on_copies(lambda copies: map(status, copies), docs, 3)
    yield "doc._.facts", seconds(lambda: [doc._.facts for doc in docs], 3)


def main() -> None:
    """Print each part's share of the pipeline's time, and its time for each word."""
    folder, nlp = Path(sys.argv[1]), spacy.load("en_core_web_sm")
    texts = [text for part in ("dev", "test") for text, _ in read_part(folder, part)]
    base = seconds(lambda: list(nlp.pipe(texts)), 3)
    docs = list(nlp.pipe(texts))
    for name, elapsed in time_components(docs):
        print(f"{name}: {elapsed / base:.1%} of en_core_web_sm")
    for copies in (1, 6):
        book = Doc.from_docs(docs * copies)
        for name, elapsed in time_components([book]):
            print(
                f"{name}, one Doc of {len(book):,} tokens: {1e6 * elapsed / len(book):.1f} µs each"
            )


if __name__ == "__main__":
    main()
