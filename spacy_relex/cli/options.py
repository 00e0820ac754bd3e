"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Pipeline = Annotated[str, Argument(help="A pipeline's folder, or its package's name.")]
Texts = Annotated[
    Path,
    Argument(help="A .txt file with a text on each line, a folder of them, .jsonl or .csv."),
]
Force = Annotated[bool, Option("--force", help="Replace output files that exist.")]
Lang = Annotated[str, Option(help="The texts' language, as spaCy's code for it.")]
Dev = Annotated[Path | None, Option(help="Split off a dev set into this file.")]
DevShare = Annotated[float, Option(help="The dev set's share.")]
GivenSpans = Annotated[
    bool, Option("--given-spans", help="Use the input's spans, though the pipeline finds its own.")
]
Processes = Annotated[int, Option("--n-process", min=1, help="The number of processes.")]
