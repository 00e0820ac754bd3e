"""The document model beside the sentence-level transformer with bags.

Usage: python -m benchmarks.document_model bags PIPELINE.training OUTPUT STEPS
       python -m benchmarks.document_model speed TEST.jsonl PIPELINE...
       python -m benchmarks.document_model length TEST.jsonl PIPELINE

`bags` trains that transformer, on the encoder and the corpora of a run of `spacy-relex train`. Its
batches are whole documents, so that a passage is encoded once for all its bags.
"""

import multiprocessing
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import torch
from spacy.tokens import Doc
from thinc.api import Config

from spacy_relex.corpus.reader import read_examples
from spacy_relex.evaluation.thresholds import save_thresholds, tune_thresholds
from spacy_relex.pipeline.loading import load_pipeline
from spacy_relex.presets import make_config
from spacy_relex.presets.layers import extractor
from spacy_relex.training.loop import run_config
from spacy_relex.training.plan import SMALL_ENCODER_RATE

from .timing import measure, seconds_on_copies

#: The rules would learn nine sentences, whose passages overlap so much that training takes hours.
MAX_SENTENCES = 3
N_TIMED = 100


def bags(folder: str, output: str, steps: str) -> None:
    """Train the transformer. The dev set chooses its thresholds."""
    model = extractor(Config().from_disk(Path(folder, "config.cfg"), interpolate=False))
    config = make_config("transformer")
    paths = {part: str(Path(folder, f"{part}.jsonl")) for part in ("train", "dev")}
    config["paths"].update(paths, transformer=model["model"]["name"])
    extractor(config).update(bags="at_least_one", symmetric=model["symmetric"])
    extractor(config)["candidates"]["max_sentences"] = MAX_SENTENCES
    config["training"]["max_steps"] = int(steps)
    config["training"]["batcher"]["size"] = 300
    config["training"]["optimizer"]["learn_rate"]["initial_rate"] = SMALL_ENCODER_RATE
    run_config(config, Path(output), title="Training on bags", tolerance=None)
    save_thresholds(tune_thresholds(load_pipeline(output), Path(paths["dev"])), Path(output))


def speed(corpus: str, *pipelines: str) -> None:
    """Print each pipeline's documents per second, on given spans."""
    for name in pipelines:
        nlp = load_pipeline(name)
        docs = [each.predicted for each in read_examples(Path(corpus), nlp)][:N_TIMED]
        print(f"{name}: {len(docs) / seconds_on_copies(nlp.pipe, docs, 3):.1f} documents a second")


def length(corpus: str, pipeline: str) -> None:
    """Print the cost of texts that are made of 1, 10 and 100 of the corpus's."""
    for n_texts in (1, 10, 100):
        # A process keeps the memory that it has once had, so each size gets a new one.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            print(pool.submit(_cost, corpus, pipeline, n_texts).result())


def _cost(corpus: str, pipeline: str, n_texts: int) -> str:
    nlp = load_pipeline(pipeline)
    texts = [each.predicted for each in read_examples(Path(corpus), nlp)][:N_TIMED]
    docs = [_join(texts[start : start + n_texts]) for start in range(0, len(texts), n_texts)]
    nlp(texts[0][:30].as_doc())  # The first call sets up what any text needs.
    megabytes = measure(lambda: nlp(docs[0].copy()))[1]
    taken = seconds_on_copies(lambda copies: map(nlp, copies), docs, 3) / len(docs)
    return (
        f"{n_texts} texts, {median(map(len, docs)):.0f} tokens, {torch.get_num_threads()} threads: "
        f"{taken:.3f} s, {megabytes:.0f} MB"
    )


def _join(docs: Sequence[Doc]) -> Doc:
    joined = Doc.from_docs(list(docs))
    joined.spans.clear()  # Only the texts with overlapping spans have a group, so use `doc.ents`.
    return joined


if __name__ == "__main__":
    {"bags": bags, "speed": speed, "length": length}[sys.argv[1]](*sys.argv[2:])  # type: ignore[operator]
