"""`spacy-relex evaluate`."""

from pathlib import Path
from typing import Annotated, Any

import srsly
from typer import Argument, Option
from wasabi import table

from .. import evaluation
from ..evaluation import thresholds
from ..output.curve import draw_curve
from ..output.mistakes import mistakes_page
from ..output.page import write_page
from ..pipeline.components import symmetric_labels
from ..pipeline.loading import load_pipeline
from ..scoring.intervals import describe_interval
from ..util.errors import RelexError
from ..util.files import check_outputs, writing
from .options import Code, Force, Gpu, Pipeline, import_code, use_gpu

END_TO_END = "End to end (rel_micro: boundaries only; rel_strict: entity types too)"


def evaluate(
    pipeline: Pipeline,
    corpus: Annotated[
        Path, Argument(help="A .jsonl or .spacy file, a folder of them, or another format's file.")
    ],
    metric: Annotated[str, Option(help=f"One of {', '.join(evaluation.METRICS)}.")] = "micro",
    seen: Annotated[
        Path | None, Option(help="The training corpus, to score without its facts too (Ign F1).")
    ] = None,
    output: Annotated[Path | None, Option(help="Write the scores to this .json file.")] = None,
    curve: Annotated[
        Path | None, Option(help="Draw the precision-recall curve of the bags in this .svg file.")
    ] = None,
    errors: Annotated[
        Path | None, Option(help="Show the mistakes on their sentences in this .html file.")
    ] = None,
    ignore_type: Annotated[
        list[str] | None, Option(help="Leave an entity type out of the joint metric.")
    ] = None,
    tune_thresholds: Annotated[
        bool,
        Option(
            "--tune-thresholds",
            help="Choose thresholds on this corpus, a dev set, and save them in the pipeline.",
        ),
    ] = False,
    code: Code = None,
    gpu_id: Gpu = -1,
    force: Force = False,
) -> None:
    """Score a pipeline on gold spans and, if it has a recogniser, from raw text."""
    check_outputs([corpus, seen], [output], [".json"], force)
    check_outputs([corpus], [curve], [".svg"], force)
    check_outputs([corpus], [errors], [".html"], force)
    import_code(code)
    use_gpu(gpu_id)
    if curve and metric != "bags":
        raise RelexError("--curve needs --metric bags.")
    nlp = load_pipeline(pipeline)
    scorer = evaluation.make_metric(nlp, metric, ignore_type or (), seen)
    if tune_thresholds:
        chosen = thresholds.tune_thresholds(nlp, corpus)
        thresholds.save_thresholds(chosen, Path(pipeline))
        print(f"Saved in {pipeline}:", *chosen.values())
    predictions = evaluation.predict_both_ways(nlp, corpus)
    scores = scorer(predictions)
    _show("On gold spans" if predictions.on_gold_spans else END_TO_END, scores)
    if "end_to_end" in scores:
        _show(END_TO_END, scores["end_to_end"])
    if output:
        with writing(output) as temporary:
            srsly.write_json(temporary, scores)
    if errors:
        examples = predictions.end_to_end or predictions.on_gold_spans or []
        write_page(
            errors, f"Mistakes on {corpus.name}", mistakes_page(examples, symmetric_labels(nlp))
        )
    if curve:
        with writing(curve) as temporary:
            temporary.write_text(draw_curve(scores["bag_curve"], scores["bag_auc"]))


def _show(title: str, scores: dict[str, Any]) -> None:
    totals = [
        (name, f"{100 * value:.1f}", describe_interval(scores.get(f"{name}_interval")))
        for name, value in scores.items()
        if isinstance(value, float)
    ]
    labels = [
        (label, *(f"{100 * row[column]:.1f}" for column in "prf"))
        for label, row in scores.get("fact_per_type", scores["rel_per_type"]).items()
    ]
    print(title, table(totals, aligns=("l", "r", "l")), sep="\n", end="")
    print(table(labels, header=("", "P", "R", "F"), aligns=("l", "r", "r", "r"), max_col=60))
