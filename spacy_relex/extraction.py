"""Running a pipeline over a stream of records."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial

import torch
from spacy.language import Language
from spacy.tokens import Doc

from .corpus.docs import doc_to_record, make_doc, record_to_doc
from .corpus.reader import input_doc
from .corpus.record import Record, at
from .errors import RelexError
from .pipelines import recognisers, require_extractors
from .streams import batches

BATCH_CHARACTERS = 50_000


def extract(
    nlp: Language, records: Iterable[Record], *, given_spans: bool = False, n_process: int = 1
) -> Iterator[Record]:
    """Each record, in order, with the pipeline's spans and relations in place of its own.

    The records' own spans are used with `given_spans`, or if the pipeline has no recogniser.
    """
    require_extractors(nlp)
    job = partial(_extract_batch, nlp, given_spans or not recognisers(nlp))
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


def _extract_batch(nlp: Language, given_spans: bool, records: list[Record]) -> list[Record]:
    spans_key = require_extractors(nlp)[0].spans_key
    docs = [_input(record, nlp, given_spans) for record in records]
    docs = list(nlp.pipe(docs, disable=recognisers(nlp) if given_spans else []))
    return [
        doc_to_record(doc, spans_key=spans_key, scores=True).model_copy(
            update={"id": record.id, "meta": record.meta, "tokens": record.tokens}
        )
        for record, doc in zip(records, docs, strict=True)
    ]


def _input(record: Record, nlp: Language, given_spans: bool) -> Doc:
    with at(record.place):
        if len(record.text) > nlp.max_length:
            raise RelexError(f"the text has more than {nlp.max_length:,} characters. Split it.")
        if not given_spans:
            return make_doc(record, nlp)
        if "spans" not in record.model_fields_set:
            raise RelexError(
                'the text comes without "spans", and no recogniser is there to find them. Give '
                "JSON Lines with spans, or train with `spacy-relex init-config --train-ner`."
            )
        return input_doc(record_to_doc(record, nlp), nlp, given_spans)


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    return batches(records, lambda record: len(record.text) + 1, BATCH_CHARACTERS)


_job: partial


def _start_worker(job: partial) -> None:
    global _job
    _job = job
    torch.set_num_threads(1)


def _work(records: list[Record]) -> list[Record]:
    return _job(records)
