"""Every private name of another library that this package needs.

A private name can go in any release. `tests/util/test_private.py` then fails, and only this module
has to change. ruff keeps private names out of all others.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import torch

from .errors import RelexError


def has_avx512_bf16() -> bool:
    """Whether the processor multiplies bfloat16 matrices in hardware."""
    return torch.cpu._is_avx512_bf16_supported()


def copy_context(source: Any, target: Any) -> None:
    """Pass on the context that `nlp.pipe(as_tuples=True)` keeps on a spaCy Doc."""
    target._context = source._context


def hugging_face_objects(shim: Any) -> Any:
    """The tokenizer and the model that a shim of spacy-transformers holds."""
    return shim._hfmodel


@contextmanager
def isolated_ray() -> Iterator[None]:
    """Make a Ray that is started in this block stay on this machine. Ray has no setting for it."""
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
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard and usage reporting off, the API server's process asks the cloud
        # providers' metadata addresses where it is running. Tasks don't need that process.
        patch.object(node.Node, "start_api_server", lambda *args, **kwargs: None),
    ):
        yield
