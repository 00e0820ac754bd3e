from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..weak.distant import label_corpus
from .options import Dev, DevShare, Force, Texts


def label(
    pipeline: Annotated[
        str, Argument(help="A pipeline with a recogniser, or one such as blank:en to match names.")
    ],
    input: Texts,
    output: Annotated[Path, Argument(help="A .jsonl or .spacy file.")],
    kb: Annotated[Path, Option(help="A table of facts with the columns head, label and tail.")],
    dev: Dev = None,
    dev_share: DevShare = 0.1,
    negatives: Annotated[
        float, Option(min=0, help="Pairs without a fact to label, for each mention of a fact.")
    ] = 2.0,
    max_sentences: Annotated[
        int, Option(min=1, help="The most sentences that a pair may be spread over.")
    ] = 1,
    force: Force = False,
) -> None:
    """Make a training corpus from plain text and a table of known facts."""
    labeller = label_corpus(
        pipeline,
        input,
        kb,
        output,
        dev=dev,
        dev_share=dev_share,
        negatives=negatives,
        max_sentences=max_sentences,
        overwrite=force,
    )
    for name, (found, total) in labeller.coverage().items():
        print(f"{name}: found {found} of {total} facts")
    print(f"Labelled {labeller.n_positive} mentions of facts and {labeller.n_negative} negatives.")
