"""From candidates to the premises and hypotheses that an entailment model reads, and back."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from spacy.tokens import Span

from ...candidates.batch import Candidates, ScoredCandidates

PLACEHOLDER = re.compile(r"\{(head|tail)\}")
#: The tokens kept on each side of an argument, tried in turn where a window is too long.
MARGINS = (64, 32, 16, 8, 4, 0)
#: A class is predicted from this probability on, unless a threshold is set.
THRESHOLD = 0.5

#: The sentences that express each label, with `{head}` and `{tail}` for its arguments.
Templates = Mapping[str, Sequence[str]]
#: Whether a label can hold from a head to a tail.
TypeFilter = Callable[[str, Span, Span], bool]


class Query(NamedTuple):
    """The question whether a window of text entails a template, filled with two of its spans."""

    window: Span
    head: Span
    tail: Span
    template: str

    def hypothesis(self) -> str:
        """The filled template. Any other braces, in it or in a name, stay as they are."""
        names = {
            role: f"{left}{span.text}{right}" for role, (span, left, right) in self._marks().items()
        }
        return _single_spaced(PLACEHOLDER.sub(lambda role: names[role[1]], self.template))

    def premises(self) -> Iterator[str]:
        """The window, then less and less of it around the arguments, which always stay whole."""
        window, marks = self.window, self._marks().values()

        def text(start: int, end: int) -> str:
            words = [[token.text, token.whitespace_] for token in window.doc[start:end]]
            for span, left, right in marks:
                if start <= span.start < end:
                    words[span.start - start][0] = left + words[span.start - start][0]
                    words[span.end - 1 - start][0] += right
            return _single_spaced("".join(map("".join, words)))

        first, second = sorted([self.head, self.tail], key=lambda arg: arg.start)
        last = max(first.end, second.end)
        yield text(min(window.start, first.start), max(window.end, last))
        for margin in MARGINS:
            start = min(max(first.start - margin, window.start), first.start)
            end = max(min(last + margin, window.end), last)
            if first.end + margin < second.start - margin:
                yield f"{text(start, first.end + margin)} ... {text(second.start - margin, end)}"
            else:
                yield text(start, end)

    def _marks(self) -> dict[str, tuple[Span, str, str]]:
        """Each argument, with what is written before and after it in both texts.

        A name that stands twice in the window gets brackets, to show which mention is meant.
        """
        marks, words = {}, _single_spaced(self.window.text)
        is_same_name = _single_spaced(self.head.text) == _single_spaced(self.tail.text)
        for role, span in [("head", self.head), ("tail", self.tail)]:
            name = re.escape(_single_spaced(span.text))
            if is_same_name and role == "tail":
                marks[role] = span, "{", "}"
            elif is_same_name or len(re.findall(rf"(?<!\w){name}(?!\w)", words)) > 1:
                marks[role] = span, "[", "]"
            else:
                marks[role] = span, "", ""
        return marks


def _single_spaced(text: str) -> str:
    return " ".join(text.split())


def class_queries(
    candidates: Candidates,
    templates: Templates,
    row: int,
    column: int,
    takes: TypeFilter | None = None,
) -> list[Query]:
    """The queries for one class of one candidate: each template, both ways if it is symmetric."""
    layout, schema = candidates.layout, candidates.schema
    label, order = schema.classes[column]
    args = [layout.spans[candidates.args[row, at]] for at in order]
    window = layout.span(*candidates.windows[row])
    return [
        Query(window, head, tail, template)
        for head, tail in ([args, args[::-1]] if label in schema.symmetric else [args])
        if takes is None or takes(label, head, tail)
        for template in templates[label]
    ]


def score_by_entailment(
    entailment: Callable[[Sequence[Query]], np.ndarray],
    candidates: Candidates,
    templates: Templates,
    takes: TypeFilter | None = None,
) -> ScoredCandidates:
    """Give each allowed class the highest probability of entailment among its queries."""
    schema, cells, queries = candidates.schema, [], []
    for row, column in np.argwhere(candidates.allowed).tolist():
        own = class_queries(candidates, templates, row, column, takes)
        cells += [(row, column)] * len(own)
        queries += own
    scores = np.zeros(candidates.allowed.shape, np.float32)
    allowed = np.zeros_like(candidates.allowed)
    if queries:
        np.maximum.at(scores, tuple(np.transpose(cells)), entailment(queries))
        allowed[tuple(np.transpose(cells))] = True
    # Entailment models often accept "A owns B" and "B owns A" alike. So the weaker direction is
    # multiplied by the chance that the stronger one is false.
    reverse = scores[:, [schema.class_id(label, order[::-1]) for label, order in schema.classes]]
    scores = np.where(scores < reverse, scores * (1 - reverse), scores)
    return ScoredCandidates(
        replace(candidates, allowed=allowed), scores=scores, predicted=scores >= THRESHOLD
    )
