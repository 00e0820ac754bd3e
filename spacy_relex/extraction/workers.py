"""Handing chunks to workers, in order, although a worker may die."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import Protocol

from ..util.errors import RelexError
from .annotate import Chunk, ChunkResult

#: Finding the one record that kills workers, by halving its chunk, takes fewer deaths than this.
#: So after this many in a row, the cause lies elsewhere.
MAX_DEATHS_IN_A_ROW = 20


class Pool(Protocol):
    """Worker processes that each hold the pipeline."""

    #: What a future raises if its worker has died.
    death: tuple[type[Exception], ...]

    @property
    def n_workers(self) -> int:
        """How many chunks can run at once."""

    def submit(self, chunk: Chunk) -> Future[ChunkResult]:
        """Hand a chunk to a worker."""


def run_in_order(pool: Pool, chunks: Iterable[Chunk]) -> Iterator[ChunkResult]:
    """The result of each chunk. Only a few are read ahead, so memory doesn't grow."""
    pending: deque[tuple[Chunk, Future[ChunkResult]]] = deque()
    for chunk in chunks:
        pending.append((chunk, pool.submit(chunk)))
        if len(pending) > 2 * pool.n_workers:
            yield _collect(pool, *pending.popleft())
    while pending:
        yield _collect(pool, *pending.popleft())


def _collect(pool: Pool, chunk: Chunk, future: Future[ChunkResult]) -> ChunkResult:
    try:
        return future.result()
    except pool.death:
        return _retry(pool, chunk)


def _retry(pool: Pool, chunk: Chunk) -> ChunkResult:
    """Run a chunk again. Each part that kills its worker is halved, until one record is left."""
    done, parts, n_deaths = ChunkResult([], [], chunk.end), [chunk.texts], 0
    while parts:
        texts = parts.pop()
        try:
            part = pool.submit(chunk._replace(texts=texts)).result()
        except pool.death:
            n_deaths += 1
            if n_deaths > MAX_DEATHS_IN_A_ROW:
                raise RelexError("Every worker is killed, perhaps for lack of memory.") from None
            if len(texts) > 1:
                parts += [texts[len(texts) // 2 :], texts[: len(texts) // 2]]
            else:
                done.failures.append(
                    f"{texts[0][1].place}: the text kills its worker, perhaps for lack of memory."
                )
        else:
            n_deaths = 0
            done.results.extend(part.results)
            done.failures.extend(part.failures)
    return done
