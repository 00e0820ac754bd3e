"""Making a copy of a pipeline whose transformers predict in 8 bits."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import torch
from spacy.language import Language

from ..evaluation import Predictions, make_metric, predict
from ..nn.int8 import has_int8
from ..pipeline.components import finds_spans
from ..pipeline.loading import load_pipeline
from ..util.errors import RelexError
from ..util.files import check_output_folder, reading, replace_folder
from ..util.streams import print_notice
from .summary import measure_speed

#: The architectures and the factories that have the setting `int8`.
HAVE_INT8 = {
    "spacy-relex.TransformerModel.v1",
    "spacy-relex.Compact.v1",
    "spacy-relex.Document.v1",
    "spacy-relex.Entailment.v1",
    "general_relation_extractor",
    "zero_shot_relation_extractor",
}


class Measurement(NamedTuple):
    """How a pipeline does on a dev set: from raw text if it can, and else on the gold spans.

    Attributes:
        f_score: The micro F1 of its relations.
        words_per_second: Its speed in `nlp.pipe`.

    Example:
        >>> Measurement(f_score=0.8, words_per_second=900.0).f_score
        0.8
    """

    f_score: float
    words_per_second: float


def optimize(
    pipeline: str | Path, output: Path, *, dev: Path | None = None, overwrite: bool = False
) -> tuple[Measurement, Measurement] | None:
    """Save a copy whose transformers predict in 8 bits, as `spacy-relex optimize` does.

    Args:
        pipeline: A pipeline's folder, or its package's name.
        output: A new folder for the copy.
        dev: A corpus on which to compare the two.
        overwrite: Replace a pipeline that is in `output`.

    Returns:
        With `dev`, a `Measurement` of the original and one of the copy.

    Example:
        >>> optimize("training/model-best", Path("optimized"))  # doctest: +SKIP
    """
    check_output_folder(output, "meta.json", [Path(pipeline), dev], overwrite)
    original = load_pipeline(pipeline)
    if not (settings := list(_find_settings(original.config["components"], "components"))):
        raise RelexError(
            f"{pipeline} has none of spacy-relex's transformers, and only those gain from 8 bits. "
            "The ready-made model and descriptions use them already."
        )
    if not has_int8(torch.device("cpu")):
        print_notice("Only x86 processors multiply in 8 bits. Here the copy is no faster.")
    before = _measure(original, dev) if dev else None
    del original
    optimized = load_pipeline(pipeline, dict.fromkeys(settings, True))
    with reading(output):
        output.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=f".{output.name}.", dir=output.parent) as folder:
            optimized.to_disk(Path(folder, "pipeline"))
            replace_folder(Path(folder, "pipeline"), output)
    return (before, _measure(optimized, dev)) if before and dev else None


def _measure(nlp: Language, dev: Path) -> Measurement:
    examples = predict(nlp, dev)
    predictions = Predictions(None, examples) if finds_spans(nlp) else Predictions(examples, None)
    scores = make_metric(nlp, "micro", ())(predictions)
    return Measurement(scores["rel_micro_f"], measure_speed(nlp, examples))


def _find_settings(section: Mapping[str, Any], path: str) -> Iterator[str]:
    """The dotted path of each setting `int8` in this section of a config."""
    if section.get("@architectures", section.get("factory")) in HAVE_INT8:
        yield f"{path}.int8"
    for name, value in section.items():
        if isinstance(value, Mapping):
            yield from _find_settings(value, f"{path}.{name}")
