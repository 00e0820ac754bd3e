"""Training and prediction on a GPU. Each command gets a process, since thinc's device is global."""

import subprocess
import sys

import numpy as np
import pytest
import spacy
import torch
from thinc.util import has_cupy_gpu, has_torch_cuda_gpu
from transformers import BertTokenizerFast, DebertaV2Config, DebertaV2ForSequenceClassification

from spacy_relex.corpus.files import read_records
from spacy_relex.nn.precision import float64_device, is_bfloat16_fast
from spacy_relex.presets import PRESETS, make_config
from spacy_relex.training.plan import SMALL_ENCODER, pretrained_models
from tests.helpers import SAMPLE, needs_sm, read, run, write

HAS_GPU = has_cupy_gpu and has_torch_cuda_gpu
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="there is no GPU")
RECORDS = list(read_records(SAMPLE / "train.jsonl"))[:150]
ON_GPU = "--gpu-id", 0


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """A folder with a tiny untrained stand-in under the name of each pretrained model."""
    folder = tmp_path_factory.mktemp("models")
    base = spacy.load("en_core_web_sm")
    words = sorted({token.lower_ for each in RECORDS for token in base.make_doc(each.text)})
    for word, vector in zip(words, np.random.default_rng(0).random((len(words), 20)), strict=True):
        base.vocab.set_vector(word, vector)
    base.to_disk(folder / "base")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    (folder / "vocab.txt").write_text("\n".join(pieces), "utf-8")
    tokenizer = BertTokenizerFast(str(folder / "vocab.txt"), model_max_length=512)
    config = DebertaV2Config(
        vocab_size=len(pieces),
        hidden_size=64,
        pooler_hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        relative_attention=True,
        pos_att_type=["c2p", "p2c"],
        id2label={0: "entailment", 1: "other"},
    )
    configs = [make_config(name, train_ner=True) for name in ("entailment", "transformer")]
    for name in {SMALL_ENCODER, *(name for each in configs for name in pretrained_models(each))}:
        DebertaV2ForSequenceClassification(config).save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return folder


def command(folder, *args):
    result = subprocess.run(
        [sys.executable, "-m", *map(str, args)], cwd=folder, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


def assert_alike_on_both_devices(pipeline, corpus):
    """With a threshold of 0, each candidate's scores are in the output."""
    nlp = spacy.load(pipeline, config={"components.relation_extractor.threshold": 0.0})
    nlp.to_disk(folder := pipeline.with_name("open"))
    scores = []
    for name, options in [("cpu.jsonl", ()), ("gpu.jsonl", ON_GPU)]:
        command(folder, "spacy_relex", "extract", folder, corpus, name, "--given-spans", *options)
        found = [rel["score"] for each in read(folder / name) for rel in each["relations"]]
        scores.append(np.quantile(found, np.linspace(0, 1, 21)))
    assert np.ptp(scores[0]) > 0 and scores[1] == pytest.approx(scores[0], abs=0.02)


@needs_gpu
@needs_sm
@pytest.mark.parametrize(
    "options",
    [
        *(
            f"--preset {name} --base base"
            for name in PRESETS
            if name not in ("pcnn_bags", "compact", "document")
        ),
        "--from general --base base",
        "--preset fast",
        "--preset transformer",
        "--preset entailment",
        "--preset fast --folds 2",
        "--texts {corpus.parent}/texts.jsonl --given-spans",
    ],
)
def test_what_trains_on_the_gpu_scores_alike_on_the_cpu(options, models, tmp_path):
    corpus = write(tmp_path / "a.jsonl", RECORDS[:100])
    write(tmp_path / "texts.jsonl", RECORDS[100:])
    options = [each.format(corpus=corpus) for each in options.split()]
    options += ["--max-steps", 40, *ON_GPU]
    command(models, "spacy_relex", "train", corpus, tmp_path / "model", *options)
    assert_alike_on_both_devices(tmp_path / "model", corpus)


@needs_gpu
@needs_sm
def test_spacy_train_learns_bags_on_the_gpu(models, tmp_path):
    linked = [each.model_copy(deep=True) for each in RECORDS]
    for each in linked:
        for span in each.spans:
            span.kb_id = each.text[span.start : span.end]
    corpus = write(tmp_path / "a.jsonl", linked)
    make_config("pcnn_bags").to_disk(tmp_path / "a.cfg", interpolate=False)
    options = ["--paths.train", corpus, "--paths.dev", corpus, "--paths.base", "base", *ON_GPU]
    options += ["--training.max_steps", 20, "--output", tmp_path]
    command(models, "spacy", "train", tmp_path / "a.cfg", *options)
    assert_alike_on_both_devices(tmp_path / "model-last", corpus)


@pytest.mark.skipif(HAS_GPU, reason="there is a GPU")
def test_a_missing_gpu_is_named(saved):
    assert "--gpu-id 0: " in run("evaluate", saved, SAMPLE / "dev.jsonl", "--gpu-id", 0, code=1)


def test_each_device_gets_a_precision_that_it_has(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: True)
    cuda, apple = torch.device("cuda:1"), torch.device("mps")
    assert (is_bfloat16_fast(cuda), is_bfloat16_fast(apple)) == (True, False)
    assert (float64_device(cuda), float64_device(apple)) == (cuda, torch.device("cpu"))
