"""Altered copies of annotated texts, for a teacher to label."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from ..corpus.record import Record, SpanRecord

#: The share of a copy's names that are swapped. The others keep it close to real text.
SWAPPED_SHARE = 0.7

Name = tuple[str | None, str]


def swap_arguments(records: Sequence[Record], n_copies: int, seed: int) -> Iterator[Record]:
    """Copies with spans but no relations, in which names are swapped for others of their type.

    They come in rounds, of one copy of each text. A span that overlaps another stays as it is.
    """
    random = Random(seed)
    names = defaultdict(list)
    for record in records:
        for span in record.spans:
            names[span.label].append(record.text[span.start : span.end])
    for _ in range(n_copies):
        for record in records:
            own = dict.fromkeys(_name(record, span) for span in record.spans)
            swaps = {
                name: random.choice(names[name[0]])
                for name in own
                if random.random() < SWAPPED_SHARE
            }
            yield _with_swaps(record, swaps)


def _name(record: Record, span: SpanRecord) -> Name:
    return span.label, record.text[span.start : span.end]


def _with_swaps(record: Record, swaps: dict[Name, str]) -> Record:
    spans = sorted(record.spans, key=lambda span: span.start)
    next_starts = [*(span.start for span in spans), len(record.text)][1:]
    parts, moved = [], []
    copied = reach = shift = 0
    for span, next_start in zip(spans, next_starts, strict=True):
        start = span.start + shift
        if (
            reach <= span.start
            and span.end <= next_start
            and (new := swaps.get(_name(record, span)))
        ):
            parts += [record.text[copied : span.start], new]
            copied = span.end
            shift += len(new) - (span.end - span.start)
        moved.append(SpanRecord(start=start, end=span.end + shift, label=span.label))
        reach = max(reach, span.end)
    return Record(text="".join([*parts, record.text[copied:]]), spans=moved, place=record.place)
