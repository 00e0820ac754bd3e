"""`spacy-relex extract`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option
from typer.core import TyperCommand

from ..extraction import extract_file
from ..extraction.cluster import LOCAL
from .options import (
    Code,
    Describe,
    Force,
    GivenSpans,
    Gpu,
    Model,
    Pipeline,
    Processes,
    Texts,
    import_code,
    use_gpu,
)


class OptionalAddress(TyperCommand):
    """Lets --ray stand without a value, which typer can't express."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Put "local" after a --ray that no address follows."""
        if "--ray" in args:
            following = [*args, "-"][at := args.index("--ray") + 1]
            if following not in ("auto", LOCAL) and ":" not in following:
                args = [*args[:at], LOCAL, *args[at:]]
        return super().parse_args(ctx, args)


def extract(
    pipeline: Pipeline,
    input: Texts,
    output: Annotated[
        Path, Argument(help="A .jsonl, .spacy, .pubtator, .csv, .tsv or .graphml file.")
    ],
    describe: Describe = None,
    model: Model = None,
    given_spans: GivenSpans = False,
    n_process: Processes = 1,
    ray: Annotated[
        str | None,
        Option(metavar="[ADDRESS]", help="Run on Ray. Without an address, a local one is started."),
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Finish a run that was cut off.")] = False,
    code: Code = None,
    gpu_id: Gpu = -1,
    force: Force = False,
) -> None:
    """Find the relations in texts."""
    import_code(code)
    use_gpu(gpu_id, is_parallel=n_process > 1 or bool(ray))
    done = extract_file(
        pipeline,
        input,
        output,
        describe=describe,
        model=model,
        given_spans=given_spans,
        n_process=n_process,
        ray=ray,
        resume=resume,
        overwrite=force,
    )
    print(f"{output}: {done.n_relations} relations in {done.n_texts} texts")
    if done.n_failures:
        print(f"{done.n_failures} texts failed, and were left out.")
        raise Exit(1)
