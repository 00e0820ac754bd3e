"""Adel and Schuetze's protocol: the mean of entity and relation macro F1, scored leniently."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import permutations
from statistics import mean
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Span
from spacy.training import Example

from ..candidates.protocols import Extractor
from ..doc.storage import get_relations
from .entities import typed_spans
from .matching import scorable_predictions

#: An entity or a relation: its label and its spans.
Item = tuple[str, Sequence[Span]]


def score_joint(
    examples: Iterable[Example],
    *,
    extractors: Sequence[Extractor],
    symmetric: Collection[str] = (),
    ignore_types: Collection[str] = (),
) -> dict[str, Any]:
    """Where the model finds the boundaries, a span is right if it overlaps the true one. Where
    it fills a table, a relation's direction is ignored too.
    """
    setup, spans_key = extractors[0].span_setup, extractors[0].spans_key
    entities, relations = _Tally(setup == "tokens"), _Tally(setup == "tokens")
    for example in examples:
        found, true = (
            [
                (span.label_, [span])
                for span in typed_spans(doc, spans_key)
                if span.label_ not in ignore_types
            ]
            for doc in (example.predicted, example.reference)
        )
        entities.add(found, true, undirected=())
        found, true = (
            [(relation.label, list(relation.args)) for relation in group]
            for group in (scorable_predictions(example), get_relations(example.reference))
        )
        relations.add(found, true, symmetric if setup == "given" else extractors[0].labels)
    scores = {"joint_ents_f": entities.macro_f(), "joint_rel_f": relations.macro_f()}
    return {"joint_f": mean(scores.values()), **scores}


class _Tally:
    def __init__(self, lenient: bool) -> None:
        self.lenient = lenient
        self.counts: dict[str, Counter[str]] = {}

    def add(self, found: Sequence[Item], true: Sequence[Item], undirected: Collection[str]) -> None:
        def is_among(item: Item, others: Sequence[Item]) -> bool:
            label, spans = item
            orders = list(permutations(spans)) if label in undirected else [spans]
            rivals = (other for name, other in others if name == label and len(other) == len(spans))
            return any(
                all(map(self._same, order, other, strict=True))
                for other in rivals
                for order in orders
            )

        for item in true:
            self.counts.setdefault(item[0], Counter())["tp" if is_among(item, found) else "fn"] += 1
        for item in found:
            if not is_among(item, true):
                self.counts.setdefault(item[0], Counter())["fp"] += 1

    def _same(self, one: Span, other: Span) -> bool:
        if self.lenient:
            return one.start_char < other.end_char and other.start_char < one.end_char
        return (one.start_char, one.end_char) == (other.start_char, other.end_char)

    def macro_f(self) -> float:
        return mean([PRFScore(**counts).fscore for counts in self.counts.values()] or [0.0])
