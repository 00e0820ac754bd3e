from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..corpus.files import check_outputs
from ..corpus.texts import read_texts
from ..extraction import extract_facts
from ..output.tables import FACT_COLUMNS, SUFFIXES, fact_row, write_rows
from ..pipelines import load_pipeline, symmetric_labels
from ..streams import progress
from ..weak.knowledge import read_facts
from .options import Force, GivenSpans, Pipeline, Processes, Texts


def facts(
    pipeline: Pipeline,
    input: Texts,
    output: Annotated[Path, Argument(help="A .csv, .tsv or .jsonl file.")],
    known: Annotated[Path | None, Option(help="Leave out the facts in this table.")] = None,
    given_spans: GivenSpans = False,
    n_process: Processes = 1,
    force: Force = False,
) -> None:
    """List the facts in a corpus, best first, each with its count and evidence."""
    check_outputs([input, known], [output], SUFFIXES, force)
    knowledge = read_facts(known) if known else None
    nlp = load_pipeline(pipeline)
    records = progress(read_texts(input), "Extracting")
    found = extract_facts(nlp, records, given_spans=given_spans, n_process=n_process)
    if knowledge:
        found = knowledge.new_facts(found, symmetric_labels(nlp))
    write_rows([fact_row(fact) for fact in found], output, FACT_COLUMNS)
    print(f"{output}: {len(found)} {'new ' * bool(known)}facts")
