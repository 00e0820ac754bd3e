"""Annotating shards on Ray Data, in order."""

import logging
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch

from ..errors import RelexError
from .annotate import Annotator, Done, Position, read_chunks

LOCAL = "local"


def run_on_ray(
    load: Callable[[], Annotator], shards: Sequence[Path], start: Position, address: str
) -> Iterator[Done]:
    """Each worker calls `load` once. A row is a pickled chunk, or the error that ended a shard."""
    ray = _connect(address)
    try:
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)

        def read(row: dict[str, int]) -> Iterator[dict[str, bytes]]:
            try:
                for chunk in read_chunks(shards[row["id"]], row["id"], start):
                    yield {"item": pickle.dumps(chunk)}
            except RelexError as error:
                yield {"item": pickle.dumps(error.message)}

        n_workers = max(int(ray.cluster_resources().get("CPU", 1)), 1)
        rows = (
            ray.data.from_items([{"id": number} for number in range(len(shards))])
            .flat_map(read, num_cpus=0.1)
            .repartition(target_num_rows_per_block=1)
            .map(
                _Worker,
                fn_constructor_args=(load,),
                compute=ray.data.ActorPoolStrategy(min_size=1, max_size=n_workers),
            )
        )
        for row in rows.iter_rows():
            if isinstance(done := pickle.loads(row["item"]), str):
                raise RelexError(done)
            yield done
    finally:
        ray.shutdown()


class _Worker:
    def __init__(self, load: Callable[[], Annotator]) -> None:
        torch.set_num_threads(1)
        self.annotator = load()

    def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
        chunk = pickle.loads(row["item"])
        return row if isinstance(chunk, str) else {"item": pickle.dumps(self.annotator(chunk))}


def _connect(address: str) -> Any:
    if find_spec("ray") is None:
        raise RelexError("--ray needs Ray: pip install 'spacy-relex[ray]'")
    settings: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address == LOCAL:
        # Despite its name, the second keeps Ray on the loopback interface on every system.
        os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
        settings.update(include_dashboard=False, _node_ip_address="127.0.0.1")
    import ray.data

    try:
        ray.init(address, **settings)
    except (ConnectionError, ValueError) as error:
        raise RelexError(f"Can't reach Ray at {address}: {error}") from None
    return ray
