"""Time a pipeline that runs on raw text beside `en_core_web_sm`.

Usage: python -m benchmarks.raw_text PIPELINE CORPUS.jsonl
"""

import sys
from pathlib import Path

import spacy

from spacy_relex.corpus.files import read_records

from .timing import seconds


def main(pipeline: str, corpus: str) -> None:
    """Print the words per second of both pipelines."""
    texts = [record.text for record in read_records(Path(corpus))]
    n_words = sum(len(text.split()) for text in texts)
    for name in (pipeline, "en_core_web_sm"):
        nlp = spacy.load(name)
        print(f"{name}: {n_words / seconds(lambda: list(nlp.pipe(texts)), 3):,.0f} words/s")  # noqa: B023


if __name__ == "__main__":
    main(*sys.argv[1:])
