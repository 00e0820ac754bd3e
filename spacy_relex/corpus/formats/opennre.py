"""OpenNRE's JSON Lines: one pair in each, by offsets into `token` or into `text`."""

from collections.abc import Iterator
from typing import Any

from ..draft import Draft, read_items
from ..record import Record
from ..source import Source
from ..tokens import Tokens


def recognise(source: Source) -> bool:
    return {"h", "t"} <= source.keys


def read(source: Source) -> Iterator[Record]:
    return read_items(source.items, _draft, source.report)


def _draft(place: str, item: dict[str, Any]) -> Draft:
    tokens = Tokens(item["token"]) if "token" in item else None
    text, words = (tokens.text, tokens.words) if tokens else (item["text"], None)
    draft = Draft(text, place, tokens=words, complete=False)
    for role in "ht":
        arg = item[role]
        where = tokens.range(*arg["pos"]) if tokens else arg["pos"]
        draft.add_span(
            role, where, label=arg.get("type"), mention=arg.get("name"), kb_id=arg.get("id")
        )
    # The manually checked test sets list all of a pair's labels.
    for label in item.get("anno_relation_list") or [item["relation"]]:
        draft.add_relation("ht", label)
    return draft
