"""Run `train` on random samples of a corpus, and print its scores on the test set.

Usage: python -m benchmarks.few_annotations CORPUS_FOLDER SIZE... [--seeds 0 1 2]
           [--describe RELATIONS.yml] [--teach] [--given-spans] [--raw] [--keep DIR]
           [--teachers DIR]

The folder holds train.jsonl and test.jsonl. A sample of SIZE texts is all that `train` gets, dev
set included. Only the first template of each description is used. With --teach, the other training
texts go to --texts, without their annotation. With --raw, the test set is scored from raw text too.
"""

import random
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import srsly
from spacy.language import Language

from spacy_relex.corpus.files import read_records
from spacy_relex.corpus.record import Record
from spacy_relex.evaluation import evaluate
from spacy_relex.pipeline.components import recognisers
from spacy_relex.pipeline.loading import load_pipeline
from spacy_relex.training import train

from .timing import seconds


def run(args: Namespace, size: int, seed: int, folder: Path) -> str:
    """Train on one sample, and describe the result."""
    records = list(read_records(args.corpus / "train.jsonl"))
    random.Random(seed).shuffle(records)
    (folder / "sample.jsonl").write_text(
        "".join(each.to_line() for each in records[:size]), "utf-8"
    )
    fields = {"text", "tokens", "spans"} if args.given_spans else {"text", "tokens"}
    srsly.write_jsonl(
        folder / "texts.jsonl", (each.model_dump(include=fields) for each in records[size:])
    )
    if args.describe:
        described = srsly.read_yaml(args.describe).items()
        first = {label: {"templates": each["templates"][:1]} for label, each in described}
        srsly.write_yaml(folder / "relations.yml", first)
    teacher = str(args.teachers / folder.name / "model") if args.teachers else None
    start = time.perf_counter()
    result = train(
        folder / "sample.jsonl",
        folder / "model",
        describe=folder / "relations.yml" if args.describe else None,
        texts=folder / "texts.jsonl" if args.teach or args.teachers else None,
        teacher=teacher,
        given_spans=args.given_spans,
        seed=seed,
    )
    minutes = (time.perf_counter() - start) / 60
    nlp = load_pipeline(result.output)
    with nlp.select_pipes(disable=[] if args.raw else recognisers(nlp)):
        scores = evaluate(nlp, args.corpus / "test.jsonl")
    cells = [f"gold spans {100 * scores['rel_micro_f']:.1f}"]
    if raw := scores.get("end_to_end"):
        cells.append(f"strict {100 * raw['rel_strict_f']:.1f}, entities {100 * raw['ents_f']:.1f}")
    if teacher:
        cells.append(f"{compare_speed(nlp, load_pipeline(teacher), records[-40:]):.0f}x the speed")
    return f"{result}\nTest, {size} texts, seed {seed}: {', '.join(cells)}, {minutes:.1f} min"


def compare_speed(student: Language, teacher: Language, records: list[Record]) -> float:
    """How many times as fast as its teacher a student is, from raw text."""

    def timed(nlp: Language) -> float:
        return seconds(lambda: list(nlp.pipe(record.text for record in records)), 3)

    return timed(teacher) / timed(student)


def main() -> None:
    """Print a result for each size and seed."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("sizes", type=int, nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--describe", type=Path)
    parser.add_argument("--teach", action="store_true")
    parser.add_argument("--given-spans", action="store_true")
    parser.add_argument("--raw", action="store_true")
    parser.add_argument("--keep", type=Path, help="A folder in which to keep each pipeline.")
    parser.add_argument("--teachers", type=Path, help="Teach by those that --keep has kept there.")
    args = parser.parse_args()
    for size in args.sizes:
        for seed in args.seeds:
            with TemporaryDirectory() as temporary:
                folder = (args.keep or Path(temporary)) / f"{size}-{seed}"
                folder.mkdir(parents=True)
                print(run(args, size, seed, folder), flush=True)


if __name__ == "__main__":
    main()
