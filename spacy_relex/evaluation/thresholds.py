"""Choosing thresholds on a dev set, and saving them with the pipeline."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.training import Example
from thinc.api import Config

from ..candidates.decisions import accept
from ..doc.layout import Bools
from ..doc.relation import offsets
from ..doc.storage import get_relations
from ..pipeline.base import BaseExtractor
from ..pipeline.components import require_extractors
from ..scoring.relations import make_annotated_test, relation_key
from ..util.errors import RelexError
from ..util.escaping import escape
from ..util.files import writing
from . import predict

THRESHOLDS = np.arange(1, 100) / 100
#: A label with fewer gold relations keeps the common threshold: its own would be fitted to noise.
LEAST_RELATIONS = 50


def tune_thresholds(nlp: Language, dev: Path) -> dict[str, dict[str, float]]:
    """Set each extractor's thresholds to those with the best micro F1, and return them."""
    # A user's own extractor has no threshold that we could set.
    pipes = [pipe for pipe in require_extractors(nlp) if isinstance(pipe, BaseExtractor)]
    examples, chosen = predict(nlp, dev), {}
    for pipe in pipes:
        pipe.threshold = chosen[pipe.name] = _best_thresholds(pipe, examples)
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


class _DevScores(NamedTuple):
    """The dev set's candidates whose answer is known. Each array is (candidates, classes)."""

    scores: NDArray[np.float32]
    allowed: Bools
    is_right: Bools


def _best_thresholds(pipe: BaseExtractor, examples: Sequence[Example]) -> dict[str, float]:
    schema = pipe.builder.schema
    dev, n_gold = _score(pipe, examples)

    def count(rows: Bools, thresholds: dict[str, float]) -> np.ndarray:
        """How many relations those candidates would give, and how many of these are right."""
        scores, allowed = dev.scores[rows], dev.allowed[rows]
        accepted = accept(scores, allowed, np.zeros_like(allowed), schema, thresholds)
        return np.array([len(accepted[0]), dev.is_right[rows][accepted].sum()])

    def best_threshold(labels: Sequence[str], others: dict[str, float]) -> float:
        """The middle one of the cuts for these labels that give the best F1."""
        columns = [label in labels for label, _ in schema.classes]
        is_affected = (dev.scores[:, columns] >= THRESHOLDS[0]).any(axis=1)
        rest = count(~is_affected, others)
        counts = [
            rest + count(is_affected, others | dict.fromkeys(labels, cut)) for cut in THRESHOLDS
        ]
        n_found, n_right = np.transpose(counts)
        scores = n_right / np.maximum(n_found + n_gold.total(), 1)
        ties = np.flatnonzero(scores == scores.max())
        return float(THRESHOLDS[ties[len(ties) // 2]])

    chosen = dict.fromkeys(pipe.labels, best_threshold(pipe.labels, {}))
    for label in (label for label in pipe.labels if n_gold[label] >= LEAST_RELATIONS):
        chosen[label] = best_threshold([label], chosen)
    return chosen


def _score(pipe: BaseExtractor, examples: Sequence[Example]) -> tuple[_DevScores, Counter[str]]:
    """The scores of the dev set's candidates, and the number of gold relations of each label."""
    n_gold: Counter[str] = Counter()
    schema, cells, n_rows = pipe.builder.schema, [], 0
    found = pipe.score_candidates(example.predicted for example in examples)
    for example, candidates in zip(examples, found, strict=True):
        relations = [rel for rel in get_relations(example.reference) if rel.label in pipe.labels]
        gold = {relation_key(relation, pipe.symmetric) for relation in relations}
        n_gold.update(label for label, _ in gold)
        is_annotated = make_annotated_test(example.reference)
        for candidate in (each for each in candidates if is_annotated(each.args)):
            places = offsets(candidate.args)
            for rel in candidate.relations:
                column = schema.class_id(rel.label, [*map(places.index, offsets(rel.args))])
                cells.append((n_rows, column, rel.score, relation_key(rel, pipe.symmetric) in gold))
            n_rows += 1
    shape = n_rows, len(schema.classes)
    dev = _DevScores(np.zeros(shape, np.float32), np.zeros(shape, bool), np.zeros(shape, bool))
    for row, column, score, is_right in cells:
        dev.scores[row, column], dev.is_right[row, column] = score, is_right
        dev.allowed[row, column] = True
    return dev, n_gold
