"""Keeping torch from hanging in a forked process, such as those of `nlp.pipe(n_process=2)`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from ..nn.threads import one_thread

_IMPORTING_PROCESS = os.getpid()


@contextmanager
def fork_safe() -> Iterator[None]:
    """In a forked process, run torch on one thread until the block or the decorated call ends.

    A fork copies torch's thread pool without its threads, so work that is handed to the pool never
    finishes.
    """
    if os.getpid() == _IMPORTING_PROCESS or torch.get_num_threads() == 1:
        yield
        return
    with one_thread():
        yield
