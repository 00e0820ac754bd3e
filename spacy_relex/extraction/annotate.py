"""Running a pipeline over a batch of records, in which each may fail alone."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.docs import doc_to_record, make_doc, record_to_doc
from ..corpus.reader import input_doc
from ..corpus.record import BATCH_CHARACTERS, Record, at
from ..corpus.texts import Unread, open_shard
from ..errors import RelexError
from ..pipelines import finds_spans, recognisers, require_extractors, takes_given_spans
from ..streams import batches

#: spaCy keeps every word that it sees, which is quick. Beyond this many, a batch forgets its own.
MAX_NEW_STRINGS = 100_000

#: A shard's number, and how many of its records lie behind.
Position = tuple[int, int]


class Chunk(NamedTuple):
    texts: Sequence[Unread]
    end: Position


class Done(NamedTuple):
    """A result for each record that succeeded, and a message for each that failed."""

    results: list[Any]
    failures: list[str]
    end: Position


def read_chunks(shard: Path, number: int, start: Position) -> Iterator[Chunk]:
    """The records of a shard from `start` on. Every run cuts them alike."""
    if number >= start[0]:
        n_read = start[1] if number == start[0] else 0
        texts = islice(open_shard(shard), n_read, None)
        for batch in batches(texts, lambda text: text.size + 1, BATCH_CHARACTERS):
            yield Chunk(batch, (number, n_read := n_read + len(batch)))


@dataclass
class Annotator:
    """A record's own spans are used with `given_spans`, or if the pipeline wouldn't replace them.

    result: What to keep of a record and its annotated Doc, which mustn't outlive its batch.
    """

    nlp: Language
    given_spans: bool
    result: Callable[[Language, Record, Doc], Any]

    def __post_init__(self) -> None:
        require_extractors(self.nlp)
        self._max_strings = len(self.nlp.vocab.strings) + MAX_NEW_STRINGS
        self._needs_spans = self.given_spans or not finds_spans(self.nlp)
        self._takes_spans = self.given_spans or takes_given_spans(self.nlp)

    def __call__(self, chunk: Chunk) -> Done:
        try:
            return Done(self.annotate([text.read() for text in chunk.texts]), [], chunk.end)
        except Exception:
            done = Done([], [], chunk.end)
        for text in chunk.texts:
            place = ""
            try:
                place = (record := text.read()).place
                done.results.extend(self.annotate([record]))
            except Exception as error:
                message = str(error) if isinstance(error, RelexError) else repr(error)
                done.failures.append(
                    message if message.startswith(place) else f"{place}: {message}"
                )
        return done

    def annotate(self, records: Sequence[Record]) -> list[Any]:
        disabled = recognisers(self.nlp) if self.given_spans else []
        is_full = len(self.nlp.vocab.strings) > self._max_strings
        with self.nlp.memory_zone() if is_full else nullcontext():
            docs = self.nlp.pipe(map(self._input, records), disable=disabled)
            return [self.result(self.nlp, *pair) for pair in zip(records, docs, strict=True)]

    def _input(self, record: Record) -> Doc:
        has_spans = "spans" in record.model_fields_set
        with at(record.place):
            if self._needs_spans and not has_spans:
                raise RelexError(
                    'the text comes without "spans", and no recogniser is there to find them. Give '
                    "JSON Lines with spans, or train with `spacy-relex init-config --train-ner`."
                )
            if self._takes_spans and has_spans:
                bare = record.model_copy(update={"relations": [], "unrelated": []})
                return input_doc(record_to_doc(bare, self.nlp), self.nlp, given_spans=True)
            return make_doc(record, self.nlp)


def to_record(nlp: Language, record: Record, doc: Doc) -> Record:
    """The record, with the pipeline's spans and relations in place of its own."""
    found = doc_to_record(doc, spans_key=require_extractors(nlp)[0].spans_key, scores=True)
    return found.model_copy(update={"id": record.id, "meta": record.meta, "tokens": record.tokens})


def to_line(nlp: Language, record: Record, doc: Doc) -> tuple[str, int]:
    """The line of that record, and its number of relations."""
    found = to_record(nlp, record, doc)
    return found.to_line(), len(found.relations)
