"""From candidates' scores to Relations. Nothing here needs a model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span

from ..doc.layout import Bools, Ints
from ..doc.relation import Relation
from ..util.errors import RelexError
from .batch import ScoredCandidates
from .schema import Schema

Threshold = float | Mapping[str, float] | None


@dataclass(frozen=True)
class Candidate:
    """A tuple of spans with all its scores, as `score_candidates` gives it.

    Attributes:
        args: The spans.
        relations: A scored `Relation` for each label and direction that their types allow.

    Example:
        >>> [[candidate]] = nlp.get_pipe("relation_extractor").score_candidates([doc])
        >>> candidate.args, [relation.label for relation in candidate.relations]
        ((Ada Byron, Acme), ['works_for'])
    """

    args: tuple[Span, ...]
    relations: tuple[Relation, ...]


def check_threshold(threshold: Threshold, schema: Schema | None) -> None:
    """Refuse a threshold outside [0, 1], or one for a label that the schema doesn't have."""
    if isinstance(threshold, Mapping) and schema:
        schema.require_labels(threshold, "The setting `threshold`")
    for value in threshold.values() if isinstance(threshold, Mapping) else [threshold]:
        if value is not None and not 0 <= value <= 1:
            raise RelexError(f"A threshold must lie in [0, 1], not {value}.")


def decide(
    scored: ScoredCandidates, schema: Schema, threshold: Threshold
) -> dict[Doc, list[Relation]]:
    """The accepted relations of each Doc."""
    check_threshold(threshold, schema)
    allowed = scored.candidates.allowed
    rows, columns = accept(scored.scores, allowed, scored.predicted, schema, threshold)
    layout = scored.candidates.layout
    relations: list[list[Relation]] = [[] for _ in layout.docs]
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        doc = layout.span_docs[scored.candidates.args[row, 0]]
        relations[doc].append(_relation(scored, schema, row, column))
    return dict(zip(layout.docs, relations, strict=True))


def accept(
    scores: NDArray[np.float32],
    allowed: Bools,
    predicted: Bools,
    schema: Schema,
    threshold: Threshold,
) -> tuple[Ints, Ints]:
    """The row and the column of each accepted relation, in arrays of (candidates, classes).

    Prediction and threshold tuning both decide by this function. For a label without a threshold,
    the model's own choice in `predicted` holds.
    """
    accepted = predicted
    if threshold is not None:
        if not isinstance(threshold, Mapping):
            threshold = dict.fromkeys(schema.labels, threshold)
        cuts = np.array([threshold.get(label, np.nan) for label, _ in schema.classes])
        accepted = np.where(np.isnan(cuts), predicted, (scores >= cuts) & allowed)
    rows, columns = np.nonzero(accepted)
    if not schema.multi_label:
        rows = np.unique(rows)
        columns = np.where(accepted[rows], scores[rows], -1).argmax(axis=1)
    return rows, columns


def list_candidates(scored: ScoredCandidates, schema: Schema) -> dict[Doc, list[Candidate]]:
    """All candidates of each Doc."""
    layout = scored.candidates.layout
    candidates: list[list[Candidate]] = [[] for _ in layout.docs]
    for row, args in enumerate(scored.candidates.args.tolist()):
        columns = np.flatnonzero(scored.candidates.allowed[row]).tolist()
        if not columns:
            continue
        relations = tuple(_relation(scored, schema, row, column) for column in columns)
        spans = tuple(layout.spans[arg] for arg in args)
        candidates[layout.span_docs[args[0]]].append(Candidate(spans, relations))
    return dict(zip(layout.docs, candidates, strict=True))


def _relation(scored: ScoredCandidates, schema: Schema, row: int, column: int) -> Relation:
    label, order = schema.classes[column]
    spans, args = scored.candidates.layout.spans, scored.candidates.args[row]
    roles = tuple(spans[args[at]] for at in order)
    return Relation(roles, label, scored.scores[row, column], symmetric=label in schema.symmetric)
