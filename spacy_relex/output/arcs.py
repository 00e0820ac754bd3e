"""A text with its spans and relations, as an SVG picture."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import count, pairwise
from typing import NamedTuple

from spacy.displacy.render import DEFAULT_LABEL_COLORS

from ..corpus.record import SpanRecord
from .lines import Lines, text_width

WIDTH, MARGIN, FONT, SMALL_FONT, TAG_HEIGHT, ARC_HEIGHT = 880, 24, 16, 11, 15, 19
INKS = ["#1f5fbf", "#b3430b", "#1c7c42", "#8a3ab9", "#b0205e", "#0b7285", "#6b5b00", "#444b57"]
FILLS = ["#7aecec", "#ffd166", "#c5b3ff", "#9be89b", "#ffb3a7", "#9ecbff", "#f5a9e1", "#d8e35f"]


class Shade(NamedTuple):
    """A word that a relation rests on, by character offsets, with a weight from 0 to 1."""

    start: int
    end: int
    weight: float


class Arc(NamedTuple):
    """`args` are indices of spans. Without a colour, the label chooses one. `note` follows it."""

    args: Sequence[int]
    label: str
    score: float | None = None
    colour: str | None = None
    dashed: bool = False
    note: str = ""
    shades: Sequence[Shade] = ()

    @property
    def ink(self) -> str:
        """Its colour."""
        return self.colour or _pick(INKS, self.label)


@dataclass
class Line:
    """What is drawn on one line: the numbers of its spans and of their arcs, and shaded words."""

    spans: list[int] = field(default_factory=list)
    arcs: list[int] = field(default_factory=list)
    shades: list[tuple[Arc, Shade]] = field(default_factory=list)


def draw(text: str, spans: Sequence[SpanRecord], arcs: Sequence[Arc]) -> str:
    """The SVG picture of a text with its spans and arcs."""
    return Drawing(text, spans, arcs).svg()


class Drawing:
    """Each span has a tag above its first line, and an arc runs from tag to tag.

    An arc to another line leaves at the margin, and names the span that it leads to.
    """

    def __init__(self, text: str, spans: Sequence[SpanRecord], arcs: Sequence[Arc]) -> None:
        self.text, self.spans, self.arcs = text, spans, arcs
        self.lines = Lines(text, ((s.start, s.end) for s in spans), (WIDTH - 2 * MARGIN) / FONT)
        self.homes = [self.lines.line_of(span.start) for span in spans]
        self.content: dict[int, Line] = defaultdict(Line)
        for number, span in enumerate(spans):
            for line in range(self.homes[number], self.lines.line_of(span.end - 1) + 1):
                self.content[line].spans.append(number)
        for number, arc in enumerate(arcs):
            for line in {self.homes[arg] for arg in arc.args}:
                self.content[line].arcs.append(number)
            for shade in arc.shades:
                self.content[self.lines.line_of(shade.start)].shades.append((arc, shade))

    def svg(self) -> str:
        """The whole picture, line by line."""
        parts, y = [], 0
        for line in range(len(self.lines.starts) - 1):
            tags, tops = self._tags(line)
            rails, top = self._rails(line, tops)
            y += 12 - top
            shapes = "".join([*tags, *rails, *self._words(line), *self._shades(line)])
            parts.append(f'<g transform="translate(0 {y})">{shapes}</g>')
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y + 12}" '
            f'width="{WIDTH}" font-family="Helvetica,Arial,sans-serif" font-size="{SMALL_FONT}" '
            f'style="background:#fff;max-width:100%">{"".join(parts)}</svg>'
        )

    def _extent(self, line: int, start: int, end: int) -> tuple[int, int]:
        left, right = (round(MARGIN + FONT * self.lines.x(line, at)) for at in (start, end))
        return left, right

    def _words(self, line: int) -> Iterator[str]:
        start, end = self.lines.starts[line : line + 2]
        spans = (self.spans[number] for number in self.content[line].spans)
        edges = {at for span in spans for at in (span.start, span.end) if start < at < end}
        for first, last in pairwise([start, *sorted(edges), end]):
            if words := (run := self.text[first:last]).strip():
                at = first + len(run) - len(run.lstrip())
                left, right = self._extent(line, at, at + len(words))
                yield (
                    f'<text x="{left}" textLength="{right - left}" font-size="{FONT}" '
                    f'lengthAdjust="spacingAndGlyphs">{as_text(words)}</text>'
                )

    def _shades(self, line: int) -> Iterator[str]:
        """They lie over the words, so that hovering over one names its relation."""
        for arc, (start, end, weight) in self.content[line].shades:
            left, right = self._extent(line, start, end)
            box = _box(left, right, -FONT + 1, FONT + 4, arc.ink, f'opacity="{0.35 * weight:.2f}"')
            yield f'<g class="relex-shade"><title>{as_text(self._title(arc))}</title>{box}</g>'

    def _tags(self, line: int) -> tuple[list[str], dict[int, tuple[int, int, int]]]:
        """The shapes, and each tag's left, right and top. Inner spans have the lower tags."""
        shapes, tops, lanes = [], {}, Lanes()
        for number in sorted(self.content[line].spans, key=lambda n: len(self._words_of(n))):
            span = self.spans[number]
            label = span.label or ""
            fill = DEFAULT_LABEL_COLORS.get(label) or _pick(FILLS, label)
            left, right = self._extent(line, span.start, span.end)
            shapes.append(_box(left, right, -FONT + 1, FONT + 4, fill, 'opacity=".4"'))
            if self.homes[number] == line:
                start, end = _centred(left, right, SMALL_FONT * text_width(label) + 6)
                start, end = min(start, left), max(end, right)
                top = -FONT - TAG_HEIGHT * (lanes.take(start, end) + 1) + 1
                tops[number] = left, right, top
                shapes += [
                    _box(start, end, top, TAG_HEIGHT - 1, fill),
                    _label(start, end, top + 11, label),
                ]
        return shapes, tops

    def _rails(self, line: int, tags: dict[int, tuple[int, int, int]]) -> tuple[list[str], int]:
        """The shapes of the arcs' parts on this line, and the top of them all."""
        arcs = [self.arcs[number] for number in self.content[line].arcs]
        legs = self._legs(line, arcs, tags)
        ends = [self._rail_ends(line, arc, feet) for arc, feet in zip(arcs, legs, strict=True)]
        floor = top = min((y for *_, y in tags.values()), default=-FONT + 4)
        shapes, lanes = [], Lanes()
        for number in sorted(range(len(arcs)), key=lambda n: ends[n][1] - ends[n][0]):
            arc, (left, right) = arcs[number], ends[number]
            caption = self._caption(line, arc)
            start, end = _centred(left, right, SMALL_FONT * text_width(caption) + 8)
            y = floor - 12 - ARC_HEIGHT * lanes.take(min(start, left), max(end, right))
            top = min(top, y - SMALL_FONT)
            path, marks = f"M{left} {y}H{right}", ""
            for role, x in legs[number].items():
                foot = tags[arc.args[role]][2]
                path += f"M{x} {y}V{foot}"
                if role > 0:
                    marks += f'<path d="M{x} {foot}l-3.5 -7h7z"/>'
                if len(arc.args) > 2:
                    marks += f'<text x="{x + 3}" y="{y + 10}" font-size="9">{role + 1}</text>'
            dashes = ' stroke-dasharray="4 3"' if arc.dashed else ""
            shapes.append(
                f'<g class="relex-arc" fill="{arc.ink}"><title>{as_text(self._title(arc))}</title>'
                f'<path d="{path}" fill="none" stroke="{arc.ink}"{dashes}/>{marks}'
                f"{_label(start, end, y - 3, caption, HALO)}</g>"
            )
        # Lower arcs are drawn last, so that the legs of higher ones don't cross their captions.
        return shapes[::-1], top

    def _legs(
        self, line: int, arcs: Sequence[Arc], tags: dict[int, tuple[int, int, int]]
    ) -> list[dict[int, int]]:
        """For each arc, the x of each role on this line. A span's legs fan out without crossing."""
        wanted = defaultdict(list)
        for number, arc in enumerate(arcs):
            for role, arg in enumerate(arc.args):
                if self.homes[arg] == line:
                    partner = arc.args[1 if role == 0 else 0]
                    gap = self.spans[partner].start - self.spans[arg].start
                    wanted[arg].append((gap > 0, -gap, number, role))
        legs: list[dict[int, int]] = [{} for _ in arcs]
        for arg, group in wanted.items():
            left, right, _ = tags[arg]
            for place, (*_, number, role) in enumerate(sorted(group), 1):
                legs[number][role] = round(left + (right - left) * place / (len(group) + 1))
        return legs

    def _rail_ends(self, line: int, arc: Arc, legs: dict[int, int]) -> tuple[int, int]:
        homes = [self.homes[arg] for arg in arc.args]
        left = 0 if min(homes) < line else min(legs.values())
        right = WIDTH if max(homes) > line else max(legs.values())
        return left, right

    def _caption(self, line: int, arc: Arc) -> str:
        away = [
            (role, self._words_of(arg))
            for role, arg in enumerate(arc.args)
            if self.homes[arg] != line
        ]
        names = [f"{'to' if role else 'from'} {_short(name)}" for role, name in away]
        return f"{arc.label}{arc.note} ({', '.join(names)})" if names else arc.label + arc.note

    def _title(self, arc: Arc) -> str:
        score = "" if arc.score is None else f", score {arc.score:.2f}"
        return f"{arc.label}({', '.join(map(self._words_of, arc.args))}){arc.note}{score}"

    def _words_of(self, span: int) -> str:
        return self.text[self.spans[span].start : self.spans[span].end]


class Lanes:
    """Stacks horizontal intervals in lanes, so that none overlap.

    The pixels that are taken in a lane are kept as the bits of one integer.
    """

    def __init__(self) -> None:
        self._taken: dict[int, int] = defaultdict(int)

    def take(self, left: int, right: int) -> int:
        """Reserve an interval in the lowest lane where it fits, and return that lane's number."""
        pixels = (1 << (right - left + 2)) - 1 << max(left, 0)
        lane = next(lane for lane in count() if not self._taken[lane] & pixels)
        self._taken[lane] |= pixels
        return lane


HALO = 'stroke="#fff" stroke-width="3" paint-order="stroke"'


def as_text(text: str) -> str:
    """Escape a user's text, so that HTML and SVG show it as it is."""
    return escape(without_controls(text))


def without_controls(text: str) -> str:
    """XML can't hold most control characters, not even escaped."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)


def _pick(colours: Sequence[str], label: str) -> str:
    return colours[zlib.crc32(label.encode()) % len(colours)]


def _short(name: str) -> str:
    return name if len(name) <= 20 else name[:19] + "…"


def _centred(left: int, right: int, width: float) -> tuple[int, int]:
    start = max(min((left + right - width) / 2, WIDTH - width), 0)
    return round(start), round(start + width)


def _box(left: int, right: int, top: int, height: int, fill: str, extra: str = "") -> str:
    size = f'width="{right - left}" height="{height}"'
    return f'<rect x="{left}" y="{top}" {size} rx="3" fill="{fill}" {extra}/>'


def _label(left: int, right: int, y: int, text: str, extra: str = "") -> str:
    place = f'x="{(left + right) / 2}" y="{y}" text-anchor="middle"'
    return f"<text {place} {extra}>{as_text(text)}</text>"
