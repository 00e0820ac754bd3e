"""OpenNRE's JSON Lines: one pair in each, by offsets into `token` or into `text`."""

from collections.abc import Iterator
from pathlib import Path

from ..files import read_json_lines
from ..record import Record, SpanRecord, at
from .pairs import pair_record
from .tokens import Tokens


def recognise(start: str) -> bool:
    line = start.lstrip().partition("\n")[0]
    return line.startswith("{") and all(f'"{key}":' in line for key in ("h", "t", "pos"))


def read(path: Path) -> Iterator[Record]:
    for place, item in read_json_lines(path):
        with at(place):
            tokens = Tokens(item["token"]) if "token" in item else None
            spans = []
            for arg in (item["h"], item["t"]):
                (start, end), details = (
                    arg["pos"],
                    {"label": arg.get("type"), "kb_id": arg.get("id")},
                )
                spans.append(
                    tokens.span(start, end, **details)
                    if tokens
                    else SpanRecord(start=start, end=end, **details)
                )
            text, words = (tokens.text, tokens.words) if tokens else (item["text"], None)
            # The manually checked test sets list all of a pair's labels.
            labels = item.get("anno_relation_list") or [item["relation"]]
            records = [
                pair_record(text, spans, label, tokens=words, place=place) for label in labels
            ]
        yield from records
