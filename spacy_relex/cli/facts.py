"""`spacy-relex facts`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..corpus.aliases import read_aliases
from ..doc.relation import FACTUAL, STATUSES
from ..extraction import extract_facts, load_for_extraction
from ..extraction.saved import read_saved_facts
from ..output.fact_files import WRITERS, check_fact_output, save_facts
from ..util.errors import RelexError
from ..util.streams import print_notice
from ..weak.knowledge import read_facts
from .options import Code, Describe, Force, GivenSpans, Gpu, Model, Processes, import_code, use_gpu

PATHS = (
    "A pipeline and the texts, as `extract` takes them, or only the saved output of `extract`. "
    f"Then the output: {', '.join(WRITERS)}."
)


def facts(
    paths: Annotated[list[str], Argument(metavar="[PIPELINE] INPUT OUTPUT", help=PATHS)],
    describe: Describe = None,
    model: Model = None,
    status: Annotated[
        str, Option(help=f"The facts to keep: all, or some of {','.join(STATUSES)}.")
    ] = ",".join(FACTUAL),
    aliases: Annotated[Path | None, Option(help="A table with the columns name and alias.")] = None,
    known: Annotated[Path | None, Option(help="Leave out the facts in this table.")] = None,
    given_spans: GivenSpans = False,
    n_process: Processes = 1,
    code: Code = None,
    gpu_id: Gpu = -1,
    force: Force = False,
) -> None:
    """List or draw the facts in a corpus, best first, each with its count and evidence."""
    if len(paths) not in (2, 3):
        raise RelexError(
            "Give a pipeline, the texts and the output, or saved relations and the output."
        )
    source, output = map(Path, paths[-2:])
    pipeline = paths[0] if len(paths) == 3 else None
    if pipeline is None and (describe or model or given_spans):
        raise RelexError("--describe, --model and --given-spans need a pipeline before the input.")
    files = check_fact_output([source, describe, aliases, known], output, force)
    import_code(code)
    use_gpu(gpu_id, is_parallel=n_process > 1)
    knowledge = read_facts(known) if known else None
    names = read_aliases(aliases) if aliases else None
    statuses = STATUSES if status == "all" else status.replace(" ", "").split(",")
    failures = []

    def on_failure(failure: str) -> None:
        failures.append(failure)
        print_notice(failure)

    if pipeline is None:
        found = read_saved_facts(source, statuses=statuses, aliases=names, outputs=files)
    else:
        found = extract_facts(
            load_for_extraction(pipeline, describe, model, on_change=print_notice),
            source,
            statuses=statuses,
            aliases=names,
            given_spans=given_spans,
            n_process=n_process,
            on_failure=on_failure,
            outputs=files,
        )
    if knowledge:
        found = knowledge.new_facts(found)
    save_facts(found, output)
    print(f"{output}: {len(found)} {'new facts' if known else 'facts'}")
    if failures:
        print(f"{len(failures)} texts failed, and were left out.")
        raise Exit(1)
