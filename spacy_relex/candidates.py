"""Which tuples of spans are scored, and in which window of text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span

from .errors import RelexError
from .layout import Bools, Ints, Layout
from .rules import Rules
from .schema import Schema
from .spans import entity_type, require_spans

#: The most tuples in one Doc, before their types are looked at.
MAX_TUPLES = 5_000_000


@dataclass(frozen=True)
class Candidates:
    """The candidates of a batch, in text order.

    span_types: (spans,) The type id of each span in the layout.
    args: (candidates, arity) Indices of spans, in text order; more than two, by type first.
    windows: (candidates, 2) The tokens that a candidate is judged by: start and end.
    allowed: (candidates, classes) The classes that the arguments' types allow.
    span_windows: (spans, 2) The context of each span, where the spans are to be typed.
    """

    layout: Layout
    span_types: Ints
    args: Ints
    windows: Ints
    allowed: Bools
    span_windows: Ints | None = None

    @property
    def has_work(self) -> bool:
        return len(self.args if self.span_windows is None else self.span_windows) > 0

    def select(self, rows: Bools | Ints) -> Self:
        return replace(
            self, args=self.args[rows], windows=self.windows[rows], allowed=self.allowed[rows]
        )


@dataclass(frozen=True)
class Scored:
    """Candidates with the fields of a model's `Prediction`."""

    candidates: Candidates
    scores: NDArray[np.float32]
    favoured: Bools
    span_types: Ints | None = None


@dataclass(frozen=True)
class Suggester:
    """Finds the candidates among typed spans. The other fields are the component's settings."""

    schema: Schema
    spans_key: str | None = None
    entity_labels: Mapping[str, str] = field(default_factory=dict)
    overwrite: bool = False

    @property
    def n_types(self) -> int:
        return len(self.schema.entity_types) + 2

    @property
    def min_spans(self) -> int:
        """A Doc with fewer usable spans needs no model."""
        return self.schema.rules.arity

    def given(self, doc: Doc) -> Sequence[Span]:
        return require_spans(doc, self.spans_key)

    def type_id(self, span: Span) -> int:
        return self.schema.type_id(entity_type(span, self.entity_labels))

    def knows(self, spans: Sequence[Span]) -> bool:
        return any(map(self.type_id, spans))

    def usable(self, doc: Doc, spans: Sequence[Span]) -> list[Span]:
        """The distinct spans of the types that some label takes."""
        distinct = {(span.start, span.end, self.type_id(span)): span for span in spans if len(span)}
        return [span for key, span in distinct.items() if key[2] in self.schema.needed_types]

    def parts(self, span: Span) -> list[tuple[int, int]]:
        """The token ranges that stand for a gold span among the usable ones."""
        return [(span.start, span.end)]

    def gold_types(self, layout: Layout, spans: Sequence[Sequence[Span]]) -> Ints | None:
        """The type that the model should predict for each span of the layout, if any."""
        return None

    def settle(self, scored: Scored) -> Scored:
        """The scores as those of relations between entities."""
        return scored

    def annotate(self, layout: Layout) -> None:
        """Write what the model found out about the spans to their Docs."""

    def __call__(
        self, docs: Sequence[Doc], spans: Sequence[Sequence[Span]], joined: Bools | None = None
    ) -> Candidates:
        layout = Layout(docs, spans, joined)
        span_types = np.array([self.type_id(span) for span in layout.spans], np.int64)
        args = nearby_tuples(layout, self.schema.rules)
        if args.shape[1] > 2:
            # A class for each order in the text would spread a label's examples thin.
            args = np.take_along_axis(args, span_types[args].argsort(kind="stable"), axis=1)
        allowed = self.schema.allowed(span_types[args])
        possible = allowed.any(axis=1)
        args = args[possible]
        windows = find_windows(layout, args, self.schema.rules.max_tokens)
        return Candidates(layout, span_types, args, windows, allowed[possible])


def nearby_tuples(layout: Layout, rules: Rules) -> Ints:
    """All tuples whose arguments start within reach of the first. No other tuple is built."""
    starts, ends = layout.bounds.T
    sentence_limit = layout.sentence_starts.take(
        layout.sentence_of(ends - 1) + rules.max_sentences, mode="clip"
    )
    text_limit = layout.text_starts[np.searchsorted(layout.text_starts, starts, side="right")]
    limit = np.minimum(np.minimum(sentence_limit, text_limit), ends + rules.max_distance + 1)
    reach = np.searchsorted(starts, limit)
    args = np.arange(len(starts))[:, None]
    for _ in range(rules.arity - 1):
        counts = reach[args[:, 0]] - args[:, -1] - 1
        _check_size(layout, args[:, 0], counts)
        steps = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
        args = np.repeat(args, counts, axis=0)
        args = np.column_stack([args, args[:, -1] + 1 + steps])
    # Two types on the same words are alternatives, not partners.
    bounds = layout.bounds[args]
    return args[(bounds[:, 1:] != bounds[:, :-1]).any(axis=2).all(axis=1)]


def _check_size(layout: Layout, firsts: Ints, counts: Ints) -> None:
    if counts.sum() > MAX_TUPLES:
        sizes = np.bincount(layout.span_docs[firsts], counts)
        if sizes.max() > MAX_TUPLES:
            raise RelexError(
                f"The text {layout.docs[int(sizes.argmax())][:10].text!r}... has over "
                f"{MAX_TUPLES:,} tuples of spans within reach. Split it, or lower the candidate "
                "rules max_distance and max_sentences."
            )


def find_windows(layout: Layout, args: Ints, max_tokens: int) -> Ints:
    """The sentences from the first argument to the last, narrowed where they are too long.

    Narrowed windows start and end on a grid, so that neighbouring candidates share them. They
    keep at least one step of the grid on each side, and never cut through an argument.
    """
    first, last = layout.bounds[args, 0].min(axis=1), layout.bounds[args, 1].max(axis=1)
    start = layout.sentence_starts[layout.sentence_of(first)]
    end = layout.sentence_starts[layout.sentence_of(last - 1) + 1]
    step = max_tokens // 8
    narrow_start = np.maximum(start, first - step - (first - start) % step)
    narrow_end = np.minimum(end, last + step + (start - last) % step)
    too_long = end - start > max_tokens
    return np.column_stack(
        [np.where(too_long, narrow_start, start), np.where(too_long, narrow_end, end)]
    )
