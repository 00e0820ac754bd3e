"""DyGIE's JSON Lines, as of SciERC: token offsets count through the document, ends inclusive."""

from collections.abc import Iterator
from itertools import accumulate, chain, pairwise
from typing import Any

from ...util.errors import RelexError
from ..draft import Draft, read_items
from ..record import Record
from ..source import Source
from ..tokens import Tokens


def recognise(source: Source) -> bool:
    """Whether the items have a list of `sentences`, and `ner` or `relations`."""
    if not (source.has("sentences", "ner") or source.has("sentences", "relations")):
        return False
    return any(isinstance(item.get("sentences"), list) for _, item in source.respelled("sentences"))


def read(source: Source) -> Iterator[Record]:
    """A record for each document. Coreference clusters and events are left out."""
    for name in source.keys & {"clusters", "events"}:
        places = [place for place, item in source.items for each in item.get(name) or () if each]
        source.report.left_out[f"entries under {name!r}"] += places
    return read_items(source.respelled("sentences", "ner", "relations"), _draft, source.report)


def _draft(place: str, item: dict[str, Any]) -> Draft:
    sentences = _by_sentence(item["sentences"], depth=2)
    entities, relations = (_by_sentence(item.get(key) or [], 3) for key in ("ner", "relations"))
    tokens = Tokens(list(chain(*sentences)))
    draft = Draft(tokens, place, id=item.get("doc_key"), complete="relations" in item)
    shifts = _find_shifts(sentences, entities, relations)
    keys: dict[tuple, object] = {}
    for sentence, rows in enumerate(entities):
        for row in rows:
            [where], label = _read_row(row, 1, shifts.get(sentence, 0))
            keys.setdefault(where, len(draft.spans))
            draft.add_span(len(draft.spans), where, label=label)
    for sentence, rows in enumerate(relations):
        for row in rows:
            args, label = _read_row(row, 2, shifts.get(sentence, 0))
            for where in (arg for arg in args if arg not in keys):
                keys[where] = where
                draft.add_span(where, where)
            draft.add_relation([keys[arg] for arg in args], label)
    return draft


def _by_sentence(values: list, depth: int) -> list[list]:
    """Some projects leave out the level of the sentences, so that their lists are one less deep."""
    inner = values
    for _ in range(depth - 2):
        inner = list(chain(*inner))
    return values if all(isinstance(each, list) for each in inner) else [values]


def _read_row(row: list, n_spans: int, shift: int) -> tuple[list[tuple[int, int]], str | None]:
    """A row's token ranges, and its label. Further fields, such as scores, are passed over."""
    offsets, rest = row[: 2 * n_spans], row[2 * n_spans :]
    if not rest or not all(isinstance(offset, int) for offset in offsets):
        raise RelexError(f"{row} should be {2 * n_spans} token offsets and a label")
    ranges = [(row[at] + shift, row[at + 1] + shift + 1) for at in range(0, len(offsets), 2)]
    return ranges, next((each for each in rest if isinstance(each, str)), str(rest[0]))


def _find_shifts(sentences: list[list], entities: list[list], relations: list[list]) -> dict:
    """Each sentence's first token, if the offsets start anew in each, as some projects' do."""
    bounds = list(pairwise(accumulate(map(len, sentences), initial=0)))
    rows = [
        (start, end, row)
        for lists in (entities, relations)
        if len(lists) == len(sentences)
        for (start, end), group in zip(bounds, lists, strict=True)
        for row in group
    ]
    is_local = all(row[1] < end - start for start, end, row in rows)
    if is_local and any(row[0] < start for start, _, row in rows):
        return {sentence: start for sentence, (start, _) in enumerate(bounds)}
    return {}
