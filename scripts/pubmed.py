"""Cut one fold of the PubMed n-ary corpus into parts, and score a baseline that reads only names.

Usage: python scripts/pubmed.py FOLDS_FOLDER FOLD OUTPUT_FOLDER

The other four folds give train.jsonl and dev.jsonl. The fold itself is test.jsonl, of which
single.jsonl has the instances in one sentence, and unseen.jsonl those whose passage isn't in the
other folds.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import spacy

from spacy_relex.corpus.files import write_records
from spacy_relex.corpus.formats import read_corpus
from spacy_relex.corpus.record import Record
from spacy_relex.corpus.split import split_records


def label(record: Record) -> str | None:
    """The label of a record's one tuple, or None if it is unrelated."""
    return record.relations[0].label if record.relations else None


def name_keys(record: Record) -> list[tuple[str, ...]]:
    """All the names, then the drug and the mutation, then each of those, then nothing."""
    names = tuple(record.text[span.start : span.end] for span in record.spans)
    return [names, (names[0], names[-1]), names[-1:], names[:1], ()]


def main(folder: str, fold: str, output: str) -> None:
    """Write the parts, and print the baseline's accuracy."""
    files = {path.parent.name: path for path in sorted(Path(folder).glob("*/test.json*"))}
    if fold not in files:
        sys.exit(f"{folder} has no fold {fold}.")
    test = list(read_corpus(files.pop(fold)))
    others = [record for path in files.values() for record in read_corpus(path)]
    seen = {record.text for record in others}
    tests = {
        "test": test,
        "single": [record for record in test if "next" not in (record.deps or ())],
        "unseen": [record for record in test if record.text not in seen],
    }
    train, dev = split_records(others, 0.05)
    for name, records in {"train": train, "dev": dev, **tests}.items():
        write_records(records, Path(output, f"{name}.jsonl"), spacy.blank("en"))

    counts: dict[tuple[str, ...], Counter] = defaultdict(Counter)
    for record in others:
        for key in set(name_keys(record)):
            counts[key][label(record)] += 1
    for name, records in tests.items():
        known = (next(key for key in name_keys(record) if key in counts) for record in records)
        answers = [
            (counts[key].most_common(1)[0][0], label(each))
            for key, each in zip(known, records, strict=True)
        ]
        five, two = mean(a == b for a, b in answers), mean(bool(a) == bool(b) for a, b in answers)
        print(f"{name}, {len(records)} instances. Names alone:", end=" ")
        print(f"{five:.1%} of five classes, {two:.1%} of two")


if __name__ == "__main__":
    main(*sys.argv[1:])
