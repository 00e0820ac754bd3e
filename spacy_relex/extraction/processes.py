"""Annotating shards on this machine, in order."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import connection, parent_process
from os import _exit
from pathlib import Path
from threading import Thread

import torch

from ..errors import RelexError
from .annotate import Annotator, Chunk, Done, Position, read_chunks

_annotator: Annotator


def run_locally(
    annotator: Annotator, shards: Sequence[Path], start: Position = (0, 0), n_process: int = 1
) -> Iterator[Done]:
    chunks = (each for n, shard in enumerate(shards) for each in read_chunks(shard, n, start))
    if n_process == 1:
        yield from map(annotator, chunks)
        return
    # Lines travel between processes many times as fast as the Docs that nlp.pipe would send.
    with ProcessPoolExecutor(n_process, initializer=_start, initargs=(annotator,)) as pool:
        pending: deque[Future] = deque()
        try:
            for chunk in chunks:
                pending.append(pool.submit(_work, chunk))
                if len(pending) > 2 * n_process:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)
        except BrokenProcessPool:
            raise RelexError("A worker process was killed, perhaps for lack of memory.") from None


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


def _work(chunk: Chunk) -> Done:
    return _annotator(chunk)
