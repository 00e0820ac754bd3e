"""DocRED's JSON, whose facts are between entities."""

from collections.abc import Iterator
from itertools import accumulate, chain
from typing import Any

from ...util.errors import RelexError
from ..draft import Draft, read_items
from ..offsets import whole_number
from ..record import Record
from ..source import Source
from ..tokens import Tokens


def recognise(source: Source) -> bool:
    """Whether the items have DocRED's `vertexSet`."""
    return source.has("vertexSet")


def read(source: Source) -> Iterator[Record]:
    """A record for each document. The mentions of an entity share a `kb_id`."""
    return read_items(source.respelled("vertexSet", "sents", "labels"), _draft, source.report)


def _draft(place: str, item: dict[str, Any]) -> Draft:
    """The published test set has no `labels`: its facts are unknown, not absent."""
    entities, facts, title = item["vertexSet"], item.get("labels"), item.get("title")
    starts = list(accumulate(map(len, item["sents"]), initial=0))
    tokens = Tokens(list(chain(*item["sents"])))
    draft = Draft(tokens, place, id=title, complete=facts is not None, entity_relations=[])
    ids = [f"{title or place}#{entity}" for entity in range(len(entities))]
    for entity, mentions in enumerate(entities):
        for number, mention in enumerate(mentions):
            if not 0 <= (sentence := whole_number(mention["sent_id"])) < len(item["sents"]):
                raise RelexError(f"a mention lies in sentence {sentence}, which doesn't exist")
            draft.add_span(
                (entity, number),
                [starts[sentence] + at for at in mention["pos"][:2]],
                label=mention.get("type"),
                mention=mention.get("name"),
                kb_id=ids[entity],
            )
    for fact in facts or ():
        if lost := [fact[role] for role in "ht" if fact[role] not in range(len(entities))]:
            raise RelexError(f"a fact names the entity {lost[0]!r}, which doesn't exist")
        draft.add_entity_relation([ids[fact["h"]], ids[fact["t"]]], fact["r"])
    return draft
