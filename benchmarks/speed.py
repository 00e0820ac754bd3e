"""Time a trained extractor beside OpenNRE's CNN and `en_core_web_sm`, in one run.

Usage: python -m benchmarks.speed PIPELINE CORPUS
"""

import sys
from collections.abc import Callable
from pathlib import Path

import spacy
from spacy.tokens import Doc

from spacy_relex.corpus.reader import read_examples
from spacy_relex.pipelines import extractors, load_pipeline, recognisers

from . import peer
from .timing import REPEATS, seconds


def main(pipeline: str, corpus: str) -> None:
    nlp = load_pipeline(pipeline)
    nlp.select_pipes(disable=recognisers(nlp))
    docs = [example.predicted for example in read_examples(Path(corpus), nlp)]
    [pipe] = extractors(nlp)
    n_scored = sum(map(len, pipe.score_candidates(nlp.pipe(docs))))
    print(
        f"{len(docs)} texts, {len(peer.ordered_pairs(docs))} ordered pairs, {n_scored} candidates"
    )

    def ours(inputs: list[Doc], run: Callable[[list[Doc]], object]) -> float:
        fresh = iter([[doc.copy() for doc in inputs] for _ in range(REPEATS)])
        return seconds(lambda: run(next(fresh)))

    for doc in docs:
        doc._.relations = []
    piped = ours(docs, lambda inputs: list(nlp.pipe(inputs)))
    single = ours(docs, lambda inputs: list(map(nlp, inputs)))
    theirs = seconds(peer.shipped_cnn(docs, len(pipe.labels) + 1))
    print(f"OpenNRE's CNN as shipped  {theirs:7.3f} s")
    print(f"nlp.pipe                  {piped:7.3f} s  {theirs / piped:5.1f}x OpenNRE")
    print(f"nlp(doc)                  {single:7.3f} s  {theirs / single:5.1f}x OpenNRE")
    if spacy.util.is_package("en_core_web_sm"):
        small, texts = spacy.load("en_core_web_sm"), [doc.text for doc in docs]
        share = piped / seconds(lambda: list(small.pipe(texts)))
        print(f"nlp.pipe takes {share:.1%} of en_core_web_sm's time")
        share = single / seconds(lambda: list(map(small, texts)))
        print(f"nlp(doc) takes {share:.1%} of en_core_web_sm's time")


if __name__ == "__main__":
    main(*sys.argv[1:])
