"""The native JSON Lines."""

from collections.abc import Iterator

from ..record import Record, parse_record
from ..source import Source


def recognise(source: Source) -> bool:
    """Other formats have a `text` and `relations` too, with other keys inside."""
    if "text" not in source.keys or source.keys.isdisjoint(
        ["spans", "relations", "entity_relations"]
    ):
        return False
    inner = set(source.inner_keys("relations"))
    return "args" in inner or not any(item.get("relations") for _, item in source.items)


def read(source: Source) -> Iterator[Record]:
    """Each line's record, without any repair."""
    for place, item in source.items:
        with source.report.reading(place):
            yield parse_record(place, item)
