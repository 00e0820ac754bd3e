"""Starting a Ray that contacts nothing outside this machine.

Ray has no setting for that, so this module overrides two of its private names while it starts. If
a later Ray lacks either, nothing is started.
"""

import logging
import os
from unittest.mock import patch

from ..errors import RelexError

# Despite its name, the second variable keeps Ray's processes on the loopback interface everywhere.
ENVIRONMENT = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def start_local_ray() -> None:
    """Start a Ray of one node on the loopback interface, and connect to it."""
    import ray
    from ray._private import node, ray_constants

    if not (
        hasattr(node.Node, "start_api_server") and hasattr(ray_constants, "ENABLE_RAY_CLUSTER")
    ):
        raise RelexError(
            f"Ray {ray.__version__} can't be kept from contacting other hosts. Install Ray 2.61, "
            "or use --n-process."
        )
    with (
        patch.dict(os.environ, ENVIRONMENT),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard and usage reporting off, the API server's process asks the cloud
        # providers' metadata addresses where it is running. Tasks don't need that process.
        patch.object(node.Node, "start_api_server", lambda *args, **kwargs: None),
    ):
        ray.init(
            "local",
            include_dashboard=False,
            # On finding a TPU, Ray would ask Google's metadata server for its type.
            resources={"TPU": 0},
            logging_level=logging.ERROR,
            log_to_driver=False,
            _node_ip_address="127.0.0.1",
        )
