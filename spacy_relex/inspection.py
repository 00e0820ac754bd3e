"""What is in a corpus, and what would go wrong in training on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch

from .candidates import Suggester
from .corpus.docs import make_doc
from .corpus.files import to_docs
from .corpus.labels import NO_RELATION
from .corpus.record import Record
from .errors import listing
from .gold import Annotation, make_lesson
from .rules import Overrides, Rules, Sighting
from .spans import OVERLAPPING
from .survey import survey

FEW_EXAMPLES = 20


class Finding(NamedTuple):
    problem: str
    advice: str
    places: Sequence[str] = ()


@dataclass
class Inspection:
    """`n_positive` of the `n_candidates` whose answer is known have a relation."""

    sightings: Sequence[Sighting]
    rules: Rules
    n_missed: int
    n_candidates: int
    n_positive: int
    findings: list[Finding]

    def quantiles(self, field: str, shares: Sequence[float]) -> list[int]:
        values = [getattr(seen, field) for seen in self.sightings]
        return np.quantile(values, shares, method="inverted_cdf").tolist()


def inspect(records: Sequence[Record], nlp: Language, dev: Sequence[Record] = ()) -> Inspection:
    """The candidate rules are those that training would learn by default."""
    docs = list(to_docs(records, nlp))
    annotations = [Annotation(Example(doc, doc), None) for doc in docs]
    found = survey(
        annotations,
        labels=(),
        symmetric=(),
        entity_labels={},
        overrides=Overrides({}),
        predicts_types=False,
    )
    places = {id(doc): record.place for doc, record in zip(docs, records, strict=True)}
    missed, n_candidates, n_positive = [], 0, 0
    for batch in minibatch((each for each in annotations if len(each.doc)), 64):
        lesson = make_lesson(batch, Suggester(found.schema))
        missed += [places[id(relation.args[0].doc)] for relation in lesson.missed]
        n_candidates += len(lesson.classes)
        n_positive += int(lesson.classes.any(axis=1).sum())
    overlapping = [places[id(doc)] for doc in docs if OVERLAPPING in doc.spans]
    findings = [
        Finding(
            f"{len(missed)} relations lie outside the candidate rules, and can't be found.",
            "Raise max_sentences or max_distance under [components.relation_extractor.candidates]. "
            "Relations of another arity need a second extractor.",
            missed,
        ),
        Finding(
            f"{len(overlapping)} texts have overlapping spans, which spaCy's `ner` can't predict.",
            "To train a recogniser for them, give init-config both --train-ner and --corpus.",
            overlapping,
        ),
        _misaligned(records, nlp),
        *_conflicts(records),
    ]
    findings = [finding for finding in findings if finding.places]
    if n_positive == n_candidates:
        advice = 'Add texts whose spans have no relation, or list such pairs under "unrelated".'
        findings.append(Finding("No pair is a negative, so a model would accept them all.", advice))
    findings += [*_label_findings(records, dev), *_dev_findings(records, dev)]
    return Inspection(
        found.sightings, found.schema.rules, len(missed), n_candidates, n_positive, findings
    )


def _misaligned(records: Sequence[Record], nlp: Language) -> Finding:
    places = []
    for record in records:
        doc = make_doc(record, nlp)
        places += [record.place for each in record.spans if not doc.char_span(each.start, each.end)]
    return Finding(
        f"{len(places)} spans start or end inside a token, or with white space.",
        "They are kept, but a recogniser can't find them. Check --lang, correct the offsets, or "
        "adapt the tokenizer.",
        places,
    )


def _conflicts(records: Sequence[Record]) -> Iterator[Finding]:
    """Tuples for which a text's annotations disagree, and those with several relations."""
    by_text = defaultdict(list)
    for record in records:
        by_text[record.text].append((record.place, record.complete, _answers(record)))
    contradictory, several, both_ways = [], [], defaultdict(list)
    for versions in by_text.values():
        first_place, first_is_complete, first = versions[0]
        for place, is_complete, answers in versions:
            for args in answers.keys() | first.keys():
                ours = answers.get(args, {None} if is_complete else set())
                theirs = first.get(args, {None} if first_is_complete else set())
                labels = [answer[0] for answer in ours if answer]
                if (ours and theirs and ours != theirs) or (labels and None in ours):
                    contradictory.append(" and ".join(dict.fromkeys([first_place, place])))
                elif len(set(labels)) > 1:
                    several.append(place)
                elif len(labels) > 1:
                    both_ways[labels[0]].append(place)
    yield Finding(
        f"{len(contradictory)} tuples have contradictory labels.",
        "Keep one answer for each.",
        contradictory,
    )
    yield Finding(
        f"{len(several)} tuples have several labels.",
        "If only one can be true, remove the others. Otherwise train with the Ranking or Sigmoid "
        "objective, as the default model does.",
        several,
    )
    for label, places in both_ways.items():
        advice = "If it has no direction, list it in the component's setting `symmetric`."
        yield Finding(f"{label!r} runs both ways between {len(places)} pairs.", advice, places)


def _answers(record: Record) -> dict[frozenset, set]:
    """For each listed set of spans: its labels with their direction, and None if unrelated."""
    answers = defaultdict(set)
    listed = [(rel.args, rel.label) for rel in record.relations]
    for args, label in [*listed, *((args, None) for args in record.unrelated)]:
        places = tuple((record.spans[arg].start, record.spans[arg].end) for arg in args)
        answers[frozenset(places)].add(label and (label, places))
    return answers


def _labels(records: Iterable[Record]) -> Counter[str]:
    return Counter(relation.label for record in records for relation in record.relations)


def _label_findings(train: Sequence[Record], dev: Sequence[Record]) -> Iterator[Finding]:
    types = {span.label for record in [*train, *dev] for span in record.spans if span.label}
    for names in (_labels([*train, *dev]), types):
        alike = defaultdict(list)
        for name in names:
            alike["".join(name.casefold().replace("_", "").replace("-", "").split())].append(name)
        for group in (group for group in alike.values() if len(group) > 1):
            problem = f"The labels {listing(group)} differ only in case or spaces."
            yield Finding(problem, "Spell them alike, or they are learned apart.")
    if negative := [label for label in _labels(train) if NO_RELATION.fullmatch(label)]:
        advice = 'List those pairs under "unrelated" instead.'
        yield Finding(f"{listing(negative)} would be learned and scored as a relation.", advice)
    if rare := [label for label, count in _labels(train).items() if count < FEW_EXAMPLES]:
        advice = "Annotate more, merge them with others, or use convert --drop-label."
        yield Finding(f"Labels with fewer than {FEW_EXAMPLES} examples: {listing(rare)}.", advice)


def _dev_findings(train: Sequence[Record], dev: Sequence[Record]) -> Iterator[Finding]:
    if dev and (absent := _labels(train).keys() - _labels(dev).keys()):
        advice = "Training can't tell how well it learns them. Use a larger dev set."
        yield Finding(f"Labels missing from dev: {listing(absent)}.", advice)
    if absent := _labels(dev).keys() - _labels(train).keys():
        advice = "They can never be predicted. Move some of their texts to the training set."
        yield Finding(f"Labels that only dev has: {listing(absent)}.", advice)
    texts = {record.text for record in train}
    if shared := [record.place for record in dev if record.text in texts]:
        advice = "They flatter the scores. Remove them from one side, or split with convert --dev."
        yield Finding(f"{len(shared)} texts are in both train and dev.", advice, shared)
