"""From candidates to the premises and hypotheses that an entailment model reads, and back."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from spacy.tokens import Span

from ...candidates.batch import Candidates, ScoredCandidates
from ...doc.mentions import find_mention

PLACEHOLDER = re.compile(r"\{(head|tail)\}")
#: The tokens kept on each side of an argument, tried in turn where a window is too long.
MARGINS: tuple[int, ...] = (64, 32, 16, 8, 4, 0)
#: A class is predicted from this probability on, unless a threshold is set.
THRESHOLD = 0.5

#: The sentences that express each label, with `{head}` and `{tail}` for its arguments.
Templates = Mapping[str, Sequence[str]]
#: Whether a label can hold from a head to a tail.
TypeFilter = Callable[[str, Span, Span], bool]


class Query(NamedTuple):
    """The question whether a window of text entails a template, filled with two of its spans.

    With a `margin`, only that many tokens on each side of those spans are read.
    """

    window: Span
    head: Span
    tail: Span
    template: str
    margin: int | None = None

    def hypothesis(self) -> str:
        """The filled template. Any other braces, in it or in a name, stay as they are."""
        names = {role: argument.name for role, argument in self._arguments().items()}
        return _single_spaced(PLACEHOLDER.sub(lambda role: names[role[1]], self.template))

    def premises(self) -> Iterator[str]:
        """The window, then less and less of it around the arguments, which always stay whole."""
        window, arguments = self.window, self._arguments().values()

        def text(start: int, end: int) -> str:
            words = [[token.text, token.whitespace_] for token in window.doc[start:end]]
            for span, _, replacement, (left, right) in arguments:
                if start <= span.start < end:
                    first, last = span.start - start, span.end - 1 - start
                    if replacement:
                        words[first:last] = [["", ""] for _ in range(first, last)]
                        words[last][0] = replacement
                    words[first][0] = left + words[first][0]
                    words[last][0] += right
            return _single_spaced("".join(map("".join, words)))

        first, second = sorted([self.head, self.tail], key=lambda arg: arg.start)
        last = max(first.end, second.end)
        margins = MARGINS
        if self.margin is None:
            yield text(min(window.start, first.start), max(window.end, last))
        else:
            margins = (self.margin, *(each for each in MARGINS if each < self.margin))
        for margin in margins:
            start = min(max(first.start - margin, window.start), first.start)
            end = max(min(last + margin, window.end), last)
            if first.end + margin < second.start - margin:
                yield f"{text(start, first.end + margin)} ... {text(second.start - margin, end)}"
            else:
                yield text(start, end)

    def _arguments(self) -> dict[str, _Argument]:
        """How each argument is written in both texts.

        A name that stands twice in the window gets brackets, to show which mention is meant. A
        resolved pronoun or phrase is replaced by its entity's name: "his works for Acme" is no
        sentence.
        """
        arguments, words = {}, _single_spaced(self.window.text)
        is_same_name = _single_spaced(self.head.text) == _single_spaced(self.tail.text)
        for role, span in [("head", self.head), ("tail", self.tail)]:
            name, replacement, brackets = span.text, "", ("", "")
            pattern = rf"(?<!\w){re.escape(_single_spaced(name))}(?!\w)"
            if (mention := find_mention(span)) and mention.is_added:
                name = mention.referent.name
                replacement = f"{name}'s" if span[-1].tag_ == "PRP$" else name
            elif is_same_name and role == "tail":
                brackets = "{", "}"
            elif is_same_name or len(re.findall(pattern, words)) > 1:
                brackets = "[", "]"
            arguments[role] = _Argument(span, name.join(brackets), replacement, brackets)
        return arguments


class _Argument(NamedTuple):
    span: Span
    #: What the hypothesis calls it.
    name: str
    #: What the premise has in place of its words, if anything.
    replacement: str
    brackets: tuple[str, str]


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
    *,
    labels_compete: bool = False,
) -> ScoredCandidates:
    """Give each allowed class the highest probability of entailment among its queries.

    Entailment models often accept "A owns B" and "B owns A" alike. So the weaker direction is
    multiplied by the chance that the stronger one is false. With `labels_compete`, so is every
    class but a pair's best.
    """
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
    rivals = scores[:, [schema.class_id(label, order[::-1]) for label, order in schema.classes]]
    if labels_compete:
        rivals = scores.max(axis=1, keepdims=True)
    scores = np.where(scores < rivals, scores * (1 - rivals), scores)
    return ScoredCandidates(
        replace(candidates, allowed=allowed), scores=scores, predicted=scores >= THRESHOLD
    )
