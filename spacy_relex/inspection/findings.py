"""The problems that can be seen in a corpus's records, without building any candidates."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy.language import Language

from ..corpus.docs import make_doc
from ..corpus.labels import NO_RELATION
from ..corpus.record import Record, count_labels
from ..util.errors import listing

FEW_EXAMPLES = 20


class Finding(NamedTuple):
    """A problem, what to do about it, and the files and lines that have it."""

    problem: str
    advice: str
    places: Sequence[str] = ()


def find_misaligned(records: Sequence[Record], nlp: Language) -> Finding:
    """The spans whose edges aren't those of tokens."""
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


def find_conflicts(records: Sequence[Record]) -> Iterator[Finding]:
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
        answers[frozenset(places)].add((label, places) if label else None)
    return answers


def find_label_problems(train: Sequence[Record], dev: Sequence[Record]) -> Iterator[Finding]:
    """Labels that are spelled in two ways, that mean "no relation", or that are rare."""
    types = {span.label for record in [*train, *dev] for span in record.spans if span.label}
    for names in (count_labels([*train, *dev]), types):
        alike = defaultdict(list)
        for name in names:
            alike["".join(name.casefold().replace("_", "").replace("-", "").split())].append(name)
        for group in (group for group in alike.values() if len(group) > 1):
            problem = f"The labels {listing(group)} differ only in case or spaces."
            yield Finding(problem, "Spell them alike, or they are learned apart.")
    if negative := [label for label in count_labels(train) if NO_RELATION.fullmatch(label)]:
        advice = 'List those pairs under "unrelated" instead.'
        yield Finding(f"{listing(negative)} would be learned and scored as a relation.", advice)
    if rare := [label for label, count in count_labels(train).items() if count < FEW_EXAMPLES]:
        advice = "Annotate more, merge them with others, or use convert --drop-label."
        yield Finding(f"Labels with fewer than {FEW_EXAMPLES} examples: {listing(rare)}.", advice)


def find_dev_problems(train: Sequence[Record], dev: Sequence[Record]) -> Iterator[Finding]:
    """Labels that are on only one side of the split, and texts that are on both."""
    if dev and (absent := count_labels(train).keys() - count_labels(dev).keys()):
        advice = "Training can't tell how well it learns them. Use a larger dev set."
        yield Finding(f"Labels missing from dev: {listing(absent)}.", advice)
    if absent := count_labels(dev).keys() - count_labels(train).keys():
        advice = "They can never be predicted. Move some of their texts to the training set."
        yield Finding(f"Labels that only dev has: {listing(absent)}.", advice)
    texts = {record.text for record in train}
    if shared := [record.place for record in dev if record.text in texts]:
        advice = "They flatter the scores. Remove them from one side, or split with convert --dev."
        yield Finding(f"{len(shared)} texts are in both train and dev.", advice, shared)
