"""Round a trained model to 8 bits, calibrate it on the dev set, and save it for the package.

Usage: python -m general.release PIPELINE DEV.jsonl OUTPUT_FOLDER
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
from spacy.training import Example
from torch import Tensor

from spacy_relex.corpus.reader import read_examples
from spacy_relex.nn.packing import round_weights

#: The threshold is the lowest at which this share of the dev set's found relations is right.
PRECISION = 0.89


def collect(pipe: Any, examples: list[Example]) -> tuple[Tensor, Tensor, Tensor, int]:
    """Each known answer's score, label number and truth, and the number of gold relations."""
    parts = [part for *_, part in pipe.score_dev(examples)]
    scores, allowed, is_right = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("scores", "allowed", "is_right")
    )
    labels = label_numbers(pipe).expand(len(scores), -1)[allowed]
    n_gold = sum(part.n_gold.total() for part in parts)
    return torch.tensor(scores[allowed]), labels, torch.tensor(is_right[allowed]), n_gold


def label_numbers(pipe: Any) -> Tensor:
    """The number of each class's label."""
    return torch.tensor([pipe.labels.index(label) for label, _ in pipe.schema.classes])


def calibrate(pipe: Any, examples: list[Example]) -> None:
    """Platt scaling: one slope, and a shift for each label that is drawn towards the common one."""
    scores, labels, is_right, _ = collect(pipe, examples)
    logits = scores.double().logit(1e-7)
    slope, common, shifts = (
        each.double().requires_grad_()
        for each in (torch.ones(()), torch.zeros(()), torch.zeros(len(pipe.labels)))
    )
    optimizer = torch.optim.LBFGS(
        [slope, common, shifts], line_search_fn="strong_wolfe", max_iter=200
    )

    def loss() -> Tensor:
        optimizer.zero_grad()
        value = 2 * shifts.square().sum() + torch.nn.functional.binary_cross_entropy_with_logits(
            slope * logits + common + shifts[labels], is_right.double(), reduction="sum"
        )
        value.backward()
        return value

    optimizer.step(loss)
    objective = pipe.model.shims[0].classifier.head.objective
    with torch.no_grad():
        objective.class_vectors *= slope
        objective.bias.copy_(slope * objective.bias + common + shifts[label_numbers(pipe)])


def main(pipeline: str, dev: str, output: str) -> None:
    """Save the model's files, and print its dev scores and how well they are calibrated."""
    nlp = spacy.load(pipeline)
    pipe: Any = nlp.get_pipe("relation_extractor")
    examples = list(read_examples(Path(dev), nlp))
    round_weights(pipe.model.shims[0].classifier)
    calibrate(pipe, examples)
    scores, labels, is_right, n_gold = collect(pipe, examples)
    threshold = next(
        cut / 100
        for cut in range(50, 100)
        if is_right[scores >= cut / 100].float().mean() >= PRECISION
    )
    pipe.learned_thresholds = dict.fromkeys(pipe.labels, threshold)
    pipe.to_disk(output)

    is_found = scores >= threshold
    n_right = int(is_right[is_found].sum())
    print(f"Threshold {threshold}: P {n_right / is_found.sum():.1%}, R {n_right / n_gold:.1%}")
    for number, label in enumerate(pipe.labels):
        true, found = is_right[labels == number], is_found[labels == number]
        precision, recall = true[found].float().mean(), found[true].float().mean()
        print(f"{label}: P {precision:.0%}, R {recall:.0%} of {true.sum()}")
    for low in (0.1, 0.3, 0.5, 0.7, 0.9):
        band = is_right[(low <= scores) & (scores < low + 0.2)]
        print(f"Scores from {low}: {band.float().mean():.0%} of {len(band)} are right")


if __name__ == "__main__":
    main(*sys.argv[1:])
