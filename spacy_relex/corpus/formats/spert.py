"""SpERT's JSON: an array of sentences with tokens, entities by token offsets, and relations."""

from collections.abc import Iterator
from typing import Any

from ..draft import Draft, read_items
from ..record import Record
from ..source import Source
from ..tokens import Tokens


def recognise(source: Source) -> bool:
    """Whether the items have `tokens` and `entities`."""
    return source.has("tokens", "entities")


def read(source: Source) -> Iterator[Record]:
    """A record for each sentence."""
    return read_items(source.respelled("tokens", "entities", "relations"), _draft, source.report)


def _draft(place: str, item: dict[str, Any]) -> Draft:
    relations = item.get("relations")
    draft = Draft(
        Tokens(item["tokens"]), place, id=item.get("orig_id"), complete=relations is not None
    )
    for number, entity in enumerate(item["entities"]):
        draft.add_span(number, (entity["start"], entity["end"]), label=entity["type"])
    for relation in relations or ():
        draft.add_relation([relation["head"], relation["tail"]], relation["type"])
    return draft
