"""SpERT's JSON: an array of sentences with tokens, entities by token offsets, and relations."""

from collections.abc import Iterator
from typing import Any

from ..draft import Draft, read_items
from ..record import Record
from ..source import Source
from ..tokens import Tokens


def recognise(source: Source) -> bool:
    return {"tokens", "entities"} <= source.keys


def read(source: Source) -> Iterator[Record]:
    return read_items(source.items, _draft, source.report)


def _draft(place: str, item: dict[str, Any]) -> Draft:
    tokens = Tokens(item["tokens"])
    draft = Draft(tokens.text, place, id=item.get("orig_id"), tokens=tokens.words)
    for number, entity in enumerate(item["entities"]):
        draft.add_span(number, tokens.range(entity["start"], entity["end"]), label=entity["type"])
    for relation in item["relations"]:
        draft.add_relation([relation["head"], relation["tail"]], relation["type"])
    return draft
