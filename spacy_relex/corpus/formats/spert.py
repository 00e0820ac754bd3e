"""SpERT's JSON: an array of sentences with tokens, entities by token offsets, and relations."""

from collections.abc import Iterator
from pathlib import Path

from ..files import read_json_array
from ..record import Record, RelationRecord, at
from .tokens import Tokens


def recognise(start: str) -> bool:
    return start.lstrip().startswith("[") and all(
        f'"{key}"' in start for key in ("tokens", "entities")
    )


def read(path: Path) -> Iterator[Record]:
    for place, item in read_json_array(path):
        with at(place):
            tokens = Tokens(item["tokens"])
            record = Record(
                id=item.get("orig_id"),
                text=tokens.text,
                tokens=tokens.words,
                spans=[
                    tokens.span(ent["start"], ent["end"], ent["type"]) for ent in item["entities"]
                ],
                relations=[
                    RelationRecord(
                        args=[relation["head"], relation["tail"]], label=relation["type"]
                    )
                    for relation in item["relations"]
                ],
                place=place,
            )
        yield record
