"""What a label says besides its name: that there is no relation, or that it runs backwards."""

import re

NO_RELATION = re.compile(r"na|n/a|none|other|no[-_ ]?rel(ation)?", re.IGNORECASE)
DIRECTED = re.compile(r"(.+?)\s*\(e([12]),\s*e[12]\)")


def read_label(label: str, args: list[int]) -> tuple[str | None, list[int]]:
    """The label, or None for a negative, and the arguments in role order."""
    if directed := DIRECTED.fullmatch(label):
        label, args = directed[1], args if directed[2] == "1" else args[::-1]
    return None if NO_RELATION.fullmatch(label) else label, args
