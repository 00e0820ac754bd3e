"""Prodigy's JSON Lines, from its relations interface."""

from collections.abc import Iterator
from typing import Any

from ..draft import Draft, read_items
from ..record import Record
from ..source import Source


def recognise(source: Source) -> bool:
    is_task = "text" in source.keys and bool({"answer", "_input_hash"} & source.keys)
    inner = set(source.inner_keys("relations"))
    return "args" not in inner and (is_task or bool({"child", "child_span"} & inner))


def read(source: Source) -> Iterator[Record]:
    """Of several accepted answers for one text, the last counts."""
    latest: dict[str, tuple[str, dict[str, Any]]] = {}
    for place, item in source.items:
        if (answer := item.get("answer", "accept")) != "accept":
            source.report.left_out[f"tasks with the answer {answer!r}"].append(place)
            continue
        if earlier := latest.get(text := str(item.get("text"))):
            source.report.left_out["earlier annotations of the same text"].append(earlier[0])
        latest[text] = place, item
    return read_items(latest.values(), _draft, source.report)


def _draft(place: str, item: dict[str, Any]) -> Draft:
    draft = Draft(item["text"], place, id=item.get("id"), meta=item.get("meta"))
    spans, tokens = item.get("spans") or [], item.get("tokens") or []

    def add(span: dict[str, Any]) -> tuple:
        key = span["start"], span["end"], span.get("label")
        if key not in draft.spans:
            draft.add_span(key, key[:2], label=key[2], mention=span.get("text"))
        return key

    def argument(relation: dict[str, Any], role: str) -> tuple:
        """An argument that is no listed span is a bare token."""
        if given := relation.get(f"{role}_span"):
            return listed.get((given["start"], given["end"])) or add(given)
        return by_last_token.get(relation[role]) or add(tokens[relation[role]])

    listed = {key[:2]: key for key in map(add, spans)}
    by_last_token = {span.get("token_end"): add(span) for span in spans}
    for relation in item.get("relations") or ():
        args = [argument(relation, role) for role in ("head", "child")]
        draft.add_relation(args, relation.get("label"))
    return draft
