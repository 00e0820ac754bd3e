"""The ids of a mention, as PubTator and BioC files write them."""

import re
from collections.abc import Collection

#: What stands in place of an id, for a mention that isn't linked.
NO_ID = frozenset({"", "-", "-1", "none", "nil"})
#: tmVar writes one sequence variant as `p|SUB|V|600|E`, and PubTator adds `;` and its other names.
_VARIANT = re.compile(r"[a-z]?\|[a-z]{2,}\|", re.IGNORECASE)
_VARIANT_WITH_NAMES = "tmVar:"


def split_ids(field: str, in_facts: Collection[str]) -> list[str | None]:
    """Each id in a field, or `[None]`. One that a fact names is whole, whatever it holds."""
    field = field.strip()
    if field in in_facts or field.startswith(_VARIANT_WITH_NAMES):
        return [field]
    ids = []
    for part in map(str.strip, re.split("[,;]", field)):
        ids += [part] if part in in_facts or _VARIANT.match(part) else part.split("|")
    linked = dict.fromkeys(each for each in map(str.strip, ids) if each.lower() not in NO_ID)
    return [*linked] or [None]
