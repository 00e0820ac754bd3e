"""The fields of a corpus record that a Doc has no place for, kept in its `user_data`."""

import json
from typing import Any

from spacy.tokens import Doc

_KEY: Any = ("._.", "relex_record", 0, 0)
_SETS_THRESHOLDS = "relex_sets_thresholds"


def set_record_fields(doc: Doc, *, id: str | int | None, meta: Any, own_tokens: bool) -> None:
    """Note a record's id and meta on its Doc, and whether the record listed the tokens."""
    doc.user_data[_KEY] = json.dumps({"id": id, "meta": meta, "tokens": own_tokens})


def record_id(doc: Doc) -> str | int | None:
    """The id of the record that a Doc was made from, if it had one."""
    return _fields(doc).get("id")


def record_meta(doc: Doc) -> Any:
    """The `meta` of the record that a Doc was made from, if it had one."""
    return _fields(doc).get("meta")


def has_own_tokens(doc: Doc) -> bool:
    """Whether a Doc's tokens are the corpus's own, and not a tokenizer's, split at span edges."""
    return _fields(doc).get("tokens", True)


def mark_sets_thresholds(doc: Doc) -> None:
    """Note that an annotated Doc belongs to the dev set on which training chooses thresholds."""
    doc.user_data[_SETS_THRESHOLDS] = True


def sets_thresholds(doc: Doc) -> bool:
    """Whether `mark_sets_thresholds` has marked the Doc."""
    return _SETS_THRESHOLDS in doc.user_data


def _fields(doc: Doc) -> dict[str, Any]:
    return json.loads(doc.user_data.get(_KEY, "{}"))
