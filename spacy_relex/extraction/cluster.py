"""Annotating chunks on Ray, in order.

The calling process reads the input, and each chunk is one Ray task. So no reader competes with
the workers for a CPU, and a job goes on with however few CPUs a shared cluster has free.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.util import find_spec
from uuid import uuid4

import torch

from ..util.errors import RelexError
from .annotate import Annotator, Chunk, ChunkResult
from .local_ray import start_local_ray
from .workers import run_in_order

LOCAL = "local"


def run_on_ray(
    load: Callable[[], Annotator], chunks: Iterable[Chunk], address: str
) -> Iterator[ChunkResult]:
    """Each worker calls `load` once."""
    with _connection(address):
        from ray.exceptions import RayTaskError

        try:
            yield from run_in_order(_Tasks(_Job(load)), chunks)
        except RayTaskError as error:
            raise RelexError(f"A Ray worker can't load the pipeline: {error.cause}") from None


@dataclass(frozen=True)
class _Job:
    """A worker recognises a job by its id, since each task brings a new copy of `load`."""

    load: Callable[[], Annotator] = field(compare=False)
    id: str = field(default_factory=lambda: uuid4().hex)


class _Tasks:
    def __init__(self, job: _Job) -> None:
        import ray
        from ray import exceptions

        self.job = job
        self.n_workers = max(int(ray.cluster_resources().get("CPU", 1)), 1)
        self.death: tuple[type[Exception], ...] = (
            exceptions.WorkerCrashedError,
            exceptions.OutOfMemoryError,
            exceptions.NodeDiedError,
            exceptions.LocalRayletDiedError,
            exceptions.ObjectLostError,
        )
        # Ray would repeat a task that runs out of memory for ever. `run_in_order` retries instead.
        self._task = ray.remote(max_retries=0)(_annotate_chunk)

    def submit(self, chunk: Chunk) -> Future[ChunkResult]:
        return self._task.remote(self.job, chunk).future()


def _annotate_chunk(job: _Job, chunk: Chunk) -> ChunkResult:
    return _load_once(job)(chunk)


@lru_cache(maxsize=1)
def _load_once(job: _Job) -> Annotator:
    torch.set_num_threads(1)
    return job.load()


@contextmanager
def _connection(address: str) -> Iterator[None]:
    """A connection that the calling program has already made is used, and left open."""
    if find_spec("ray") is None:
        raise RelexError("--ray needs Ray: pip install 'ray[client]'")
    import ray

    if ray.is_initialized():
        yield
        return
    try:
        if address == LOCAL:
            start_local_ray()
        else:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, ImportError, RuntimeError) as error:
        raise RelexError(f"Can't reach Ray at {address}: {error}") from None
    try:
        yield
    finally:
        ray.shutdown()
