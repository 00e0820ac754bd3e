"""Annotating chunks on this machine, in order."""

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from multiprocessing import connection, get_context, parent_process
from os import _exit
from threading import Thread

import torch

from .annotate import Annotator, Chunk, ChunkResult
from .workers import run_in_order

#: A fork shares the loaded model and the user's registered code. Python's default would import all
#: again in each worker, and send it a copy of the model. Other systems can't fork safely.
_CONTEXT = get_context("fork" if sys.platform == "linux" else None)
_annotator: Annotator


def run_locally(
    annotator: Annotator, chunks: Iterable[Chunk], n_process: int
) -> Iterator[ChunkResult]:
    """The result of each chunk, from this process or from `n_process` workers."""
    if n_process == 1:
        yield from map(annotator, chunks)
        return
    # This pool returns plain values. `nlp.pipe(n_process=...)` would send Docs, far more slowly.
    with closing(_Processes(annotator, n_process)) as pool:
        yield from run_in_order(pool, chunks)


class _Processes:
    """A process pool that starts anew when one of its workers has died."""

    death: tuple[type[Exception], ...] = (BrokenProcessPool,)

    def __init__(self, annotator: Annotator, n_workers: int) -> None:
        self.annotator, self.n_workers = annotator, n_workers
        self._executor = self._new_executor()

    def _new_executor(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self.n_workers, _CONTEXT, _start, (self.annotator,))

    def submit(self, chunk: Chunk) -> Future[ChunkResult]:
        try:
            return self._executor.submit(_work, chunk)
        except BrokenProcessPool:
            self.close()
            self._executor = self._new_executor()
            return self._executor.submit(_work, chunk)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


def _start(annotator: Annotator) -> None:
    global _annotator
    _annotator = annotator
    torch.set_num_threads(1)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would outlive a parent that is killed."""
    if parent := parent_process():
        connection.wait([parent.sentinel])
        _exit(1)


def _work(chunk: Chunk) -> ChunkResult:
    return _annotator(chunk)
