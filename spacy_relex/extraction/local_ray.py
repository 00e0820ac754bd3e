"""Starting a Ray that contacts nothing outside this machine."""

import logging
import os
from unittest.mock import patch

from ..util.private import isolated_ray

# Despite its name, the second variable keeps Ray's processes on the loopback interface everywhere.
ENVIRONMENT = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def start_local_ray() -> None:
    """Start a Ray of one node on the loopback interface, and connect to it."""
    import ray

    # Ray's processes inherit these variables. The caller's own are restored once they have started.
    with isolated_ray(), patch.dict(os.environ, ENVIRONMENT):
        ray.init(
            "local",
            include_dashboard=False,
            # On finding a TPU, Ray would ask Google's metadata server for its type.
            resources={"TPU": 0},
            logging_level=logging.ERROR,
            log_to_driver=False,
            _node_ip_address="127.0.0.1",
        )
