"""Helpers for long streams of work."""

import gc
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
RARE = 500_000


def batches(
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


@contextmanager
def rare_collection() -> Iterator[None]:
    """Python's cycle collector can take half the time of a job that builds large tables."""
    usual = gc.get_threshold()
    gc.set_threshold(RARE)
    try:
        yield
    finally:
        if usual[0] != RARE:  # Otherwise another thread came first, and restores them.
            gc.set_threshold(*usual)


def print_notice(message: str) -> None:
    """Print to the standard error stream, above any progress bar."""
    tqdm.write(message, file=sys.stderr)


def progress_bar(doing: str, items: Iterable | None = None, total: int | None = None) -> tqdm:
    """A bar that shows on a terminal, once the work has taken a second."""
    return tqdm(items, desc=doing, total=total, unit=" texts", delay=1, leave=False, disable=None)


def progress(items: Iterable[Item], doing: str, total: int | None = None) -> Iterable[Item]:
    return progress_bar(doing, items, total)
