"""What is in a corpus, and what would go wrong in training on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch

from ..candidates.builder import CandidateBuilder
from ..candidates.document import MAX_DISTANCE, MAX_TOKENS, DocumentCandidateBuilder
from ..candidates.gold import GoldAnnotation, make_training_batch
from ..candidates.learning import learn_schema
from ..candidates.rules import RelationStats, RuleOverrides, Rules
from ..corpus.files import to_docs
from ..corpus.record import Record
from ..doc.spans import places_of_spans
from ..util.errors import listing
from .findings import (
    Finding,
    find_conflicts,
    find_dev_problems,
    find_label_problems,
    find_misaligned,
)
from .symmetry import find_symmetric


@dataclass
class Inspection:
    """What `inspect` has found in a corpus.

    Attributes:
        relation_stats: The label, entity types, number of sentences and distance of each relation.
        rules: The candidate rules that training would learn by default.
        reach: Which tuples those rules make candidates, in words.
        symmetric: The labels between entities that are listed both ways, or in no order.
        is_between_entities: Whether the corpus lists facts between entities. The rules and the
            candidates are then those of the document model.
        n_missed: How many relations lie outside those.
        n_candidates: The number of candidates whose answer is known.
        n_positive: How many of those have a relation.
        n_readings: The number of labels and directions that those candidates can have, in all.
        findings: Each has a `problem`, its `places` and an `advice`.

    Example:
        >>> inspection = inspect(list(read_records(Path("train.jsonl"))), nlp)
        >>> inspection.n_positive, inspection.n_missed
        (4, 0)
    """

    relation_stats: Sequence[RelationStats]
    rules: Rules
    reach: str
    symmetric: list[str]
    is_between_entities: bool
    n_missed: int
    n_candidates: int
    n_positive: int
    n_readings: int
    findings: list[Finding]

    def quantiles(self, field: str, shares: Sequence[float]) -> list[int]:
        """The quantiles of the relations' "distance" or "sentences"."""
        values = [getattr(seen, field) for seen in self.relation_stats]
        return np.quantile(values, shares, method="inverted_cdf").tolist()


def inspect(records: Sequence[Record], nlp: Language, dev: Sequence[Record] = ()) -> Inspection:
    """Find out what would go wrong in training on a corpus, as `spacy-relex check` does.

    Args:
        records: The training set.
        nlp: Only its tokenizer is used.
        dev: The dev set, to compare with.

    Example:
        >>> for finding in inspect(list(read_records(Path("train.jsonl"))), nlp).findings:
        ...     print(finding.problem)
        Labels with fewer than 20 examples: 'acquired', 'works_for'.
    """
    docs = list(to_docs(records, nlp))
    annotations = [GoldAnnotation(Example(doc, doc), None) for doc in docs]
    is_between_entities = any(record.entity_relations for record in records)
    symmetric = find_symmetric(records)
    for_documents = {"max_tokens": MAX_TOKENS, "max_distance": MAX_DISTANCE}
    found = learn_schema(
        annotations,
        labels=(),
        symmetric=symmetric,
        entity_labels={},
        overrides=RuleOverrides(for_documents if is_between_entities else {}),
        predicts_types=False,
        relates_entities=is_between_entities,
    )
    builder = (DocumentCandidateBuilder if is_between_entities else CandidateBuilder)(found.schema)
    places = {id(doc): record.place for doc, record in zip(docs, records, strict=True)}
    missed, n_candidates, n_positive, n_readings = [], 0, 0, 0
    for group in minibatch((each for each in annotations if len(each.doc)), 64):
        batch = make_training_batch(group, builder)
        missed += [places[id(relation.args[0].doc)] for relation in batch.missed]
        n_candidates += len(batch.classes)
        n_readings += int(batch.candidates.allowed.sum())
        n_positive += int(batch.classes.any(axis=1).sum())
    overlapping = [places[id(doc)] for doc in docs if len(places_of_spans(doc)) > len(doc.ents)]
    findings = [
        Finding(
            f"{len(missed)} relations lie outside the candidate rules, and can't be found.",
            "Raise max_sentences or max_distance under [components.relation_extractor.candidates]. "
            "Relations of another arity need a second extractor.",
            missed,
        ),
        Finding(
            f"{len(overlapping)} texts have overlapping spans, which spaCy's `ner` can't predict.",
            "Where they are many, `train` and `init-config --train-ner --corpus` add a "
            "`span_tagger`.",
            overlapping,
        ),
        find_misaligned(records, nlp),
        *find_conflicts(records),
    ]
    findings = [finding for finding in findings if finding.places]
    if n_positive == n_candidates:
        advice = 'Add texts whose spans have no relation, or list such pairs under "unrelated".'
        findings.append(Finding("No pair is a negative, so a model would accept them all.", advice))
    if symmetric:
        advice = (
            "`train` takes them to be symmetric, unless their descriptions say `symmetric: false`. "
            "In a config of your own, list them under `symmetric`."
        )
        problem = f"The pairs of {listing(symmetric)} are listed both ways, or in no order."
        findings.append(Finding(problem, advice))
    findings += [*find_label_problems(records, dev), *find_dev_problems(records, dev)]
    return Inspection(
        relation_stats=found.relation_stats,
        rules=found.schema.rules,
        reach=builder.describe().splitlines()[0],
        symmetric=symmetric,
        is_between_entities=is_between_entities,
        n_missed=len(missed),
        n_candidates=n_candidates,
        n_positive=n_positive,
        n_readings=n_readings,
        findings=findings,
    )
