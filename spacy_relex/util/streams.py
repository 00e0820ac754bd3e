"""Helpers for long streams of work."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator

from tqdm import tqdm


def batches[Item](
    items: Iterable[Item], size: Callable[[Item], int], max_size: int, max_items: float = math.inf
) -> Iterator[list[Item]]:
    """Close a batch as soon as it reaches either limit."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= max_size or len(batch) >= max_items:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def print_notice(message: str) -> None:
    """Print to the standard error stream, above any progress bar."""
    tqdm.write(message, file=sys.stderr)


def progress_bar(doing: str, items: Iterable | None = None, total: int | None = None) -> tqdm:
    """A bar that shows on a terminal, once the work has taken a second."""
    return tqdm(items, desc=doing, total=total, unit=" texts", delay=1, leave=False, disable=None)


def progress[Item](items: Iterable[Item], doing: str, total: int | None = None) -> Iterable[Item]:
    """The same items, with a progress bar."""
    return progress_bar(doing, items, total)
