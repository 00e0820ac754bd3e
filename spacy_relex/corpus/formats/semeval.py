"""SemEval-2010 Task 8: a numbered sentence with <e1> and <e2> tags, a label, and a comment."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import RelexError
from ..files import read_lines
from ..record import Record, SpanRecord, at
from .pairs import DIRECTED, NO_RELATION, pair_record

SENTENCE = re.compile(r'\s*(\d+)\s+"(.*<e1>.*)"\s*')
TAG = re.compile(r"</?e[12]>")


def recognise(start: str) -> bool:
    return any(SENTENCE.fullmatch(line) for line in start.splitlines()[:5])


def read(path: Path) -> Iterator[Record]:
    lines = ((place, line) for place, line in read_lines(path) if not line.startswith("Comment"))
    for place, line in lines:
        sentence = SENTENCE.fullmatch(line)
        if not sentence:
            raise RelexError(f'{place}: expected a number and a "sentence" with <e1> and <e2>.')
        label_place, label_line = next(lines, (place, ""))
        label = label_line.strip()
        if not (DIRECTED.fullmatch(label) or NO_RELATION.fullmatch(label)):
            raise RelexError(
                f"{label_place}: expected the label of sentence {sentence[1]}, such as "
                "Cause-Effect(e1,e2) or Other."
            )
        with at(place):
            record = pair_record(*remove_tags(sentence[2]), label, id=sentence[1], place=place)
        yield record


def remove_tags(tagged: str) -> tuple[str, list[SpanRecord]]:
    """The text without its tags, and the spans of e1 and e2."""
    places, removed = {}, 0
    for tag in TAG.finditer(tagged):
        places[tag[0]] = tag.start() - removed
        removed += len(tag[0])
    spans = [SpanRecord(start=places[f"<e{n}>"], end=places[f"</e{n}>"]) for n in (1, 2)]
    return TAG.sub("", tagged), spans
