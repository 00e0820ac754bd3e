"""Time our CNNs beside OpenNRE's, and `fast` beside `en_core_web_sm`, in one run.

Usage: python -m benchmarks.speed CORPUS [TRANSFORMER_PIPELINE]

With a pipeline from the `transformer` preset, that is timed beside OpenNRE's BERT instead.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import spacy
from spacy.tokens import Doc

from spacy_relex.corpus.reader import read_examples
from spacy_relex.evaluation import evaluate
from spacy_relex.nn.precision import HAS_BFLOAT16
from spacy_relex.pipeline.components import extractors, recognisers

from . import peer
from .models import train_briefly
from .timing import median_ratio, rounds, seconds, seconds_on_copies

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


def show(name: str, ours: list[float], theirs: list[float]) -> None:
    """Print the medians of two series of times, and that of their ratios."""
    times = f"{median(ours):6.2f} s against {median(theirs):7.2f} s"
    print(f"{name:60} {times} {median_ratio(theirs, ours):6.1f}x", flush=True)


def timer(run: Callable, docs: list[Doc]) -> Callable[[], float]:
    """A function that times `run` once, on Docs that nothing has annotated yet."""
    return partial(seconds_on_copies, run, docs, 1)


def describe(nlp: spacy.Language, docs: list[Doc]) -> None:
    """Print how many pairs each side scores."""
    n_scored = sum(map(len, extractors(nlp)[0].score_candidates(docs)))
    print(f"{len(docs)} texts, {len(peer.ordered_pairs(docs))} ordered pairs, {n_scored} scored")


def time_fast(corpus: Path) -> None:
    """Time the default preset beside OpenNRE's CNN, and beside `en_core_web_sm`."""
    nlp, docs, _ = train_briefly("fast", corpus, 300)
    describe(nlp, docs)
    ours = timer(nlp.pipe, docs), timer(partial(map, nlp), docs)
    piped, single, shipped, tight = rounds(
        *ours, peer.cnn_timer(docs), peer.cnn_timer(docs, tight=True)
    )
    show("fast, nlp.pipe, against OpenNRE's CNN as shipped", piped, shipped)
    show("fast, nlp(doc), against the same", single, shipped)
    show("fast, nlp.pipe, against the same, sorted and tightly padded", piped, tight)
    if spacy.util.is_package("en_core_web_sm"):
        small, texts = spacy.load("en_core_web_sm"), [doc.text for doc in docs]
        piped, single, small_piped, small_single = rounds(
            *ours,
            lambda: seconds(lambda: list(small.pipe(texts)), 1),
            lambda: seconds(lambda: list(map(small, texts)), 1),
        )
        print(f"nlp.pipe: {median_ratio(piped, small_piped):.1%}", end=", ")
        print(f"nlp(doc): {median_ratio(single, small_single):.1%} of en_core_web_sm's time")


def time_same_sizes(corpus: Path, preset: str) -> None:
    """Time one of our CNNs, without its type filter, beside OpenNRE's of the same sizes."""
    plain = {"{}.model.hidden_width": 0, "{}.model.lexical_features": False}
    nlp, docs, _ = train_briefly(
        preset, corpus, 300, SAME_SIZES | (plain if preset == "cnn" else {})
    )
    describe(nlp, docs)
    make_timer = partial(peer.cnn_timer, docs, 300, preset == "pcnn")
    ours, shipped, tight = rounds(timer(nlp.pipe, docs), make_timer(), make_timer(tight=True))
    show(f"{preset} against OpenNRE's, both 300 wide with 230 filters", ours, shipped)
    show(f"{preset} against the same, sorted and tightly padded", ours, tight)


def time_transformer(corpus: Path, pipeline: str) -> None:
    """Time a transformer pipeline, in each precision that the CPU has, beside OpenNRE's BERT."""
    config = spacy.util.load_config(Path(pipeline, "config.cfg"))["components"]
    place = "transformer.model" if "transformer" in config else INSIDE
    timers = {}
    for precision in ("float32", *["bfloat16"] * HAS_BFLOAT16, "int8"):
        settings = {
            f"components.{place}.{name}": name == precision for name in ("bfloat16", "int8")
        }
        nlp = spacy.load(pipeline, config=settings)
        nlp.select_pipes(disable=recognisers(nlp))
        docs = [example.predicted for example in read_examples(corpus, nlp)]
        print(f"Micro F1 in {precision}: {100 * evaluate(nlp, corpus)['rel_micro_f']:.2f}")
        timers[precision] = timer(nlp.pipe, docs)
    theirs, *ours = rounds(peer.bert_timer(docs, "google-bert/bert-base-uncased"), *timers.values())
    for precision, own in zip(timers, ours, strict=True):
        show(f"transformer, {precision}, against OpenNRE's BERT", own, theirs)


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
