import json

import pytest
import torch
from thinc.util import has_cupy_gpu, has_torch_cuda_gpu

from spacy_relex.nn.precision import float64_device, is_bfloat16_fast
from tests.helpers import ROOT, SAMPLE, run, spacy_train

HAS_GPU = has_cupy_gpu and has_torch_cuda_gpu


@pytest.mark.skipif(not HAS_GPU, reason="there is no GPU")
def test_a_model_trains_on_the_gpu_and_scores_alike_on_the_cpu(tmp_path):
    corpora = SAMPLE / "train.jsonl", SAMPLE / "dev.jsonl"
    options = "--gpu-id", "0", "--training.max_steps", "200"
    result = spacy_train(ROOT / "configs" / "fast.cfg", *corpora, tmp_path, *options)
    assert result.returncode == 0, result.stderr
    run("evaluate", tmp_path / "model-best", corpora[1], "--output", tmp_path / "cpu.json")
    on_cpu = json.loads((tmp_path / "cpu.json").read_text())
    on_gpu = json.loads((tmp_path / "model-best" / "meta.json").read_text())["performance"]
    assert 0.4 < on_gpu["rel_micro_f"] == pytest.approx(on_cpu["rel_micro_f"], abs=0.01)


@pytest.mark.skipif(HAS_GPU, reason="there is a GPU")
def test_a_missing_gpu_is_named(saved):
    assert "--gpu-id 0: " in run("evaluate", saved, SAMPLE / "dev.jsonl", "--gpu-id", 0, code=1)


def test_each_device_gets_a_precision_that_it_has(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: True)
    cuda, apple = torch.device("cuda:1"), torch.device("mps")
    assert (is_bfloat16_fast(cuda), is_bfloat16_fast(apple)) == (True, False)
    assert (float64_device(cuda), float64_device(apple)) == (cuda, torch.device("cpu"))
