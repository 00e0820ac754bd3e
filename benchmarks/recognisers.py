"""Time a training step of `span_tagger` and of spaCy's span categoriser, on the same encoder.

Usage: python -m benchmarks.recognisers CORPUS.jsonl LANGUAGE
"""

import sys
from itertools import islice
from pathlib import Path

import spacy

from spacy_relex.corpus.reader import read_examples
from spacy_relex.doc.spans import gold_spans
from spacy_relex.presets import make_config

from .timing import seconds

N_TEXTS = 5


def seconds_per_text(factory: str, settings: dict, corpus: Path, lang: str) -> float:
    """The median time of an update, with a text to a batch."""
    nlp = spacy.blank(lang)
    nlp.add_pipe(factory, config=settings)
    examples = list(islice(read_examples(corpus, nlp), N_TEXTS))
    for example in examples:
        example.reference.spans["sc"] = gold_spans(example.reference)
    optimizer = nlp.initialize(lambda: examples)
    return seconds(lambda: [nlp.update([each], sgd=optimizer) for each in examples], 3) / N_TEXTS


def main(corpus: str, lang: str) -> None:
    """Print both times. The corpus must have overlapping spans."""
    config = make_config(lang=lang, train_ner=True, corpus=Path(corpus))
    model = config["components"]["span_tagger"]["model"]
    sizes = {
        "@misc": "spacy.ngram_range_suggester.v1",
        "min_size": 1,
        "max_size": model["max_size"],
    }
    theirs = {"suggester": sizes, "model": {"tok2vec": model["tok2vec"]}}
    for factory, settings in [("span_tagger", {"model": model}), ("spancat_singlelabel", theirs)]:
        print(f"{factory}: {seconds_per_text(factory, settings, Path(corpus), lang):.2f} s a text")


if __name__ == "__main__":
    main(*sys.argv[1:])
