"""Scoring a pipeline on a corpus."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.training import Example

from .corpus.reader import read_examples
from .errors import RelexError, listing
from .pipelines import recognisers, require_extractors, symmetric_labels
from .scoring.bags import score_bags
from .scoring.relations import score_relations
from .scoring.semeval import score_semeval
from .streams import progress

METRICS: dict[str, Callable[..., dict[str, Any]]] = {
    "micro": score_relations,
    "semeval": score_semeval,
    "bags": score_bags,
}


def evaluate(nlp: Language, corpus: Path, metric: str = "micro") -> dict[str, Any]:
    """The scores on gold spans. With a recogniser, those from raw text are under "end_to_end"."""
    if metric not in METRICS:
        raise RelexError(f"There is no metric {metric!r}. The metrics are {listing(METRICS)}.")
    settings = {"extractors": require_extractors(nlp), "symmetric": symmetric_labels(nlp)}

    def score(examples: list[Example]) -> dict[str, Any]:
        scorers = [METRICS[name] for name in dict.fromkeys(["micro", metric])]
        results = (scorer(examples, **settings) for scorer in scorers)
        return {name: value for result in results for name, value in result.items()}

    with nlp.select_pipes(disable=recognisers(nlp)):
        scores = score(predict(nlp, corpus))
    if recognisers(nlp):
        examples = predict(nlp, corpus)
        scores["end_to_end"] = score(examples) | get_ner_prf(examples)
    return scores


def predict(nlp: Language, corpus: Path) -> list[Example]:
    """The corpus, with the pipeline's predictions."""
    examples = list(
        progress(read_examples(corpus, nlp, given_spans=not recognisers(nlp)), "Reading")
    )
    docs = progress(nlp.pipe(example.predicted for example in examples), "Scoring", len(examples))
    return [Example(doc, example.reference) for doc, example in zip(docs, examples, strict=True)]
