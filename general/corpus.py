"""Write the ready-made model's corpora.

Usage: python -m general.corpus DATA_FOLDER OUTPUT_FOLDER [--only public|main|last]

There is one for each of three trainings. `public.jsonl` has the public corpora's own annotation,
which is broad and noisy. `main.jsonl` has the model-labelled sentences. `last.jsonl` mixes a sample
of those with short statements, which they lack. `dev.jsonl` has only the recogniser's spans.
"""

import random
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from spacy.language import Language

from spacy_relex.corpus.files import read_records
from spacy_relex.corpus.record import Record

from . import public
from .model_labelled import (
    Sentence,
    read_labelled,
    read_written,
    with_other_names,
    with_recognised_spans,
)
from .texts import DEV_EVERY, read_texts

#: A written sentence is in the corpus in four forms, and any other this many times.
REPEATS = 2
#: So many of the main corpus's lines are in the last one.
N_REPLAYED = 9000


def write_public(data: Path, output: Path, recogniser: Language) -> None:
    """Write `public.jsonl`, and `knowledgenet.jsonl`, which `write_main` reads too."""
    records = {
        read: [record for number, record in read(data, recogniser) if number % DEV_EVERY]
        for read in (public.core, public.fewrel, public.knowledgenet, public.redocred)
    }
    _write(output / "public.jsonl", (each for group in records.values() for each in group))
    _write(output / "knowledgenet.jsonl", records[public.knowledgenet])


def write_main(data: Path, output: Path, recogniser: Language) -> None:
    """Write `main.jsonl` and `dev.jsonl`."""

    def recognised(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        pairs = recogniser.pipe(((each.text, each) for each in sentences), as_tuples=True)
        return (with_recognised_spans(sentence, doc) for doc, sentence in pairs)

    sources = read_texts(data).items()
    labelled, labelled_dev = _split(row for each in sources for row in read_labelled(*each))
    written, written_dev = _split(read_written("written"))
    dev = [*labelled_dev, *recognised(written_dev)]
    _write(output / "dev.jsonl", (each.to_record() for each in dev))

    # The public corpora have some sentences twice.
    held_out = {each.text for each in dev}
    labelled = [each for each in labelled if each.text not in held_out]
    rng = random.Random(0)
    sentences = [
        *labelled * REPEATS,
        *written,
        *recognised(written),
        *with_other_names(written, rng),
        *recognised(with_other_names(written, rng)),
    ]
    _write(output / "main.jsonl", (each.to_record() for each in sentences))
    with (output / "main.jsonl").open("ab") as file:
        file.write((output / "knowledgenet.jsonl").read_bytes() * REPEATS)


def write_last(output: Path) -> None:
    """Write `last.jsonl`."""
    short, rng = [each for _, each in read_written("short")], random.Random(0)
    sentences = [*short, *with_other_names(short, rng), *with_other_names(short, rng)]
    main = list(read_records(output / "main.jsonl"))
    _write(
        output / "last.jsonl",
        [*(each.to_record() for each in sentences), *rng.sample(main, N_REPLAYED)],
    )


def _split(numbered: Iterable[tuple[int, Sentence]]) -> tuple[list[Sentence], list[Sentence]]:
    """The training set and the dev set."""
    train, dev = list[Sentence](), list[Sentence]()
    for number, sentence in numbered:
        (train if number % DEV_EVERY else dev).append(sentence)
    return train, dev


def _write(path: Path, records: Iterable[Record]) -> None:
    lines = [
        each.to_line()
        for each in records
        if len(each.spans) > 1
        and (each.complete or each.annotated_for or each.relations or each.unrelated)
    ]
    path.write_text("".join(lines), "utf-8")
    print(f"{path}: {len(lines):,} sentences")


def main() -> None:
    """Read the arguments, and write the corpora."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--only", choices=["public", "main", "last"])
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    recogniser = spacy.load("en_core_web_sm", enable=["ner"])
    if args.only in (None, "public"):
        write_public(args.data, args.output, recogniser)
    if args.only in (None, "main"):
        write_main(args.data, args.output, recogniser)
    if args.only in (None, "last"):
        write_last(args.output)


if __name__ == "__main__":
    main()
