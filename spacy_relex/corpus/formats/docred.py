"""DocRED's JSON. A fact joins two entities, so it labels every pair of their mentions: a bag."""

from collections.abc import Iterator
from itertools import accumulate, chain, product
from typing import Any

from ..draft import Draft, read_items
from ..record import Record
from ..source import Source
from ..tokens import Tokens


def recognise(source: Source) -> bool:
    return "vertexSet" in source.keys


def read(source: Source) -> Iterator[Record]:
    what = "facts, each put on every pair of its mentions. Train with init-config --bags"
    source.report.repaired[what] += [
        at for at, item in source.items for _ in item.get("labels", ())
    ]
    return read_items(source.items, _draft, source.report)


def _draft(place: str, item: dict[str, Any]) -> Draft:
    tokens, entities = Tokens(list(chain(*item["sents"]))), item["vertexSet"]
    starts = dict(enumerate(accumulate(map(len, item["sents"]), initial=0)))
    draft = Draft(tokens.text, place, id=item["title"], tokens=tokens.words)
    for entity, mentions in enumerate(entities):
        for number, mention in enumerate(mentions):
            draft.add_span(
                (entity, number),
                tokens.range(*(starts[mention["sent_id"]] + at for at in mention["pos"])),
                label=mention.get("type"),
                mention=mention.get("name"),
                kb_id=f"{item['title']}#{entity}",
            )
    for fact in item.get("labels", ()):
        sides = ([(side, n) for n in range(len(entities[side]))] for side in (fact["h"], fact["t"]))
        for args in product(*sides):
            draft.add_relation(args, fact["r"])
    return draft
