"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from thinc.api import require_gpu
from typer import Argument, Option

from ..errors import RelexError

Pipeline = Annotated[str, Argument(help="A pipeline's folder, or its package's name.")]
Texts = Annotated[
    Path,
    Argument(help="A .txt file with a text on each line, a folder, .jsonl, .csv or .parquet."),
]
Force = Annotated[bool, Option("--force", help="Replace output files that exist.")]
Lang = Annotated[str, Option(help="The texts' language, as spaCy's code for it.")]
Dev = Annotated[Path | None, Option(help="Split off a dev set into this file.")]
DevShare = Annotated[float, Option(help="The dev set's share.")]
GivenSpans = Annotated[
    bool, Option("--given-spans", help="Use the input's spans, though the pipeline finds its own.")
]
Processes = Annotated[int, Option("--n-process", min=1, help="The number of processes.")]
Gpu = Annotated[int, Option(help="The GPU's number, or -1 for the CPU.")]


def use_gpu(gpu_id: int, is_parallel: bool = False) -> None:
    if gpu_id >= 0 and is_parallel:
        raise RelexError("--gpu-id works in one process: leave out --n-process and --ray.")
    if gpu_id >= 0:
        try:
            require_gpu(gpu_id)
        except (ValueError, RuntimeError) as error:
            raise RelexError(f"--gpu-id {gpu_id}: {error}") from None
