"""OpenNRE's JSON Lines: one pair in each, by offsets into `token` or into `text`."""

from collections.abc import Iterator
from typing import Any

from ..draft import Draft, read_items
from ..record import Record
from ..source import Source
from ..tokens import Tokens


def recognise(source: Source) -> bool:
    """FewRel has the same two keys, with lists under them."""
    return "t" in source.keys and any(isinstance(item.get("h"), dict) for _, item in source.items)


def read(source: Source) -> Iterator[Record]:
    """A record for each line, with its one pair."""
    return read_items(source.respelled("token", "text", "relation"), _draft, source.report)


def _draft(place: str, item: dict[str, Any]) -> Draft:
    text = item.get("token") or item.get("text") or item["sentence"]
    draft = Draft(text if isinstance(text, str) else Tokens(text), place, complete=False)
    for role in "ht":
        arg = item[role]
        draft.add_span(
            role, arg["pos"], label=arg.get("type"), mention=arg.get("name"), kb_id=arg.get("id")
        )
    # The manually checked test sets list all of a pair's labels.
    for label in item.get("anno_relation_list") or [item["relation"]]:
        draft.add_relation("ht", label)
    return draft
