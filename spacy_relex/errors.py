"""The error for everything that a user can put right."""

from collections.abc import Iterable

import typer


class RelexError(typer.BadParameter, ValueError):
    """Bad input or a broken set-up. The message names the cause and the fix.

    It is a command-line error too, so that `spacy train` shows it without a traceback.
    """

    def format_message(self) -> str:
        return self.message


def listing(names: Iterable[object], limit: int = 12) -> str:
    """Quote a few names for a message."""
    quoted = sorted(map(repr, names))
    return ", ".join(quoted[:limit] + ["..."] * (len(quoted) > limit)) or "none"
