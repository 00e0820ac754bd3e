"""doccano's JSON Lines for relations."""

from collections.abc import Iterator
from typing import Any

from ..draft import Draft, read_items
from ..record import Record
from ..source import Item, Source


def recognise(source: Source) -> bool:
    """Whether the entities have doccano's `start_offset`."""
    return "start_offset" in source.inner_keys("entities")


def read(source: Source) -> Iterator[Record]:
    """An export lists every text, once for each annotator, also where nobody opened it."""
    latest: dict[str, Item] = {}
    for place, item in source.items:
        if not item.get("entities"):
            source.report.left_out["texts without any span, taken as unannotated"].append(place)
            continue
        key = repr((item.get("id", place), item.get("text")))
        if earlier := latest.get(key):
            source.report.left_out["earlier annotations of the same text"].append(earlier[0])
        latest[key] = place, item
    return read_items(latest.values(), _draft, source.report)


def _draft(place: str, item: dict[str, Any]) -> Draft:
    draft = Draft(
        item["text"], place, id=item.get("id"), meta=item.get("meta"), complete="relations" in item
    )
    for each in item.get("entities") or ():
        where = each["start_offset"], each["end_offset"]
        draft.add_span(each["id"], where, label=each.get("label"), mention=each.get("text"))
    for each in item.get("relations") or ():
        draft.add_relation([each["from_id"], each["to_id"]], each.get("type"))
    return draft
