"""Time each preset through each interface, from one sentence to a long or dense document.

Usage: python -m benchmarks.scale CORPUS [PRESET...]

Only the extractor is timed: a parser, where there is one, has already run. The transformer is
all-MiniLM-L6-v2.
"""

import sys
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from spacy_relex.streams import batches

from .models import train_briefly
from .timing import measure, seconds_on_copies

PRESETS = ["fast", "cnn", "crcnn", "attention_cnn", "pcnn", "joint_crf", "aggcn", "transformer"]
SMALL = {"paths.transformer": "sentence-transformers/all-MiniLM-L6-v2"}


def document(sentences: list[Doc], n_tokens: int, boundaries: bool) -> Doc:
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


def main(corpus: str, *presets: str) -> None:
    print("| Preset | Epoch, s | `nlp.pipe`, words/s | `nlp(doc)`, ms | 100,000 tokens ", end="")
    print("| Without boundaries | 2,000 entities |", "| --- " * 7 + "|", sep="\n")
    for preset in presets or PRESETS:
        overrides = SMALL if preset == "transformer" else None
        nlp, docs, epoch = train_briefly(preset, Path(corpus), 40, overrides)
        speed = sum(map(len, docs[:500])) / seconds_on_copies(nlp.pipe, docs[:500], 2)
        single = seconds_on_copies(partial(map, nlp), docs[:100], 2) * 10
        cells = [preset, f"{epoch:.1f}", f"{round(speed, -2):,.0f}", f"{single:.1f}"]
        for boundaries in (True, False):
            short, long = (document(docs, size, boundaries) for size in (10_000, 100_000))
            base, (elapsed, memory) = (
                seconds_on_copies(nlp.pipe, [short], 1),
                measure(partial(nlp, long)),
            )
            cells.append(f"{elapsed:.1f} s, {elapsed / base:.1f}x, {memory:.0f} MB")
        cells.append("{:.1f} s, {:.0f} MB".format(*measure(partial(nlp, dense(docs, 2000)))))
        print("", *cells, "", sep=" | ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
