import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..corpus.files import check_outputs, writing
from ..presets import PRESETS, make_config
from .options import Force, Lang


def init_config(
    output: Annotated[Path, Argument(help="A .cfg file.")],
    preset: Annotated[str, Option(help=f"One of {', '.join(PRESETS)}.")] = "fast",
    train_ner: Annotated[
        bool, Option("--train-ner", help="Train an entity recogniser too, to run on raw text.")
    ] = False,
    bags: Annotated[
        bool, Option("--bags", help="Train on bags, for a corpus that `label` has made.")
    ] = False,
    corpus_parse: Annotated[
        bool, Option("--corpus-parse", help="Use the corpus's own tags and trees, not a parser's.")
    ] = False,
    lang: Lang = "en",
    force: Force = False,
) -> None:
    """Write a config for `spacy train`."""
    check_outputs([], [output], [".cfg"], force)
    config = make_config(
        preset, lang=lang, train_ner=train_ner, bags=bags, corpus_parse=corpus_parse
    )
    with writing(output) as temporary:
        config.to_disk(temporary, interpolate=False)
    print(f"Wrote {output}. Train with:")
    print(
        f"python -m spacy train {shlex.quote(str(output))} "
        "--paths.train train.jsonl --paths.dev dev.jsonl --output training"
    )
