"""The native JSON Lines."""

from collections.abc import Iterator

from ..record import Record, parse_record
from ..source import Source


def recognise(source: Source) -> bool:
    return "text" in source.keys


def read(source: Source) -> Iterator[Record]:
    for place, item in source.items:
        with source.report.reading(place):
            yield parse_record(place, item)
