"""Time descriptions with their default settings, beside the large model alone in float32.

Usage: python -m benchmarks.description_speed CORPUS.jsonl RELATIONS.yml [STEP]

The default settings are scored on the whole corpus. Both sides are timed on every STEP-th text.
"""

import sys
from functools import partial
from pathlib import Path

import spacy
from transformers import AutoModelForSequenceClassification

from spacy_relex.corpus.reader import read_examples
from spacy_relex.evaluation import evaluate
from spacy_relex.pipeline.loading import add_described_extractor

from .timing import median_ratio, rounds, seconds_on_copies


def main(corpus: str, descriptions: str, step: str = "1") -> None:
    """Print the default settings' scores, and how much faster they are."""
    default, plain = spacy.blank("en"), spacy.blank("en")
    add_described_extractor(default, descriptions, {})
    scores = evaluate(default, Path(corpus))
    print(
        *(f"{name.upper()} {100 * scores[f'rel_micro_{name}']:.1f}" for name in "prf"), flush=True
    )
    pipe = add_described_extractor(plain, descriptions, {"screen": False, "int8": False})
    # This one lacks our shortcut through DeBERTa's attention.
    pipe.entailment.model = AutoModelForSequenceClassification.from_pretrained(pipe.model_name)
    timers = []
    for nlp in (plain, default):
        docs = [each.predicted for each in read_examples(Path(corpus), nlp)][:: int(step)]
        timers.append(partial(seconds_on_copies, nlp.pipe, docs, 1))
    print(f"{median_ratio(*rounds(*timers)):.1f}x as fast, on {len(docs)} texts")


if __name__ == "__main__":
    main(*sys.argv[1:])
