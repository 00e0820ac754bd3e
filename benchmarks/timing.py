"""Wall time and peak memory."""

import threading
import time
from collections.abc import Callable, Sequence
from statistics import median

import psutil
from spacy.tokens import Doc


def seconds(job: Callable[[], object], repeats: int = 5) -> float:
    """The median of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return median(times)


def rounds(*timers: Callable[[], float], repeats: int = 5) -> list[list[float]]:
    """Each timer's seconds. They take turns, so that a slow spell of the machine hits all alike."""
    return [*map(list, zip(*([timer() for timer in timers] for _ in range(repeats)), strict=True))]


def median_ratio(numerators: Sequence[float], denominators: Sequence[float]) -> float:
    """The median over the rounds of one timer's seconds divided by another's."""
    return median(a / b for a, b in zip(numerators, denominators, strict=True))


def seconds_on_copies(run: Callable, docs: Sequence[Doc], repeats: int = 5) -> float:
    """`run` takes Docs and yields them. Each run has Docs that nothing has annotated yet."""
    fresh = iter([[doc.copy() for doc in docs] for _ in range(repeats)])
    return seconds(lambda: list(run(next(fresh))), repeats)


def measure(job: Callable[[], object]) -> tuple[float, float]:
    """One run's seconds, and the most megabytes that the process grew by."""
    process, finished = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not finished.wait(0.02):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    elapsed = seconds(job, 1)
    finished.set()
    return elapsed, (max(sizes) - sizes[0]) / 2**20
