"""Candidates for a model that scores pairs of entities, each from all its mentions.

A window is a whole Doc, or an overlapping part of a long one. Each pair of entities in it gets a
few candidates: the pairs of mentions that are the likeliest to state a fact.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np
from spacy.tokens import Doc, Span

from ..doc.layout import Bools, Ints, Layout
from ..facts.entities import identify_entity
from ..util.errors import RelexError
from .batch import Candidates
from .builder import CandidateBuilder

#: The preset's rules: the size of a window, and how far neighbouring ones overlap.
MAX_TOKENS, MAX_DISTANCE = 512, 128
#: Two entities get up to this many pairs of mentions that share a sentence, or else the nearest.
MAX_MENTION_PAIRS = 4
#: An article has some hundred entities, and up to about 100 in one window.
MAX_ENTITIES, MAX_WINDOW_ENTITIES, MAX_WINDOW_MENTIONS = 5000, 300, 1000


@dataclass(frozen=True)
class DocumentCandidateBuilder(CandidateBuilder):
    """Groups the spans into entities, and pairs all those that share a window."""

    @property
    def window_size(self) -> int:
        """The most words in a window. Neighbouring ones overlap by `max_distance`."""
        return max(self.schema.rules.max_tokens, 2 * self.schema.rules.max_distance)

    def describe(self) -> str:
        """The rules in words."""
        return self.schema.rules.describe(
            f"2 entities anywhere in a text of up to {self.window_size} tokens. In a longer one, "
            f"all that are within {self.schema.rules.max_distance} tokens"
        )

    def argument_spans(self, doc: Doc, spans: Sequence[Span]) -> list[Span]:
        """The spans of types that some label takes. One with several ids comes once for each."""
        needed = (span for span in spans if self.type_id(span) in self.schema.needed_types)
        distinct = {(span.start, span.end, identify_entity(span)): span for span in needed if span}
        return list(distinct.values())

    def __call__(
        self, docs: Sequence[Doc], spans: Sequence[Sequence[Span]], joined: Bools | None = None
    ) -> Candidates:
        """The candidates, window by window. All mentions of an entity have its first one's type."""
        layout = Layout(docs, spans)
        numbers: dict[tuple[int, str], int] = {}
        keys = zip(layout.span_docs.tolist(), map(identify_entity, layout.spans), strict=True)
        entities = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
        firsts = np.unique(entities, return_index=True)[1]
        types = np.array([self.type_id(layout.spans[at]) for at in firsts], np.int64)[entities]
        windows = list(self._find_windows(layout))
        _refuse_crowds(layout, entities, windows)
        rows = [np.empty((0, 4), np.int64)]
        for window in windows:
            args = _pair_mentions(layout, entities, find_mentions(layout, window))
            rows.append(np.column_stack([args, np.tile(window, (len(args), 1))]))
        args, row_windows = np.hsplit(np.concatenate(rows), 2)
        allowed = self.schema.allowed(types[args])
        candidates = Candidates(
            layout=layout,
            schema=self.schema,
            span_types=types,
            span_entities=entities,
            args=args,
            windows=row_windows,
            allowed=allowed,
        )
        return candidates.select(allowed.any(axis=1))

    def _find_windows(self, layout: Layout) -> Iterator[tuple[int, int]]:
        """The fewest windows of equal size that cover each Doc."""
        overlap = self.schema.rules.max_distance
        for first, last in pairwise(layout.doc_starts.tolist()):
            to_cover = max(last - first - overlap, 1)
            stride = ceil(to_cover / ceil(to_cover / (self.window_size - overlap)))
            for start in range(first, first + to_cover, stride):
                yield start, min(start + stride + overlap, last)


def find_mentions(layout: Layout, window: Sequence[int]) -> slice:
    """The spans that start in a window."""
    return slice(*layout.bounds[:, 0].searchsorted(window).tolist())


def _pair_mentions(layout: Layout, entities: Ints, mentions: slice) -> Ints:
    """For each two entities, their nearest mentions. -> (pairs, 2), in text order"""
    args = np.column_stack(np.triu_indices(mentions.stop - mentions.start, 1)) + mentions.start
    bounds, pairs = layout.bounds[args], np.sort(entities[args], axis=1)
    is_pair = (pairs[:, 0] != pairs[:, 1]) & (bounds[:, 0] != bounds[:, 1]).any(axis=1)
    args, bounds, pairs = args[is_pair], bounds[is_pair], pairs[is_pair] @ [len(entities), 1]
    sentence_gaps = np.diff(layout.sentence_of(bounds[:, :, 0]))[:, 0]
    order = np.lexsort([bounds[:, 1, 0] - bounds[:, 0, 1], sentence_gaps, pairs])
    ranks = np.arange(len(order)) - pairs[order].searchsorted(pairs[order])
    return args[np.sort(order[ranks < np.where(sentence_gaps[order], 1, MAX_MENTION_PAIRS)])]


def _refuse_crowds(layout: Layout, entities: Ints, windows: Sequence[tuple[int, int]]) -> None:
    """A window's time and memory grow faster than the square of its entities."""

    def require(count: int, limit: int, what: str, first_span: int) -> None:
        if count > limit:
            span = layout.spans[first_span]
            raise RelexError(
                f"The text at {span.doc[span.start : span.start + 10].text!r}... has {count:,} "
                f"{what}, and the document model takes {limit:,}. Split the text, or leave out "
                "its lists of names."
            )

    for doc in range(len(layout.docs)):
        own = find_mentions(layout, layout.doc_starts[doc : doc + 2].tolist())
        require(len(np.unique(entities[own])), MAX_ENTITIES, "entities", own.start)
    for start, end in windows:
        own, within = find_mentions(layout, (start, end)), f"within {end - start} tokens"
        require(len(np.unique(entities[own])), MAX_WINDOW_ENTITIES, f"entities {within}", own.start)
        require(own.stop - own.start, MAX_WINDOW_MENTIONS, f"mentions {within}", own.start)
