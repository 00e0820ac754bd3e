from pathlib import Path
from typing import Annotated, Any

import srsly
from typer import Argument, Option
from wasabi import table

from .. import evaluation
from ..corpus.files import check_outputs, writing
from ..errors import RelexError
from ..output.curve import draw_curve
from ..pipelines import extractors, load_pipeline
from .options import Force, Pipeline


def evaluate(
    pipeline: Pipeline,
    corpus: Annotated[Path, Argument(help="A .jsonl or .spacy file, or a folder of them.")],
    metric: Annotated[str, Option(help=f"One of {', '.join(evaluation.METRICS)}.")] = "micro",
    output: Annotated[Path | None, Option(help="Write the scores to this .json file.")] = None,
    curve: Annotated[
        Path | None, Option(help="Draw the precision-recall curve of the bags in this .svg file.")
    ] = None,
    ignore_type: Annotated[
        list[str] | None, Option(help="Leave an entity type out of the joint metric.")
    ] = None,
    force: Force = False,
) -> None:
    """Score a pipeline on gold spans and, if it has a recogniser, from raw text."""
    check_outputs([corpus], [output], [".json"], force)
    check_outputs([corpus], [curve], [".svg"], force)
    if curve and metric != "bags":
        raise RelexError("--curve needs --metric bags.")
    nlp = load_pipeline(pipeline)
    scores = evaluation.evaluate(nlp, corpus, metric, ignore_type or ())
    is_raw = any(pipe.finds_spans for pipe in extractors(nlp))
    _show("End to end" if is_raw else "On gold spans", scores)
    if "end_to_end" in scores:
        _show("End to end", scores["end_to_end"])
    if output:
        with writing(output) as temporary:
            srsly.write_json(temporary, scores)
    if curve:
        with writing(curve) as temporary:
            temporary.write_text(draw_curve(scores["bag_curve"], scores["bag_auc"]))


def _show(title: str, scores: dict[str, Any]) -> None:
    totals = [
        (name, f"{100 * value:.1f}") for name, value in scores.items() if isinstance(value, float)
    ]
    labels = [
        (label, *(f"{100 * row[column]:.1f}" for column in "prf"))
        for label, row in scores["rel_per_type"].items()
    ]
    print(title, table(totals, aligns=("l", "r")), sep="\n", end="")
    print(table(labels, header=("", "P", "R", "F"), aligns=("l", "r", "r", "r"), max_col=60))
