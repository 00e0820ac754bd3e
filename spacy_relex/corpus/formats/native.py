"""The native JSON Lines."""

from ..files import read_records as read

__all__ = ["read", "recognise"]


def recognise(start: str) -> bool:
    return start.lstrip().startswith("{") and '"text"' in start
