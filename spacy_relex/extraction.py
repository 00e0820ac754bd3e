"""Running a pipeline over a stream of records."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial
from itertools import chain
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Doc

from .corpus.docs import doc_to_record, make_doc, record_to_doc
from .corpus.reader import input_doc
from .corpus.record import Record, at
from .errors import RelexError
from .facts import Fact, Mention, mentions_of, merge_mentions
from .pipelines import (
    finds_spans,
    recognisers,
    require_extractors,
    symmetric_labels,
    takes_given_spans,
)
from .streams import batches

BATCH_CHARACTERS = 50_000


def extract(
    nlp: Language, records: Iterable[Record], *, given_spans: bool = False, n_process: int = 1
) -> Iterator[Record]:
    """Each record, in order, with the pipeline's spans and relations in place of its own.

    The records' own spans are used with `given_spans`, or if the pipeline wouldn't replace them.
    """
    read = partial(_to_record, require_extractors(nlp)[0].spans_key)
    return _run(partial(_annotate, nlp, given_spans, read), records, n_process)


def extract_facts(
    nlp: Language, records: Iterable[Record], *, given_spans: bool = False, n_process: int = 1
) -> list[Fact]:
    """The facts in all the records, best first."""
    require_extractors(nlp)
    groups = _run(partial(_annotate, nlp, given_spans, _to_mentions), records, n_process)
    return merge_mentions(chain.from_iterable(groups), symmetric_labels(nlp))


def _to_record(spans_key: str | None, record: Record, doc: Doc) -> Record:
    kept = {"id": record.id, "meta": record.meta, "tokens": record.tokens}
    return doc_to_record(doc, spans_key=spans_key, scores=True).model_copy(update=kept)


def _to_mentions(record: Record, doc: Doc) -> list[Mention]:
    return mentions_of(doc)


def _run(job: partial, records: Iterable[Record], n_process: int) -> Iterator[Any]:
    if n_process == 1:
        for batch in _batches(records):
            yield from job(batch)
        return
    # Records travel between processes many times as fast as the Docs that nlp.pipe would send.
    with ProcessPoolExecutor(n_process, initializer=_start_worker, initargs=(job,)) as pool:
        pending: deque[Future] = deque()
        for batch in _batches(records):
            pending.append(pool.submit(_work, batch))
            if len(pending) > 2 * n_process:
                yield from pending.popleft().result()
        for future in pending:
            yield from future.result()


def _annotate(nlp: Language, given_spans: bool, read: Callable, records: list[Record]) -> list:
    needs_spans = given_spans or not finds_spans(nlp)
    takes_spans = given_spans or takes_given_spans(nlp)
    docs = []
    for record in records:
        has_spans = "spans" in record.model_fields_set
        with at(record.place):
            if needs_spans and not has_spans:
                raise RelexError(
                    'the text comes without "spans", and no recogniser is there to find them. Give '
                    "JSON Lines with spans, or train with `spacy-relex init-config --train-ner`."
                )
            if takes_spans and has_spans:
                docs.append(input_doc(record_to_doc(record, nlp), nlp, given_spans=True))
            else:
                docs.append(make_doc(record, nlp))
    return list(map(read, records, nlp.pipe(docs, disable=recognisers(nlp) if given_spans else [])))


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    return batches(records, lambda record: len(record.text) + 1, BATCH_CHARACTERS)


_job: partial


def _start_worker(job: partial) -> None:
    global _job
    _job = job
    torch.set_num_threads(1)


def _work(records: list[Record]) -> list:
    return _job(records)
