from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..corpus import convert as conversion
from ..corpus.formats import FORMATS
from ..pipelines import load_pipeline
from .options import Dev, DevShare, Force, Lang


def convert(
    input: Annotated[Path, Argument(help="An annotated corpus.")],
    output: Annotated[Path, Argument(help="A .jsonl or .spacy file.")],
    format: Annotated[
        str | None, Option(help=f"One of {', '.join(FORMATS)}. By default, the content tells.")
    ] = None,
    lang: Lang = "en",
    dev: Dev = None,
    dev_share: DevShare = 0.1,
    force: Force = False,
) -> None:
    """Convert a corpus for training."""
    nlp = load_pipeline(f"blank:{lang}")
    parts = conversion.convert(
        input, output, nlp, format=format, dev=dev, dev_share=dev_share, overwrite=force
    )
    for path, records in parts.items():
        print(f"{path}: {conversion.summarise(records)}")
