"""Scoring a pipeline on a corpus."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.training import Example

from .corpus.reader import read_examples
from .errors import RelexError, listing
from .pipelines import finds_spans, recognisers, require_extractors, symmetric_labels
from .scoring.accuracy import score_accuracy
from .scoring.bags import score_bags
from .scoring.entities import score_entities
from .scoring.joint import score_joint
from .scoring.relations import score_extractor, score_relations
from .scoring.semeval import score_semeval
from .streams import progress
from .white_space import pipe_words

METRICS: dict[str, Callable[..., dict[str, Any]]] = {
    "micro": score_extractor,
    "semeval": score_semeval,
    "bags": score_bags,
    "joint": score_joint,
    "accuracy": score_accuracy,
}


class Predictions(NamedTuple):
    """A corpus as a pipeline annotates it: given the gold spans, and from raw text."""

    on_gold_spans: list[Example] | None
    end_to_end: list[Example] | None


def evaluate(
    nlp: Language, corpus: Path, metric: str = "micro", ignore_types: Collection[str] = ()
) -> dict[str, Any]:
    """The scores on gold spans. With a recogniser, those from raw text are under "end_to_end".

    An extractor that finds its own spans is never given any. `ignore_types` is for "joint".
    """
    return make_scorer(nlp, metric, ignore_types)(predict_both_ways(nlp, corpus))


def make_scorer(
    nlp: Language, metric: str, ignore_types: Collection[str]
) -> Callable[[Predictions], dict[str, Any]]:
    if metric not in METRICS:
        raise RelexError(f"There is no metric {metric!r}. The metrics are {listing(METRICS)}.")
    pipes, symmetric = require_extractors(nlp), symmetric_labels(nlp)

    def score(examples: list[Example], is_raw: bool) -> dict[str, Any]:
        scores: dict[str, Any] = {}
        for name in dict.fromkeys(["micro", metric]):
            scores |= METRICS[name](
                examples, extractors=pipes, symmetric=symmetric, ignore_types=ignore_types
            )
        if is_raw:
            strict = score_relations(examples, symmetric=symmetric, types=pipes[0].entity_labels)
            scores |= {f"rel_strict_{name}": strict[f"rel_micro_{name}"] for name in "prf"}
            scores |= score_entities(examples, pipes[0].spans_key)
        return scores

    def score_both(predictions: Predictions) -> dict[str, Any]:
        given, raw = predictions
        if given and raw:
            return score(given, False) | {"end_to_end": score(raw, True)}
        return score(given or raw or [], not given)

    return score_both


def predict_both_ways(nlp: Language, corpus: Path) -> Predictions:
    with nlp.select_pipes(disable=recognisers(nlp)):
        given = None if finds_spans(nlp) else predict(nlp, corpus)
    return Predictions(given, predict(nlp, corpus) if finds_spans(nlp) else None)


def predict(nlp: Language, corpus: Path) -> list[Example]:
    """The corpus, with the pipeline's predictions."""
    examples = list(
        progress(read_examples(corpus, nlp, given_spans=not finds_spans(nlp)), "Reading")
    )
    docs = progress(
        pipe_words(nlp, (example.predicted for example in examples)), "Scoring", len(examples)
    )
    return [Example(doc, example.reference) for doc, example in zip(docs, examples, strict=True)]
