"""Scoring a pipeline on a corpus."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.training import Example

from ..corpus.reader import read_annotated, read_examples
from ..doc.storage import get_entity_relations, get_relations
from ..pipeline.components import finds_spans, recognisers, require_extractors, symmetric_labels
from ..pipeline.white_space import pipe_words
from ..scoring.accuracy import score_accuracy
from ..scoring.bags import score_bags
from ..scoring.entities import score_entities
from ..scoring.facts import name_facts, score_facts
from ..scoring.intervals import f_interval
from ..scoring.joint import score_joint
from ..scoring.relations import score_extractor, score_relations
from ..scoring.semeval import score_semeval
from ..util.errors import RelexError, listing
from ..util.streams import print_notice, progress

METRICS = ("micro", "facts", "semeval", "bags", "joint", "accuracy")


class Predictions(NamedTuple):
    """A corpus as a pipeline annotates it: given the gold spans, and from raw text."""

    on_gold_spans: list[Example] | None
    end_to_end: list[Example] | None


def evaluate(
    nlp: Language,
    corpus: Path,
    metric: str = "micro",
    ignore_types: Collection[str] = (),
    *,
    seen: Path | None = None,
) -> dict[str, Any]:
    """Score a pipeline on a corpus, as `spacy-relex evaluate` does.

    Args:
        nlp: A pipeline with an extractor.
        corpus: A `.jsonl` or `.spacy` file, a folder of them, or a file in another format.
        metric: "micro", or a further one: "facts", "semeval", "bags", "joint" or "accuracy".
        ignore_types: Entity types to leave out of the metric "joint".
        seen: The training corpus. The metric "facts" then scores without its facts too.

    Returns:
        The scores on gold spans. With a recogniser, those from raw text are under "end_to_end". An
            extractor that finds its own spans has only those from raw text.

    Example:
        >>> scores = evaluate(nlp, Path("train.jsonl"))
        >>> scores["rel_micro_f"], scores["end_to_end"]["rel_strict_f"]
        (1.0, 1.0)
    """
    return make_metric(nlp, metric, ignore_types, seen)(predict_both_ways(nlp, corpus))


def make_metric(
    nlp: Language, metric: str, ignore_types: Collection[str], seen: Path | None = None
) -> Callable[[Predictions], dict[str, Any]]:
    """A function that scores the pipeline's predictions. An unknown metric is refused at once."""
    if metric not in METRICS:
        raise RelexError(f"There is no metric {metric!r}. The metrics are {listing(METRICS)}.")
    pipes, symmetric = require_extractors(nlp), symmetric_labels(nlp)
    if seen and metric != "facts":
        raise RelexError("--seen needs --metric facts.")
    seen_facts = name_facts(read_annotated(seen, nlp), symmetric) if seen else None

    def score(examples: list[Example], *, is_raw: bool) -> dict[str, Any]:
        scores = score_extractor(examples, extractors=pipes, symmetric=symmetric)
        scores["rel_micro_f_interval"] = f_interval(examples, symmetric=symmetric)
        match metric:
            case "facts":
                scores |= score_facts(examples, symmetric=symmetric, seen=seen_facts)
            case "semeval":
                scores |= score_semeval(examples)
            case "bags":
                scores |= score_bags(examples, extractors=pipes, symmetric=symmetric)
            case "joint":
                scores |= score_joint(
                    examples, extractors=pipes, symmetric=symmetric, ignore_types=ignore_types
                )
            case "accuracy":
                scores |= score_accuracy(examples)
        if is_raw:
            types = pipes[0].entity_labels
            strict = score_relations(examples, symmetric=symmetric, types=types)
            scores["rel_strict_f_interval"] = f_interval(examples, symmetric=symmetric, types=types)
            scores |= {f"rel_strict_{name}": strict[f"rel_micro_{name}"] for name in "prf"}
            scores |= score_entities(examples, pipes[0].spans_key)
        return scores

    def score_both(predictions: Predictions) -> dict[str, Any]:
        given, raw = predictions
        if given and raw:
            return score(given, is_raw=False) | {"end_to_end": score(raw, is_raw=True)}
        return score(given or raw or [], is_raw=not given)

    return score_both


def predict_both_ways(nlp: Language, corpus: Path) -> Predictions:
    """Run the pipeline on the corpus's gold spans and on its raw text, as far as it can."""
    with nlp.select_pipes(disable=recognisers(nlp)):
        given = None if finds_spans(nlp) else predict(nlp, corpus)
    return Predictions(given, predict(nlp, corpus) if finds_spans(nlp) else None)


def predict(nlp: Language, corpus: Path) -> list[Example]:
    """The corpus, with the pipeline's predictions."""
    examples = list(
        progress(read_examples(corpus, nlp, given_spans=not finds_spans(nlp)), "Reading")
    )
    _report_unmentioned(corpus, examples)
    docs = progress(
        pipe_words(nlp, (example.predicted for example in examples)), "Scoring", len(examples)
    )
    return [Example(doc, example.reference) for doc, example in zip(docs, examples, strict=True)]


def _report_unmentioned(corpus: Path, examples: list[Example]) -> None:
    n_unmentioned = sum(
        len(facts) - len(get_relations(each.reference))
        for each in examples
        if (facts := get_entity_relations(each.reference))
    )
    if n_unmentioned:
        print_notice(
            f"{corpus}: {n_unmentioned} facts have an entity with no mention, and count as missed."
        )
