"""Progress bars, shown on a terminal once work has taken a second."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], doing: str, total: int | None = None) -> Iterable[Item]:
    return tqdm(items, desc=doing, total=total, unit=" texts", delay=1, leave=False, disable=None)
