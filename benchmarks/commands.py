"""Time the commands as a user runs them, on a corpus that is repeated to a large size.

Usage: python -m benchmarks.commands PIPELINE CORPUS.jsonl [N_TEXTS]
"""

import json
import os
import subprocess
import sys
import time
from collections import deque
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy

from spacy_relex.corpus.files import read_records

from .timing import median_ratio, rounds, seconds


def run(*args: object, n_threads: int | None = None) -> float:
    """Print the seconds and the peak memory, start-up included."""
    command = [sys.executable, "-m", "spacy_relex", *map(str, args)]
    threads = {"OMP_NUM_THREADS": str(n_threads)} if n_threads else {}
    start = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | threads, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    elapsed = time.perf_counter() - start
    if status:
        sys.exit(f"{args[0]} failed.")
    name = " ".join(arg.name if isinstance(arg, Path) else str(arg) for arg in args)
    print(f"{name:60} {elapsed:6.1f} s {usage.ru_maxrss / 1024:6.0f} MB", flush=True)
    return elapsed


def run_in_python(nlp: spacy.Language, corpus: Path) -> None:
    """The least that `extract` has to do: make each Doc with its spans, and run the pipeline."""

    def make_doc(line: str) -> Any:
        record = json.loads(line)
        doc = nlp.make_doc(record["text"])
        places = ((span["start"], span["end"], span["label"]) for span in record["spans"])
        spans: Any = [doc.char_span(*place, alignment_mode="expand") for place in places]
        doc.set_ents(spacy.util.filter_spans(spans))
        return doc

    with corpus.open(encoding="utf-8") as lines:
        deque(nlp.pipe(map(make_doc, lines)), maxlen=0)


def main(pipeline: str, corpus: str, n_texts: str = "100000") -> None:
    """Print the time and the memory of each command."""
    records, model = list(read_records(Path(corpus))), Path(pipeline)
    with TemporaryDirectory() as name:
        folder = Path(name)
        large, small = folder / "large.jsonl", folder / "tenth.jsonl"
        for path, size in ((large, int(n_texts)), (small, int(n_texts) // 10)):
            with path.open("w", encoding="utf-8") as file:
                for number, each in zip(range(size), cycle(records)):
                    changes = {"text": f"{each.text} {number}", "tokens": None}
                    file.write(each.model_copy(update=changes).to_line())
        run("convert", small, folder / "converted.jsonl")
        run("check", small)
        run("render", small, folder / "page.html")
        run("facts", model, small, folder / "facts.csv")
        run("extract", model, small, folder / "few.jsonl")
        one = run("extract", model, large, folder / "one.jsonl", n_threads=1)
        two = run("extract", model, large, folder / "two.jsonl", "--n-process", 2)
        is_same = (folder / "one.jsonl").read_bytes() == (folder / "two.jsonl").read_bytes()
        command, python = rounds(
            lambda: run("extract", model, large, folder / "one.jsonl", "--force"),
            lambda: seconds(partial(run_in_python, spacy.load(model), large), 1),
        )
    print(f"extract takes {median_ratio(command, python):.2f}x as long as the same in Python.")
    print(f"Two processes are {one / two:.2f}x one thread. Equal output: {is_same}")


if __name__ == "__main__":
    main(*sys.argv[1:])
