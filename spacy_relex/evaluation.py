"""Scoring a pipeline on a corpus."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example

from .corpus.reader import read_examples
from .errors import RelexError, listing
from .pipelines import finds_spans, recognisers, require_extractors, symmetric_labels
from .scoring.accuracy import score_accuracy
from .scoring.bags import score_bags
from .scoring.entities import score_entities
from .scoring.joint import score_joint
from .scoring.relations import score_extractor
from .scoring.semeval import score_semeval
from .streams import progress

METRICS: dict[str, Callable[..., dict[str, Any]]] = {
    "micro": score_extractor,
    "semeval": score_semeval,
    "bags": score_bags,
    "joint": score_joint,
    "accuracy": score_accuracy,
}


def evaluate(
    nlp: Language, corpus: Path, metric: str = "micro", ignore_types: Collection[str] = ()
) -> dict[str, Any]:
    """The scores on gold spans. With a recogniser, those from raw text are under "end_to_end".

    An extractor that finds its own spans is never given any. `ignore_types` is for "joint".
    """
    if metric not in METRICS:
        raise RelexError(f"There is no metric {metric!r}. The metrics are {listing(METRICS)}.")
    pipes = require_extractors(nlp)
    settings = {
        "extractors": pipes,
        "symmetric": symmetric_labels(nlp),
        "ignore_types": ignore_types,
    }

    def score(examples: list[Example]) -> dict[str, Any]:
        scorers = [METRICS[name] for name in dict.fromkeys(["micro", metric])]
        results = (scorer(examples, **settings) for scorer in scorers)
        return {name: value for result in results for name, value in result.items()}

    with nlp.select_pipes(disable=recognisers(nlp)):
        scores = score(predict(nlp, corpus))
    if recognisers(nlp):
        examples = predict(nlp, corpus)
        scores["end_to_end"] = score(examples) | score_entities(examples, pipes[0].spans_key)
    return scores


def predict(nlp: Language, corpus: Path) -> list[Example]:
    """The corpus, with the pipeline's predictions."""
    examples = list(
        progress(read_examples(corpus, nlp, given_spans=not finds_spans(nlp)), "Reading")
    )
    docs = progress(nlp.pipe(example.predicted for example in examples), "Scoring", len(examples))
    return [Example(doc, example.reference) for doc, example in zip(docs, examples, strict=True)]
