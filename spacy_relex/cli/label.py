"""`spacy-relex label`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..util.errors import RelexError
from ..weak.distant import label_corpus
from ..weak.rules import label_by_patterns
from ..weak.teaching import teach
from .options import Code, Dev, DevShare, Force, Model, Texts, import_code


def label(
    pipeline: Annotated[
        str, Argument(help="A pipeline with a recogniser, or one such as blank:en to match names.")
    ],
    input: Texts,
    output: Annotated[Path, Argument(help="A .jsonl or .spacy file.")],
    kb: Annotated[
        Path | None, Option(help="A table of facts with the columns head, label and tail.")
    ] = None,
    describe: Annotated[
        Path | None, Option(help="A YAML file of descriptions, for an entailment model.")
    ] = None,
    patterns: Annotated[
        Path | None, Option(help="A JSON Lines file of patterns, for a relation_ruler.")
    ] = None,
    model: Model = None,
    bfloat16: Annotated[
        bool, Option("--bfloat16", help="With --describe: bfloat16, off an x86 CPU.")
    ] = False,
    dev: Dev = None,
    dev_share: DevShare = 0.1,
    negatives: Annotated[
        float, Option(min=0, help="With --kb or --patterns: negatives to keep for each positive.")
    ] = 2.0,
    max_sentences: Annotated[
        int, Option(min=1, help="The most sentences that a pair may be spread over.")
    ] = 1,
    code: Code = None,
    force: Force = False,
) -> None:
    """Make a training corpus from plain text, and known facts, descriptions or patterns."""
    import_code(code)
    if sum(map(bool, (kb, describe, patterns))) != 1:
        raise RelexError(
            "Give either --kb FACTS.csv, --describe RELATIONS.yml or --patterns PATTERNS.jsonl."
        )
    if patterns:
        counts = label_by_patterns(
            pipeline,
            input,
            patterns,
            output,
            dev=dev,
            dev_share=dev_share,
            negatives=negatives,
            overwrite=force,
        )
        print("Labelled by the patterns:", ", ".join(f"{n} {kind}" for kind, n in counts.items()))
        return
    if describe:
        counts = teach(
            pipeline,
            input,
            describe,
            output,
            model=model,
            bfloat16=bfloat16,
            max_sentences=max_sentences,
            dev=dev,
            dev_share=dev_share,
            overwrite=force,
        )
        print("Model-labelled pairs:", ", ".join(f"{n} {kind}" for kind, n in counts.items()))
        return
    assert kb
    labeller = label_corpus(
        pipeline,
        input,
        kb,
        output,
        negatives=negatives,
        max_sentences=max_sentences,
        dev=dev,
        dev_share=dev_share,
        overwrite=force,
    )
    for name, (found, total) in labeller.coverage().items():
        print(f"{name}: found {found} of {total} facts")
    print(f"Labelled {labeller.n_positive} mentions of facts and {labeller.n_negative} negatives.")
    if labeller.n_withheld:
        print(f"Left {labeller.n_withheld} mentions unlabelled, to keep train and dev apart.")
