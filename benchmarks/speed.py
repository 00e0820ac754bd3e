"""Time our CNNs beside OpenNRE's, and `fast` beside `en_core_web_sm`, in one run.

Usage: python -m benchmarks.speed CORPUS [TRANSFORMER_PIPELINE]

With a pipeline from the `transformer` preset, that is timed beside OpenNRE's BERT instead.
"""

import sys
from functools import partial
from pathlib import Path

import spacy
from spacy.tokens import Doc

from spacy_relex.corpus.reader import read_examples
from spacy_relex.evaluation import evaluate
from spacy_relex.pipeline.components import extractors, recognisers

from . import peer
from .models import train_briefly
from .timing import seconds, seconds_on_copies

INSIDE = "relation_extractor.model.tok2vec.transformer"
#: OpenNRE's inputs and sizes, and rules that leave no pair in a text out.
SAME_SIZES = {
    "{}.candidates.types": {},
    "{}.candidates.max_sentences": 99,
    "{}.candidates.max_distance": 128,
    "{}.model.convolution.n_filters": 230,
    "{}.model.convolution.widths": [3],
    "{}.model.convolution.path_width": 0,
    "{}.model.tok2vec.tensor_width": 0,
    "{}.model.tok2vec.attrs": ["SHAPE"],
    "{}.model.tok2vec.rows": [200],
    "{}.model.tok2vec.widths": [8],
}


def show(name: str, ours: float, theirs: float) -> None:
    """Print two times and their ratio."""
    print(f"{name:60} {ours:6.2f} s against {theirs:7.2f} s {theirs / ours:6.1f}x", flush=True)


def describe(nlp: spacy.Language, docs: list[Doc]) -> None:
    """Print how many pairs each side scores."""
    n_scored = sum(map(len, extractors(nlp)[0].score_candidates(docs)))
    print(f"{len(docs)} texts, {len(peer.ordered_pairs(docs))} ordered pairs, {n_scored} scored")


def time_fast(corpus: Path) -> None:
    """Time the default preset beside OpenNRE's CNN, and beside `en_core_web_sm`."""
    nlp, docs, _ = train_briefly("fast", corpus, 300)
    describe(nlp, docs)
    piped, single = (seconds_on_copies(run, docs) for run in (nlp.pipe, partial(map, nlp)))
    theirs = peer.time_cnn(docs)
    show("fast, nlp.pipe, against OpenNRE's CNN as shipped", piped, theirs)
    show("fast, nlp(doc), against the same", single, theirs)
    show(
        "fast, nlp.pipe, against the same, sorted and tightly padded",
        piped,
        peer.time_cnn(docs, tight=True),
    )
    if spacy.util.is_package("en_core_web_sm"):
        small, texts = spacy.load("en_core_web_sm"), [doc.text for doc in docs]
        print(f"nlp.pipe: {piped / seconds(lambda: list(small.pipe(texts)), 3):.1%}", end=", ")
        print(f"nlp(doc): {single / seconds(lambda: list(map(small, texts)), 3):.1%}", end=" ")
        print("of en_core_web_sm's time")


def time_same_sizes(corpus: Path, preset: str) -> None:
    """Time one of our CNNs, without its type filter, beside OpenNRE's of the same sizes."""
    plain = {"{}.model.hidden_width": 0, "{}.model.lexical_features": False}
    nlp, docs, _ = train_briefly(
        preset, corpus, 300, SAME_SIZES | (plain if preset == "cnn" else {})
    )
    describe(nlp, docs)
    ours, theirs = (
        seconds_on_copies(nlp.pipe, docs),
        partial(peer.time_cnn, docs, 300, preset == "pcnn"),
    )
    show(f"{preset} against OpenNRE's, both 300 wide with 230 filters", ours, theirs())
    show(f"{preset} against the same, sorted and tightly padded", ours, theirs(tight=True))


def time_transformer(corpus: Path, pipeline: str) -> None:
    """Time a transformer pipeline, in float32 and in bfloat16, beside OpenNRE's BERT."""
    theirs = 0.0
    for bfloat16 in (False, True):
        config = spacy.util.load_config(Path(pipeline, "config.cfg"))["components"]
        place = "transformer.model" if "transformer" in config else INSIDE
        nlp = spacy.load(pipeline, config={f"components.{place}.bfloat16": bfloat16})
        nlp.select_pipes(disable=recognisers(nlp))
        docs = [example.predicted for example in read_examples(corpus, nlp)]
        theirs = theirs or peer.time_bert(docs, "google-bert/bert-base-uncased")
        name = f"transformer, {'bfloat16' if bfloat16 else 'float32'}, against OpenNRE's BERT"
        print(f"Micro F1 {100 * evaluate(nlp, corpus)['rel_micro_f']:.2f}")
        show(name, seconds_on_copies(nlp.pipe, docs, 3), theirs)


def main(corpus: str, transformer: str | None = None) -> None:
    """Time the transformer pipeline if one is given, and else the CNNs."""
    if transformer:
        return time_transformer(Path(corpus), transformer)
    time_fast(Path(corpus))
    for preset in ("cnn", "pcnn") if spacy.util.is_package("en_core_web_lg") else ():
        time_same_sizes(Path(corpus), preset)
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
