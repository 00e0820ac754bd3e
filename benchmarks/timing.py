"""Wall time."""

import time
from collections.abc import Callable

REPEATS = 3


def seconds(job: Callable[[], object]) -> float:
    """The best of a few runs."""
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)
