"""Choosing the thresholds that give the best micro F1 on a dev set."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from ..candidates.batch import ScoredCandidates
from ..candidates.decisions import accept
from ..candidates.schema import Schema
from ..doc.layout import Bools
from .matching import Key, Matcher

#: A model that has seen few positives gives even true relations very low scores.
THRESHOLDS = [0.001, 0.002, 0.005, *(number / 100 for number in range(1, 100))]
#: A label with fewer gold relations keeps the common threshold: its own would be fitted to noise.
LEAST_RELATIONS = 50


class DevScores(NamedTuple):
    """The scores of the candidates whose answer is known. Each array is (candidates, classes).

    `n_gold` counts each label's gold relations, also those that never became a candidate.
    """

    scores: NDArray[np.float32]
    allowed: Bools
    predicted: Bools
    is_right: Bools
    n_gold: Counter[str]


def collect_scores(
    scored: ScoredCandidates | None, references: Mapping[Doc, Doc], schema: Schema
) -> DevScores:
    """Line up a batch's scores with the gold data. `references` has each Doc's annotated twin."""
    matchers = {doc: Matcher(doc, twin, schema.symmetric) for doc, twin in references.items()}
    labels = (label for each in matchers.values() for label, _ in each.gold)
    n_gold = Counter(label for label in labels if label in schema.labels)
    if scored is None:
        empty = np.zeros((0, len(schema.classes)), bool)
        return DevScores(empty.astype(np.float32), empty, empty, empty, n_gold)
    candidates = scored.candidates
    spans = candidates.layout.spans
    names = [matchers[span.doc].identify(span) for span in spans]
    # Several pairs of mentions may state one fact, which counts once, by the best of them.
    best: dict[tuple[Matcher, Key], tuple[int, int]] = {}
    for row, numbers in enumerate(candidates.args.tolist()):
        args = [spans[number] for number in numbers]
        matcher = matchers[args[0].doc]
        for column in np.flatnonzero(candidates.allowed[row]).tolist():
            label, order = schema.classes[column]
            roles = [names[numbers[at]] for at in order]
            if matcher.is_known(args, roles, label):
                rival = best.setdefault(key := (matcher, matcher.key(label, roles)), (row, column))
                if scored.scores[row, column] > scored.scores[rival]:
                    best[key] = row, column
    known, is_right = np.zeros_like(candidates.allowed), np.zeros_like(candidates.allowed)
    for (matcher, relation), cell in best.items():
        known[cell], is_right[cell] = True, relation in matcher.gold
    rows = known.any(axis=1)
    return DevScores(
        scores=scored.scores[rows],
        allowed=known[rows],
        predicted=(scored.predicted & known)[rows],
        is_right=is_right[rows],
        n_gold=n_gold,
    )


def choose_thresholds(
    parts: Iterable[DevScores], schema: Schema, *, cautious: bool
) -> dict[str, float]:
    """A common threshold for all labels, and then its own for each frequent label.

    Args:
        parts: The dev set, batch by batch.
        schema: The model's.
        cautious: Only make a change whose gain is above its standard error, so that a small dev
            set can't mislead. A label that then keeps the model's own rule is left out.
    """
    *arrays, counts = zip(*parts, strict=True)
    scores, allowed, predicted, is_right = map(np.concatenate, arrays)
    dev = DevScores(scores, allowed, predicted, is_right, sum(counts, Counter()))
    chosen = _improve(dev, schema, {}, schema.labels, cautious)
    for label in (label for label in schema.labels if dev.n_gold[label] >= LEAST_RELATIONS):
        chosen = _improve(dev, schema, chosen, [label], cautious)
    return chosen


def _improve(
    dev: DevScores, schema: Schema, present: dict[str, float], labels: Sequence[str], cautious: bool
) -> dict[str, float]:
    """The present thresholds, with the best one for these labels. Of equal ones, the middle."""
    columns = [label in labels for label, _ in schema.classes]
    is_affected = ((dev.scores >= THRESHOLDS[0]) | dev.predicted)[:, columns].any(axis=1)
    affected, rest = np.flatnonzero(is_affected), np.flatnonzero(~is_affected)

    def decide(rows: np.ndarray, thresholds: dict[str, float]) -> Bools:
        allowed = dev.allowed[rows]
        accepted = np.zeros_like(allowed)
        accepted[accept(dev.scores[rows], allowed, dev.predicted[rows], schema, thresholds)] = True
        return accepted

    before, others = decide(affected, present), decide(rest, present)
    n_right, n_all = dev.is_right[rest][others].sum(), others.sum() + dev.n_gold.total()
    is_right = dev.is_right[affected]

    def merit(accepted: Bools) -> float:
        # F1 is 2 * right / (found + gold). Each changed decision moves that numerator by about 1
        # either way, so the standard error of a gain is the root of their number.
        noise = np.sqrt((accepted != before).sum()) if cautious else 0.0
        return (2 * (n_right + is_right[accepted].sum()) - noise) / max(
            int(n_all + accepted.sum()), 1
        )

    options = [present | dict.fromkeys(labels, threshold) for threshold in THRESHOLDS]
    merits = np.array([merit(decide(affected, option)) for option in options])
    if cautious and merits.max() <= merit(before):
        return present
    ties = np.flatnonzero(merits == merits.max())
    return options[ties[len(ties) // 2]]
