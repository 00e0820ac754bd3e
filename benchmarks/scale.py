"""Time each preset through each interface, from one sentence to a long or dense document.

Usage: python -m benchmarks.scale CORPUS [PRESET...]

A parser, where there is one, is only part of `extract`'s time. The transformer is
all-MiniLM-L6-v2.
"""

import sys
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_relex.corpus.files import read_records
from spacy_relex.extraction import extract
from spacy_relex.util.streams import batches

from .models import train_briefly
from .timing import measure, seconds, seconds_on_copies

PRESETS = ["fast", "cnn", "crcnn", "attention_cnn", "pcnn", "joint_crf", "aggcn", "transformer"]
SMALL = {"paths.transformer": "sentence-transformers/all-MiniLM-L6-v2"}
COLUMNS = ["Preset", "Training, words/s", "`nlp.pipe`, words/s", "`extract`, words/s"]
COLUMNS += ["`nlp(doc)`, ms", "100,000 tokens", "Without boundaries", "2,000 entities"]


def document(sentences: list[Doc], n_tokens: int, boundaries: bool) -> Doc:
    """The sentences, repeated to this many tokens, as one Doc with or without their boundaries."""
    doc = Doc.from_docs(next(batches(cycle(sentences), len, n_tokens)))
    assert doc is not None
    columns: Any = np.full((len(doc), 1), -1)
    if not boundaries and doc.has_annotation("DEP"):
        columns[:, 0] = doc.to_array("HEAD").view(np.int64)
        roots = np.flatnonzero(columns[:, 0] == 0)
        columns[roots, 0] = roots[0] - roots
        doc.from_array(["HEAD"], columns.view(np.uint64))
    elif not boundaries:
        doc.from_array(["SENT_START"], columns.view(np.uint64))
    return doc


def dense(sentences: list[Doc], n_entities: int) -> Doc:
    """One sentence in which every other token is an entity."""
    doc = document(sentences, 2 * n_entities, boundaries=False)
    labels = cycle([each.label for each in doc.ents])
    doc.ents = [Span(doc, 2 * n, 2 * n + 1, next(labels)) for n in range(n_entities)]
    return doc


def long_cell(nlp: Language, sentences: list[Doc], boundaries: bool) -> str:
    """A long document's seconds, their multiple of a tenth's, and its memory.

    Times are medians of three runs. A slow model reads the long document only once.
    """

    def run(n_tokens: int) -> tuple[float, float]:
        return measure(partial(nlp, document(sentences, n_tokens, boundaries)))

    base = median(run(10_000)[0] for _ in range(3))
    times, sizes = zip(*(run(100_000) for _ in range(3 if base < 1 else 1)), strict=True)
    return f"{median(times):.1f} s, {median(times) / base:.1f}x, {max(sizes):.0f} MB"


def main(corpus: str, *presets: str) -> None:
    """Print a table with a row for each preset."""
    print("", *COLUMNS, "", sep=" | ")
    records = list(read_records(Path(corpus)))
    for preset in presets or PRESETS:
        overrides = SMALL if preset == "transformer" else None
        nlp, docs, epoch = train_briefly(preset, Path(corpus), 40, overrides)
        piped = seconds_on_copies(nlp.pipe, docs, 3)
        single = seconds_on_copies(partial(map, nlp), docs[:100], 3) / len(docs[:100])
        large = [long_cell(nlp, docs, boundaries) for boundaries in (True, False)]
        large.append("{:.1f} s, {:.0f} MB".format(*measure(partial(nlp, dense(docs, 2000)))))
        for name in nlp.disabled:
            nlp.enable_pipe(name)
        extracted = seconds(lambda: list(extract(nlp, records)), 3)  # noqa: B023
        speeds = [
            f"{round(sum(map(len, docs)) / each, -2):,.0f}" for each in (epoch, piped, extracted)
        ]
        print("", f"`{preset}`", *speeds, f"{1000 * single:.1f}", *large, "", sep=" | ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
