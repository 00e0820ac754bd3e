"""Choosing thresholds on a dev set, and saving them with the pipeline."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.training import Example
from thinc.api import Config

from .corpus.files import writing
from .errors import RelexError
from .evaluation import predict
from .pipelines import require_extractors
from .relation import get_relations
from .scoring.relations import is_judged, relation_key

CUTS = np.arange(1, 100) / 100
#: A label with fewer gold relations keeps the common threshold: its own would be fitted to noise.
LEAST_RELATIONS = 50


def tune_thresholds(nlp: Language, dev: Path) -> dict[str, dict[str, float]]:
    """Set each extractor's thresholds to those with the best micro F1, and return them."""
    pipes, examples = require_extractors(nlp), predict(nlp, dev)
    for pipe in pipes:
        pipe.threshold = _best_thresholds(pipe, examples)
    return {pipe.name: pipe.threshold for pipe in pipes}


def save_thresholds(thresholds: dict[str, dict[str, float]], folder: Path) -> None:
    path = folder / "config.cfg"
    if not path.is_file():
        raise RelexError(f"{folder}: thresholds can only be saved in a pipeline's folder.")
    config = Config().from_disk(path, interpolate=False)
    for name, values in thresholds.items():
        # Pairs, since a label can hold characters that a config's keys can't.
        config["components"][name]["threshold"] = [list(pair) for pair in values.items()]
    with writing(path) as temporary:
        config.to_disk(temporary, interpolate=False)


def _best_thresholds(pipe: Any, examples: Sequence[Example]) -> dict[str, float]:
    n_gold: Counter[str] = Counter()
    # For each label and cut: how many predictions pass it, and how many of those are right.
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((2, len(CUTS))))
    found = pipe.score_candidates(example.predicted for example in examples)
    for example, candidates in zip(examples, found, strict=True):
        relations = [rel for rel in get_relations(example.reference) if rel.label in pipe.labels]
        gold = {relation_key(relation, pipe.symmetric) for relation in relations}
        n_gold.update(label for label, _ in gold)
        judged = is_judged(example.reference)
        for candidate in (each for each in candidates if judged(each.args)):
            ranked = sorted(candidate.relations, key=lambda relation: -relation.score)
            for relation in ranked if pipe.schema.multi_label else ranked[:1]:
                is_right = relation_key(relation, pipe.symmetric) in gold
                counts[relation.label] += np.outer([1, is_right], relation.score >= CUTS)

    def best(totals: np.ndarray) -> int:
        """The middle one of the cuts with the best F1."""
        scores = totals[1] / np.maximum(totals[0] + n_gold.total(), 1)
        ties = np.flatnonzero(scores == scores.max())
        return ties[len(ties) // 2]

    chosen = dict.fromkeys(pipe.labels, best(np.sum([counts[each] for each in pipe.labels], 0)))
    for label in (label for label in pipe.labels if n_gold[label] >= LEAST_RELATIONS):
        rest = sum(counts[other][:, [cut]] for other, cut in chosen.items() if other != label)
        chosen[label] = best(counts[label] + rest)
    return {label: float(CUTS[cut]) for label, cut in chosen.items()}
