"""Choosing thresholds on a dev set, and saving them with the pipeline."""

from pathlib import Path

from spacy.language import Language
from thinc.api import Config

from ..pipeline.base import BaseExtractor
from ..pipeline.components import require_extractors
from ..scoring.thresholds import choose_thresholds
from ..util.errors import RelexError
from ..util.escaping import escape
from ..util.files import writing
from . import predict


def tune_thresholds(nlp: Language, dev: Path) -> dict[str, dict[str, float]]:
    """Set each extractor's thresholds to those with the best micro F1, and return them."""
    # A user's own extractor has no threshold that we could set.
    pipes = [pipe for pipe in require_extractors(nlp) if isinstance(pipe, BaseExtractor)]
    examples, chosen = predict(nlp, dev), {}
    for pipe in pipes:
        parts = [part for *_, part in pipe.score_dev(examples)]
        chosen[pipe.name] = choose_thresholds(parts, pipe.builder.schema, cautious=False)
        pipe.threshold = chosen[pipe.name]
    return chosen


def save_thresholds(thresholds: dict[str, dict[str, float]], folder: Path) -> None:
    """Write each extractor's thresholds into the `config.cfg` of a saved pipeline."""
    path = folder / "config.cfg"
    if not path.is_file():
        raise RelexError(f"{folder}: thresholds can only be saved in a pipeline's folder.")
    config = Config().from_disk(path, interpolate=False)
    for name, values in thresholds.items():
        config["components"][name]["threshold"] = escape(list(values.items()))
    with writing(path) as temporary:
        config.to_disk(temporary, interpolate=False)
