"""Copy a corpus of bags, and mix wrong sentences into its training part.

Usage: python -m benchmarks.noise CORPUS_FOLDER OUTPUT_FOLDER

For each sentence of a fact, one about another pair with another label, or none, is given that
fact's ids and label. Half of each bag that has a relation is then wrong.
"""

import random
import shutil
import sys
from pathlib import Path

from spacy_relex.corpus.files import read_records
from spacy_relex.corpus.record import Record


def labels(record: Record) -> set[str]:
    """The labels of a record's relations."""
    return {relation.label for relation in record.relations}


def main(corpus: Path, output: Path) -> None:
    """Write the noisy copy."""
    records, draw = list(read_records(corpus / "train.jsonl")), random.Random(0).choice
    shutil.copytree(corpus, output, dirs_exist_ok=True)
    with (output / "train.jsonl").open("a", encoding="utf-8") as file:
        for record in filter(labels, records):
            while labels(wrong := draw(records)) & labels(record):
                pass
            pairs = zip(wrong.spans, record.spans, strict=True)
            spans = [span.model_copy(update={"kb_id": own.kb_id}) for span, own in pairs]
            changes = {"spans": spans, "relations": record.relations, "unrelated": []}
            file.write(wrong.model_copy(update=changes).to_line())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
