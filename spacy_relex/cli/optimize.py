"""`spacy-relex optimize`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..training import optimizing
from .options import Code, Force, Pipeline, import_code


def optimize(
    pipeline: Pipeline,
    output: Annotated[Path, Argument(help="A new folder for the copy.")],
    dev: Annotated[
        Path | None, Option(help="A corpus on which to measure the change in speed and in F1.")
    ] = None,
    code: Code = None,
    force: Force = False,
) -> None:
    """Copy a pipeline, so that its transformers predict in 8 bits, which is faster on a CPU."""
    import_code(code)
    measured = optimizing.optimize(pipeline, output, dev=dev, overwrite=force)
    print(f"Saved in {output}.")
    if not measured:
        print("With --dev CORPUS, this also measures the change in speed and in F1.")
        return
    before, after = measured
    gain, change = after.words_per_second / before.words_per_second, after.f_score - before.f_score
    print(
        f"Speed  {gain:.1f}x: from {before.words_per_second:,.0f} "
        f"to {after.words_per_second:,.0f} words per second"
    )
    print(
        f"F1     {100 * change:+.1f}: from {100 * before.f_score:.1f} to {100 * after.f_score:.1f}"
    )
