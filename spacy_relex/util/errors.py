"""The error for everything that a user can put right, and helpers for its messages."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import typer
from pydantic import ValidationError


class RelexError(typer.BadParameter, ValueError):
    """Bad input or a broken set-up. The message names the cause and the fix.

    It is a `ValueError`. It is a command-line error too, so that `spacy train` shows it without a
    traceback.

    Example:
        >>> try:
        ...     Relation(args=doc.ents, label="works_for", score=2)
        ... except RelexError as error:
        ...     print(error)
        A relation's score must lie in [0, 1], not 2.0.
    """

    def format_message(self) -> str:
        """The message alone, without the "Invalid value" that typer would put before it."""
        return self.message


def listing(names: Iterable[object], limit: int = 12) -> str:
    """Quote a few names for a message."""
    quoted = sorted(map(repr, names))
    return ", ".join(abridge(quoted, limit)) or "none"


def abridge(items: list[str], limit: int) -> list[str]:
    """The first `limit` items, and then "..." if there were more."""
    return [*items[:limit], "..."] if len(items) > limit else items


class PlacedError(RelexError):
    """An error whose message already says where it is."""


@contextmanager
def at(place: str) -> Iterator[None]:
    """Turn whatever malformed input raises into one message that says where it is."""
    try:
        yield
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        raise RelexError(f"{place}: {field + ': ' if field else ''}{message}") from None
    except KeyError as error:
        raise RelexError(f"{place}: {error} is missing") from None
    except PlacedError:
        raise
    except RelexError as error:
        raise RelexError(f"{place}: {error.message.removeprefix(f'{place}: ')}") from None
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError) as error:
        # Python's own message would speak of our variables. The cause stays for programmers.
        raise RelexError(
            f"{place}: a value has another type or length than this format prescribes"
        ) from error
