"""OpenNRE's PCNN with attention beside `pcnn_bags`, on one corpus and with the same vectors.

Usage: python -m benchmarks.bags CORPUS_FOLDER [EPOCHS]

This times a training epoch on each side. With EPOCHS, it trains OpenNRE that long instead, and
scores the epoch that is best on dev. `benchmarks.accuracy` gives our own score.
"""

import json
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from spacy.language import Language

from spacy_relex.corpus.files import read_docs
from spacy_relex.scoring.bags import curve_scores

from .models import train_briefly
from .peer import opennre, vocabulary
from .timing import median_ratio, rounds, seconds

PARTS = ("train", "dev", "test")


def their_framework(nlp: Language, corpus: Path, folder: Path) -> Any:
    """OpenNRE's own trainer. Its vocabulary is the corpus's, which spares it most of the table."""
    docs = {part: list(read_docs(corpus / f"{part}.jsonl", nlp)) for part in PARTS}
    for part, group in docs.items():
        with (folder / part).open("w") as file:
            for doc in group:
                rows = [(rel.args, rel.label) for rel in doc._.relations]
                for args, label in rows + [(args, "NA") for args in doc._.unrelated]:
                    h, t = ({"id": arg.kb_id_, "pos": [arg.start, arg.end]} for arg in args)
                    row = {
                        "token": [token.text for token in doc],
                        "h": h,
                        "t": t,
                        "relation": label,
                    }
                    print(json.dumps(row), file=file)
    words = vocabulary(doc for group in docs.values() for doc in group)
    vectors = np.array([nlp.vocab.get_vector(word) for word in words])
    vectors *= 0.4 / np.maximum(vectors.std(axis=1, keepdims=True), 1e-8)
    encoder = opennre.encoder.PCNNEncoder(
        words, word_size=vectors.shape[1], word2vec=vectors, dropout=0.5
    )
    labels = ["NA", *nlp.get_pipe("relation_extractor").labels]  # type: ignore[attr-defined]
    model = opennre.model.BagAttention(
        encoder, len(labels), {label: i for i, label in enumerate(labels)}
    )
    paths = (str(folder / name) for name in [*PARTS, "checkpoint"])
    return opennre.framework.BagRE(model, *paths, max_epoch=1, lr=0.5)


def their_area(framework: Any, loader: Any) -> float:
    """OpenNRE's ranking under our measure: its own needs a NumPy from before 2023."""

    def area(results: list[dict]) -> float:
        facts = loader.dataset.facts
        results.sort(key=lambda result: -result["score"])
        hits = [(*result["entpair"], result["relation"]) in facts for result in results]
        return curve_scores(hits, len(facts))["bag_auc"]

    loader.dataset.eval = area
    return type(framework).eval_model(framework, loader)


def main(corpus: str, epochs: str = "0") -> None:
    """Print the ratio of the epochs' times, or OpenNRE's score if it trains."""
    train_ours = partial(train_briefly, "pcnn_bags", Path(corpus, "train.jsonl"))
    nlp = train_ours(steps=1).nlp
    torch.manual_seed(0)
    with TemporaryDirectory() as folder:
        framework = their_framework(nlp, Path(corpus), Path(folder))
    framework.eval_model = lambda loader: {"auc": 0, "max_micro_f1": 0}
    if not int(epochs):
        theirs, ours = rounds(
            partial(seconds, framework.train_model, 1), lambda: train_ours(steps=None).epoch_seconds
        )
        print(f"An epoch of ours is {median_ratio(theirs, ours):.1f}x as fast as OpenNRE's.")
        return
    best = 0.0, 0.0, 0
    for epoch in range(1, int(epochs) + 1):
        framework.train_model()
        if (dev := their_area(framework, framework.val_loader)) > best[0]:
            best = dev, their_area(framework, framework.test_loader), epoch
    print("OpenNRE's area: {:.3f} on dev, {:.3f} on test, after epoch {}".format(*best))


if __name__ == "__main__":
    main(*sys.argv[1:])
