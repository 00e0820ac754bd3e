"""`spacy-relex facts`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..extraction import extract_facts
from ..output.graph import write_graph
from ..output.tables import SUFFIXES, write_facts
from ..pipeline.components import symmetric_labels
from ..pipeline.loading import load_pipeline
from ..util.files import check_outputs
from ..util.streams import print_notice
from ..weak.knowledge import read_facts
from .options import Code, Force, GivenSpans, Gpu, Pipeline, Processes, Texts, import_code, use_gpu


def facts(
    pipeline: Pipeline,
    input: Texts,
    output: Annotated[Path, Argument(help="A .csv, .tsv, .jsonl or .graphml file.")],
    known: Annotated[Path | None, Option(help="Leave out the facts in this table.")] = None,
    given_spans: GivenSpans = False,
    n_process: Processes = 1,
    code: Code = None,
    gpu_id: Gpu = -1,
    force: Force = False,
) -> None:
    """List the facts in a corpus, best first, each with its count and evidence."""
    check_outputs([input, known], [output], [*SUFFIXES, ".graphml"], force)
    import_code(code)
    use_gpu(gpu_id, is_parallel=n_process > 1)
    knowledge = read_facts(known) if known else None
    nlp, failures = load_pipeline(pipeline), []

    def on_failure(failure: str) -> None:
        failures.append(failure)
        print_notice(failure)

    found = extract_facts(
        nlp,
        input,
        given_spans=given_spans,
        n_process=n_process,
        on_failure=on_failure,
        outputs=[output],
    )
    if knowledge:
        found = knowledge.new_facts(found, symmetric_labels(nlp))
    (write_graph if output.suffix.lower() == ".graphml" else write_facts)(found, output)
    print(f"{output}: {len(found)} {'new facts' if known else 'facts'}")
    if failures:
        print(f"{len(failures)} texts failed, and were left out.")
        raise Exit(1)
