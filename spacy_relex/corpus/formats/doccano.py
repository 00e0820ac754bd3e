"""doccano's JSON Lines for relations."""

from collections.abc import Iterator
from typing import Any

from ..draft import Draft, read_items
from ..record import Record
from ..source import Source


def recognise(source: Source) -> bool:
    return "start_offset" in source.inner_keys("entities")


def read(source: Source) -> Iterator[Record]:
    return read_items(source.items, _draft, source.report)


def _draft(place: str, item: dict[str, Any]) -> Draft:
    draft = Draft(item["text"], place, id=item.get("id"), meta=item.get("meta"))
    for each in item.get("entities") or ():
        where = each["start_offset"], each["end_offset"]
        draft.add_span(each["id"], where, label=each.get("label"), mention=each.get("text"))
    for each in item.get("relations") or ():
        draft.add_relation([each["from_id"], each["to_id"]], each.get("type"))
    return draft
