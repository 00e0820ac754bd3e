"""Cut the documents of a DyGIE file, such as SciERC's, into one record for each sentence.

Usage: python -m benchmarks.dygie_sentences DYGIE.json CORPUS.jsonl
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import srsly

from spacy_relex.corpus.convert import convert


def sentences(path: Path) -> Iterator[dict]:
    """Each sentence as a DyGIE document of its own, with its token numbers starting from 0."""
    for document in srsly.read_jsonl(path):
        first = 0
        for words, *layers in zip(
            document["sentences"], document["ner"], document["relations"], strict=True
        ):
            spans, relations = (
                [[*(number - first for number in numbers), label] for *numbers, label in layer]
                for layer in layers
            )
            yield {"sentences": [words], "ner": [spans], "relations": [relations]}
            first += len(words)


def main() -> None:
    """Write the corpus."""
    source, output = map(Path, sys.argv[1:])
    with TemporaryDirectory() as folder:
        srsly.write_jsonl(Path(folder, "sentences.jsonl"), sentences(source))
        convert(Path(folder, "sentences.jsonl"), output, spacy.blank("en"))


if __name__ == "__main__":
    main()
