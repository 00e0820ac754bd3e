"""Pipelines that are trained just long enough to accept a realistic number of relations."""

import contextlib
import io
import time
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.util import load_config, registry, set_dot_to_object


class Trained(NamedTuple):
    """`docs` have been through everything before the extractor."""

    nlp: Language
    docs: list[Doc]
    epoch_seconds: float


def train_briefly(
    preset: str, corpus: Path, steps: int | None, overrides: dict[str, Any] | None = None
) -> Trained:
    """With no number of steps, train for one epoch. `{}` in an override is the extractor."""
    config = load_config(f"configs/{preset}.cfg", interpolate=False)
    for key, value in {
        "paths.train": str(corpus),
        "paths.dev": str(corpus),
        **(overrides or {}),
    }.items():
        set_dot_to_object(config, key.format("components.relation_extractor"), value)
    config = config.interpolate()
    with contextlib.redirect_stdout(io.StringIO()):
        nlp, training = init_nlp(config), config["training"]
    blocks = {key: training[key] for key in ("batcher", "optimizer")}
    made = registry.resolve(blocks | {"read": config["corpora"]["train"]})
    examples = list(made["read"](nlp))
    batches = list(made["batcher"](examples))
    start = time.perf_counter()
    for batch in islice(cycle(batches), steps or len(batches)):
        made["optimizer"].step_schedules()
        nlp.update(
            batch,
            drop=training["dropout"],
            sgd=made["optimizer"],
            exclude=training["frozen_components"],
        )
    epoch = (time.perf_counter() - start) * len(batches) / (steps or len(batches))
    nlp.select_pipes(disable=training["frozen_components"])
    return Trained(nlp, [example.predicted for example in examples], epoch)
