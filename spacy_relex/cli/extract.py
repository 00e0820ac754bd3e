from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument

from .. import extraction
from ..corpus.files import SUFFIXES, check_outputs, write_records
from ..corpus.record import Record
from ..corpus.texts import read_texts
from ..pipelines import load_pipeline
from ..streams import progress
from .options import Force, GivenSpans, Pipeline, Processes, Texts


def extract(
    pipeline: Pipeline,
    input: Texts,
    output: Annotated[Path, Argument(help="A .jsonl or .spacy file.")],
    given_spans: GivenSpans = False,
    n_process: Processes = 1,
    force: Force = False,
) -> None:
    """Find the relations in texts."""
    check_outputs([input], [output], SUFFIXES, force)
    nlp = load_pipeline(pipeline)
    counts: Counter[str] = Counter()

    def counted(records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            counts.update(texts=1, relations=len(record.relations))
            yield record

    records = extraction.extract(
        nlp, read_texts(input), given_spans=given_spans, n_process=n_process
    )
    write_records(progress(counted(records), "Extracting"), output, nlp)
    print(f"{output}: {counts['relations']} relations in {counts['texts']} texts")
