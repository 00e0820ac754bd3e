"""Writing weakly labelled records to the training set or the dev set, with their source named."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from spacy.language import Language

from ..corpus.files import record_writer
from ..corpus.record import Record


@contextmanager
def corpus_writer(
    paths: Sequence[Path], nlp: Language, source: dict[str, str]
) -> Iterator[Callable[[int, Record], None]]:
    """A function that adds a record to a side, with `source` in its `meta`."""

    def write(side: int, record: Record) -> None:
        own = record.meta if isinstance(record.meta, dict | None) else {"meta": record.meta}
        record.meta = (own or {}) | source
        writers[side](record)

    with ExitStack() as stack:
        writers = [stack.enter_context(record_writer(path, nlp)) for path in paths]
        yield write
