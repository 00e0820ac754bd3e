"""Time an extractor beside the same network run once for each pair.

Usage: python -m benchmarks.sharing PRESET CORPUS

Everything before the extractor, such as the parser, has already run. The second side gets one
copy of the sentence for each candidate, or for each ordered pair, as other toolkits would.
"""

import sys
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, Span

from .models import train_briefly
from .timing import seconds_on_copies


def alone(args: tuple[Span, ...]) -> Doc:
    """A copy of the spans' Doc in which they are the only entities."""
    doc = args[0].doc.copy()
    doc.set_ents([Span(doc, arg.start, arg.end, arg.label) for arg in args])
    return doc


def main(preset: str, corpus: str) -> None:
    """Print the times with and without sharing."""
    nlp, docs, _ = train_briefly(preset, Path(corpus), 40)
    pipe: Any = nlp.get_pipe("relation_extractor")

    def compare(name: str, copies: list[Doc]) -> None:
        shared, apart = (seconds_on_copies(pipe.pipe, side, 3) for side in (docs, copies))
        print(f"{len(copies)} {name}: {shared:.2f} s, against {apart:.2f} s, {apart / shared:.1f}x")

    compare(
        "candidates", [alone(each.args) for found in pipe.score_candidates(docs) for each in found]
    )
    pipe.schema = replace(pipe.schema, rules=replace(pipe.schema.rules, types={}))
    compare("ordered pairs", [alone(pair) for doc in docs for pair in permutations(doc.ents, 2)])


if __name__ == "__main__":
    main(*sys.argv[1:])
