"""These fail when a library drops a private name that `util/private.py` uses."""

import inspect
from pathlib import Path
from types import SimpleNamespace

import pytest
import ray
from ray._private import node, ray_constants
from spacy_transformers.layers.hf_shim import HFShim

from spacy_relex.util import private


@pytest.mark.skipif(not Path("/proc/cpuinfo").exists(), reason="only Linux lists the flags")
def test_torch_tells_whether_the_processor_has_bfloat16():
    assert private.has_avx512_bf16() == ("avx512_bf16" in Path("/proc/cpuinfo").read_text())


def test_spacy_keeps_a_tuples_context_on_the_doc(blank):
    [(doc, _)] = blank.pipe([("text", "context")], as_tuples=True)
    doc._context, copy = "context", blank.make_doc("text")
    private.copy_context(doc, copy)
    assert copy._context == "context"


def test_a_transformer_shim_holds_its_hugging_face_objects():
    objects = SimpleNamespace(transformer=None)
    assert private.hugging_face_objects(HFShim(objects)) is objects


def test_ray_has_the_names_that_keep_it_on_this_machine():
    """This starts no Ray."""
    original = node.Node.start_api_server
    assert "self.start_api_server(" in inspect.getsource(node.Node.start_head_processes)
    assert "_node_ip_address" in inspect.getsource(inspect.unwrap(ray.init))
    with private.isolated_ray():
        assert node.Node.start_api_server is not original
        assert ray_constants.ENABLE_RAY_CLUSTER is False
    assert node.Node.start_api_server is original
