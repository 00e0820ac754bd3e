"""Running a pipeline over a batch of records, in which each may fail alone."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import count, islice
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.docs import doc_to_record, make_doc, place_spans, record_to_doc
from ..corpus.reader import input_doc
from ..corpus.record import BATCH_CHARACTERS, Record
from ..corpus.texts import PendingRecord, Shard, open_shard
from ..corpus.word_boundaries import require_whole_words
from ..doc.spans import set_spans
from ..facts.statements import Statement, find_statements
from ..output.tables import relation_rows
from ..pipeline.components import (
    extractors,
    finds_spans,
    recognisers,
    require_extractors,
    takes_given_spans,
)
from ..pipeline.unread import unread_components
from ..pipeline.white_space import pipe_words
from ..util.errors import RelexError, at
from ..util.streams import batches

#: spaCy's vocabulary keeps every word it sees. After this many new ones, each batch runs in a
#: memory zone, which frees its words again but is slower.
MAX_NEW_STRINGS = 100_000

#: A place in the input: a shard's number, and how many of its records have been read.
Position = tuple[int, int]


class Chunk(NamedTuple):
    """The records that a worker takes at once, each with its number in the job, from 1."""

    texts: Sequence[tuple[int, PendingRecord]]
    end: Position


class ChunkResult(NamedTuple):
    """A result for each record that succeeded, and a message for each that failed."""

    results: list[Any]
    failures: list[str]
    end: Position


def read_chunks(
    shards: Sequence[Shard], start: Position = (0, 0), n_done: int = 0, limit: int | None = None
) -> Iterator[Chunk]:
    """Up to `limit` records from `start` on, in chunks. `n_done` records lie before `start`.

    Every run cuts the chunks alike, so a resumed job gives the same output as an unbroken one.
    """
    numbers = count(n_done + 1)
    texts = (
        (next(numbers), text, (index, n_read))
        for index, shard in islice(enumerate(shards), start[0], None)
        for n_read, text in enumerate(open_shard(shard), 1)
        if (index, n_read) > start
    )
    for batch in batches(islice(texts, limit), lambda item: item[1].size + 1, BATCH_CHARACTERS):
        yield Chunk([(number, text) for number, text, _ in batch], end=batch[-1][2])


@dataclass
class Annotator:
    """Runs a pipeline on records. Called on a chunk, it lets each record fail alone.

    Attributes:
        nlp: The pipeline.
        given_spans: Use the records' own spans, although the pipeline can find its own.
        result: Makes plain values of a record and its annotated Doc. The Doc itself can't be kept,
            since its words may be freed after the batch.
        default_ids: Give a record without an id its number.
    """

    nlp: Language
    given_spans: bool
    result: Callable[[Language, Record, Doc], Any]
    default_ids: bool = False

    def __post_init__(self) -> None:
        pipes = require_extractors(self.nlp)
        self._spans_keys = {pipe.spans_key for pipe in pipes}
        self._takes_plain_spans = not pipes[0].predicts_types
        self._unread = unread_components(self.nlp)
        self._max_strings = len(self.nlp.vocab.strings) + MAX_NEW_STRINGS
        self._needs_spans = self.given_spans or not finds_spans(self.nlp)
        self._takes_spans = self.given_spans or takes_given_spans(self.nlp)

    def __call__(self, chunk: Chunk) -> ChunkResult:
        """Annotate a chunk. If that fails, its records are run one by one, to find the culprit."""
        try:
            return ChunkResult(
                self.annotate([self._read(*each) for each in chunk.texts]), [], chunk.end
            )
        except Exception:
            done = ChunkResult([], [], chunk.end)
        for number, text in chunk.texts:
            try:
                done.results.extend(self.annotate([self._read(number, text)]))
            except Exception as error:
                message = str(error) if isinstance(error, RelexError) else repr(error)
                done.failures.append(
                    message if message.startswith(text.place) else f"{text.place}: {message}"
                )
        return done

    def _read(self, number: int, text: PendingRecord) -> Record:
        record = text.read()
        if self.default_ids and record.id is None:
            record.id = number
        return record

    def annotate(self, records: Sequence[Record]) -> list[Any]:
        """The result for each record. An error in any of them is raised."""
        is_full = len(self.nlp.vocab.strings) > self._max_strings
        with self.nlp.memory_zone() if is_full else nullcontext():
            docs = pipe_words(self.nlp, map(self._input, records), disable=self.disabled())
            return self.results(records, docs)

    def disabled(self) -> list[str]:
        """The names of the components that don't run."""
        return self._unread + (recognisers(self.nlp) if self.given_spans else [])

    def results(self, records: Sequence[Record], docs: Iterable[Doc]) -> list[Any]:
        """What is kept of each record and its annotated Doc."""
        return [self.result(self.nlp, *pair) for pair in zip(records, docs, strict=True)]

    def _input(self, record: Record) -> Doc:
        with at(record.place):
            if self._needs_spans and not record.has_spans:
                raise RelexError(
                    'the text comes without "spans", and no recogniser is there to find them. Give '
                    "JSON Lines with spans, or train with `spacy-relex init-config --train-ner`."
                )
            if self._takes_spans and record.has_spans:
                require_whole_words([record], few=math.inf)
                if self._takes_plain_spans and not (record.heads or record.tags or record.entities):
                    # Nothing here needs hiding from the pipeline, which spares a second Doc.
                    doc, spans = place_spans(record, self.nlp)
                    for key in self._spans_keys:
                        set_spans(doc, list(dict.fromkeys(spans)), key)
                    return doc
                no_answers: dict[str, Any] = {
                    "relations": [],
                    "entity_relations": None,
                    "unrelated": [],
                }
                bare = record.model_copy(update=no_answers)
                return input_doc(record_to_doc(bare, self.nlp), self.nlp, given_spans=True)
            return make_doc(record, self.nlp)


def to_record(nlp: Language, record: Record, doc: Doc) -> Record:
    """The record, with the pipeline's spans and relations in place of its own."""
    found = doc_to_record(doc, spans_key=extractors(nlp)[0].spans_key, scores=True)
    return found.model_copy(update={"id": record.id, "meta": record.meta, "tokens": record.tokens})


def to_line(nlp: Language, record: Record, doc: Doc) -> tuple[str, int]:
    """The annotated record as a JSON line, and its number of relations."""
    found = to_record(nlp, record, doc)
    return found.to_line(), len(found.relations)


def to_row_lines(nlp: Language, record: Record, doc: Doc) -> tuple[str, int]:
    """A JSON line for each relation's row in a table, and their number."""
    rows = relation_rows(doc, record.id)
    return "".join(json.dumps(row) + "\n" for row in rows), len(rows)


def to_statements(nlp: Language, record: Record, doc: Doc) -> list[Statement]:
    """The Doc's relations as plain values, from which facts are merged."""
    return find_statements(doc, "" if record.id is None else record.id)


def to_statement_line(nlp: Language, record: Record, doc: Doc) -> tuple[str, int]:
    """A JSON line with the Doc's statements, if it has any, and their number."""
    statements = to_statements(nlp, record, doc)
    return json.dumps({"statements": statements}) + "\n" if statements else "", len(statements)
