"""Score descriptions on a corpus's gold spans, and a student that is trained on their labels.

Usage: python -m benchmarks.zero_shot CORPUS_FOLDER RELATIONS.yml OUTPUT_FOLDER

The output folder gets the taught corpus and the real test set, for `benchmarks.accuracy`.
"""

import shutil
import sys
from pathlib import Path

import spacy

from spacy_relex.corpus.reader import read_examples
from spacy_relex.evaluation import evaluate
from spacy_relex.pipeline.descriptions import read_descriptions
from spacy_relex.weak.teaching import teach

from .models import train_briefly
from .scale import SMALL
from .timing import seconds_on_copies


def main(corpus: Path, descriptions: Path, output: Path) -> None:
    """Print the teacher's F1, write its corpus, and time two students beside it."""
    relations = {
        label: each.model_dump() for label, each in read_descriptions(descriptions).items()
    }
    nlp = spacy.blank("en")
    nlp.add_pipe("zero_shot_relation_extractor", config={"relations": relations, "bfloat16": True})
    print(f"Teacher: {100 * evaluate(nlp, corpus / 'test.jsonl')['rel_micro_f']:.1f}", flush=True)
    texts, taught, dev = corpus / "train.jsonl", output / "train.jsonl", output / "dev.jsonl"
    print(teach("blank:en", texts, descriptions, taught, dev=dev, bfloat16=True, overwrite=True))
    shutil.copy(corpus / "test.jsonl", output)
    rounded = SMALL | {"{}.model.tok2vec.transformer.bfloat16": True}
    for preset, overrides in (("fast", None), ("transformer", rounded)):
        student = train_briefly(preset, taught, 10, overrides).nlp
        ratio = seconds(nlp, corpus) / seconds(student, corpus)
        print(f"A {preset} student is {ratio:.0f}x as fast")


def seconds(nlp: spacy.Language, corpus: Path) -> float:
    """The time that a pipeline takes for the first 30 test sentences."""
    docs = [example.predicted for example in read_examples(corpus / "test.jsonl", nlp)][:30]
    return seconds_on_copies(nlp.pipe, docs, 3)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
