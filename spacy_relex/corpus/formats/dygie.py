"""DyGIE's JSON Lines, as of SciERC: token offsets count through the document, ends inclusive."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from ..draft import Draft, read_items
from ..record import Record
from ..source import Source
from ..tokens import Tokens


def recognise(source: Source) -> bool:
    return "sentences" in source.keys and bool({"ner", "relations"} & source.keys)


def read(source: Source) -> Iterator[Record]:
    for name in source.keys & {"clusters", "events"}:
        places = [place for place, item in source.items for each in item.get(name) or () if each]
        source.report.left_out[f"entries under {name!r}"] += places
    return read_items(source.items, _draft, source.report)


def _draft(place: str, item: dict[str, Any]) -> Draft:
    tokens = Tokens(list(chain(*item["sentences"])))
    draft = Draft(tokens.text, place, id=item.get("doc_key"), tokens=tokens.words)
    keys: dict[tuple, object] = {}
    for number, (start, end, label, *_) in enumerate(chain(*item.get("ner", ()))):
        draft.add_span(number, tokens.range(start, end + 1), label=label)
        keys.setdefault((start, end), number)
    for relation in chain(*item.get("relations", ())):
        args = [tuple(relation[:2]), tuple(relation[2:4])]
        for start, end in (arg for arg in args if arg not in keys):
            keys[start, end] = start, end
            draft.add_span((start, end), tokens.range(start, end + 1))
        draft.add_relation([keys[arg] for arg in args], relation[4])
    return draft
