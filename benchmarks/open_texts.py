"""Write the sentences of two public corpora as plain texts, for a teacher to label.

Usage: python -m benchmarks.open_texts KNOWLEDGENET_FACTS.jsonl.gz REDOCRED.json.gz OUTPUT.jsonl
"""

import gzip
import json
import sys
from pathlib import Path

import srsly


def main(knowledgenet: str, redocred: str, output: str) -> None:
    """None of their annotation is kept."""
    texts = [each["text"] for each in srsly.read_gzip_jsonl(knowledgenet)]
    documents = json.loads(gzip.decompress(Path(redocred).read_bytes()))
    texts += [" ".join(words) for document in documents for words in document["sents"]]
    srsly.write_jsonl(output, ({"text": text} for text in texts))


if __name__ == "__main__":
    main(*sys.argv[1:])
