"""Convert one or more files of a corpus to one file. Each may lie there with .gz after its name.

Usage: python scripts/convert_asset.py INPUT... OUTPUT.jsonl
"""

import sys
from pathlib import Path

import spacy

from spacy_relex.corpus.convert import prepare_corpus, summarise
from spacy_relex.corpus.files import write_records
from spacy_relex.corpus.report import Report


def main(*names: str) -> None:
    """Write the records of all inputs, in their order."""
    nlp, report = spacy.blank("en"), Report()
    *inputs, output = map(Path, names)
    paths = [path if path.exists() else Path(f"{path}.gz") for path in inputs]
    records = [record for path in paths for record in prepare_corpus(path, nlp, report)]
    write_records(records, output, nlp)
    print(f"{output}: {summarise(records)}", *report.lines(), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
