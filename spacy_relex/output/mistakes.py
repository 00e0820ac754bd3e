"""A page of a pipeline's mistakes: the confusions between labels, then each on its sentences."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from spacy.training import Example

from ..corpus.docs import span_record
from ..corpus.record import SpanRecord
from ..doc.layout import find_passages
from ..doc.record_fields import record_id
from ..doc.relation import Relation
from ..scoring.mistakes import Kind, Mistake, find_mistakes
from .arcs import Arc, as_text, draw
from .page import figure

COLOURS: dict[Kind, str] = {
    "missed": "#c92a2a",
    "missed entity": "#5c677d",
    "spurious": "#b35c00",
    "reversed": "#7b2cbf",
    "wrong label": "#1f5fbf",
}


def mistakes_page(examples: Sequence[Example], symmetric: Collection[str] = ()) -> Iterator[str]:
    """The HTML parts of the page: the counts, a table of confusions, and the drawings."""
    found = [list(find_mistakes(example, symmetric)) for example in examples]
    mistakes = [mistake for group in found for mistake in group]
    kinds = Counter(mistake.kind for mistake in mistakes)
    counts = (f'<b style="color:{ink}">{kinds[kind]} {kind}</b>' for kind, ink in COLOURS.items())
    yield f"<h1>Mistakes</h1><p>{', '.join(counts)}. A dashed arc is a gold relation.</p>"
    yield from _confusions(mistakes)
    for number, (example, group) in enumerate(zip(examples, found, strict=True), 1):
        name = record_id(example.reference)
        for svg in _drawings(example, group):
            yield figure(svg, f"Text {number}" if name is None else f"Text {number}, id {name}")


def _confusions(mistakes: Iterable[Mistake]) -> Iterator[str]:
    rows = Counter(
        (*(side.label if side else "(none)" for side in (gold, predicted)), kind)
        for kind, gold, predicted in mistakes
    )
    yield "<table><tr><th>Gold<th>Predicted<th>Kind<th>Count"
    for cells, count in rows.most_common():
        yield "<tr>" + "".join(f"<td>{as_text(cell)}" for cell in [*cells, str(count)])
    yield "</table>\n"


def _drawings(example: Example, mistakes: Sequence[Mistake]) -> Iterator[str]:
    """One for each passage. An arc shows the prediction, or else the gold relation."""
    groups: dict[tuple[int, int], list[tuple[Mistake, Relation]]] = defaultdict(list)
    for doc, is_missed in ((example.reference, True), (example.predicted, False)):
        side = [each for each in mistakes if (each.predicted is None) == is_missed]
        shown = [relation for each in side if (relation := each.predicted or each.gold)]
        passages = find_passages(doc, [relation.args for relation in shown])
        for mistake, relation, passage in zip(side, shown, passages, strict=True):
            groups[passage.start_char, passage.end_char].append((mistake, relation))
    text = example.reference.text if groups else ""
    for (start, end), group in sorted(groups.items()):
        spans: list[SpanRecord] = []
        arcs = []
        for (kind, gold, predicted), relation in group:
            args = [span_record(arg) for arg in relation.args]
            for arg in args:
                arg.start, arg.end = arg.start - start, arg.end - start
                if arg not in spans:
                    spans.append(arg)
            note = f"should be {gold.label}" if gold and kind == "wrong label" else kind
            score = predicted.score if predicted else None
            numbers = [spans.index(arg) for arg in args]
            arcs.append(
                Arc(numbers, f"{relation.label}: {note}", score, COLOURS[kind], not predicted)
            )
        yield draw(text[start:end], spans, arcs)
