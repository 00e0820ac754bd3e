"""spaCy's training loop, with a progress bar and a checkpoint that Ctrl-C can't damage."""

import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path

from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training.initialize import init_nlp
from spacy.training.loop import (
    create_evaluation_callback,
    create_train_batches,
    train_while_improving,
    update_meta,
)
from spacy.util import registry, resolve_dot_names
from thinc.api import Config, Optimizer
from tqdm import tqdm

from ..util.files import replace_folder

#: The entry of a checkpoint's `meta` that says after how many steps it was saved.
TRAINED_STEPS = "trained_steps"


def run_config(
    config: Config, checkpoint: Path, *, title: str, tolerance: float | None, use_gpu: int = -1
) -> None:
    """Train, and leave the best pipeline in `checkpoint`. Ctrl-C leaves the best one so far.

    Args:
        config: With both corpora under [paths].
        checkpoint: A folder. What it holds is only replaced by a whole pipeline.
        title: For the progress bar.
        tolerance: A checkpoint replaces an earlier one unless it scores worse by more than this,
            since a small dev set can't tell close ones apart. With None, the dev set isn't read,
            and the last checkpoint is kept.
        use_gpu: The GPU's number, or -1 for the CPU.
    """
    with redirect_stdout(sys.stderr):
        nlp = init_nlp(config, use_gpu=use_gpu)
    filled = nlp.config.interpolate()
    settings = registry.resolve(filled["training"], schema=ConfigSchemaTraining)
    train, dev = resolve_dot_names(filled, [settings["train_corpus"], settings["dev_corpus"]])
    optimizer = settings["optimizer"]
    evaluate = create_evaluation_callback(nlp, dev, settings["score_weights"])
    bar = _progress_bar(title, settings["max_steps"] + 1)

    def evaluate_if_trained() -> tuple[float, dict]:
        # spaCy evaluates after the very first step too, which would only cost time.
        return evaluate() if tolerance is not None and bar.n else (0.0, {})

    steps = train_while_improving(
        nlp,
        optimizer,
        create_train_batches(nlp, train, settings["batcher"], settings["max_epochs"]),
        evaluate_if_trained,
        dropout=settings["dropout"],
        eval_frequency=settings["eval_frequency"],
        accumulate_gradient=settings["accumulate_gradient"],
        patience=0,
        max_steps=settings["max_steps"],
        exclude=settings["frozen_components"],
        annotating_components=settings["annotating_components"],
        before_update=settings["before_update"],
    )
    best = None
    try:
        with bar:
            for _, info, _ in steps:
                bar.update()
                nlp.meta[TRAINED_STEPS] = info["step"]
                if tolerance is None or not info["other_scores"]:
                    continue
                bar.set_postfix_str(f"dev F1 {100 * info['other_scores']['rel_micro_f']:.1f}")
                if best is None or info["score"] >= best - tolerance:
                    update_meta(settings, nlp, info)
                    _save(nlp, optimizer, checkpoint)
                    best = max(best or 0.0, info["score"])
    except KeyboardInterrupt:
        if bar.n and not checkpoint.exists():
            _save(nlp, optimizer, checkpoint)
        raise
    if best is None:
        _save(nlp, optimizer, checkpoint)


def _progress_bar(title: str, n_steps: int) -> tqdm:
    """It shows the time left. A log file gets a line now and then."""
    return tqdm(
        desc=title,
        total=n_steps,
        bar_format="{desc}: {percentage:3.0f}% {bar:20} {elapsed} gone, {remaining} left{postfix}",
        mininterval=1 if sys.stderr.isatty() else 30,
        miniters=1,
        maxinterval=60,
        smoothing=0,
    )


def _save(nlp: Language, optimizer: Optimizer, checkpoint: Path) -> None:
    fresh = checkpoint.with_name(f"{checkpoint.name}.next")
    try:
        with nlp.use_params(optimizer.averages):
            nlp.to_disk(fresh)
        replace_folder(fresh, checkpoint)
    finally:
        shutil.rmtree(fresh, ignore_errors=True)
