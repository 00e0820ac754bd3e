"""The native JSON Lines."""

from collections.abc import Iterator

from ..record import Record
from ..source import Source


def recognise(source: Source) -> bool:
    return "text" in source.keys


def read(source: Source) -> Iterator[Record]:
    for place, item in source.items:
        with source.report.reading(place):
            yield Record.model_validate({**item, "place": place})
