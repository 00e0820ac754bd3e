"""Score the ready-made model on corpora that it hasn't trained on, and time it.

Usage: python -m benchmarks.general DATA_FOLDER {conll04,knowledgenet,facts,speed} [--part dev]

`facts` prints 100 facts drawn from GUM's news and biographies, for a reader to judge. Its dev part
is GUM's interviews.
"""

import random
from argparse import ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import spacy
from spacy.language import Language
from spacy.tokens import Doc

import spacy_relex
from general import public, texts
from general.labels import Mention, make_record
from general.model_labelled import read_labelled
from spacy_relex import Relation
from spacy_relex.corpus.convert import prepare_corpus
from spacy_relex.corpus.docs import record_to_doc
from spacy_relex.corpus.reader import input_doc
from spacy_relex.corpus.record import Record
from spacy_relex.corpus.report import Report

from .coreference import read_part
from .resolver_gain import judge
from .timing import median_ratio, rounds, seconds

#: For each of a corpus's relations, our labels that count as it. "-" turns one round.
CONLL04 = {
    "Work_For": ["works_for", "leads", "member_of"],
    "OrgBased_In": ["based_in"],
    "Live_In": ["lives_in", "born_in", "citizen_of", "leads"],
    "Located_In": ["located_in"],
}
CONLL04_TYPES = {"Peop": "PERSON", "Org": "ORG", "Loc": "GPE"}
KNOWLEDGENET = public.KNOWLEDGENET
#: `leads` takes an organisation or a place. These relations stand for it only with a place.
LEADS_A_PLACE = {"Live_In"}


def as_relation(doc: Doc, name: str, labels: list[str]) -> Iterator[Relation]:
    """The Doc's relations that count as the corpus's relation `name`."""
    for label in labels:
        for each in doc._.relations:
            is_place = CONLL04_TYPES.get(each.tail.label_, each.tail.label_) == "GPE"
            is_other_half = each.label == "leads" and is_place != (name in LEADS_A_PLACE)
            if each.label == label.lstrip("-") and not is_other_half:
                head, _, tail = public.directed(each.head, label, each.tail)
                yield replace(each, label=name, args=(head, tail))


def on_given_spans(records: Iterable[Record], entity_labels: dict[str, str]) -> Iterator[Doc]:
    """The model's output for the records' spans."""
    nlp = spacy.blank("en")
    nlp.add_pipe("general_relation_extractor", config={"entity_labels": entity_labels})
    return nlp.pipe(input_doc(record_to_doc(each, nlp), nlp, given_spans=True) for each in records)


def compare(doc: Doc, name: str, labels: list[str], gold: Iterable[Sequence]) -> Counter[str]:
    """Count right and wrong relations, and found and missed ones. `gold` has character offsets."""
    order = sorted if name == "SPOUSE" else list
    true = {tuple(order(pair)) for pair in gold}
    found = {
        tuple(order((arg.start_char, arg.end_char) for arg in each.args))
        for each in as_relation(doc, name, labels)
    }
    n_right = len(found & true)
    return Counter(right=n_right, wrong=len(found - true), found=n_right, missed=len(true - found))


def report(title: str, counts: Mapping[str, Counter[str]]) -> None:
    """Print each relation's scores, and the micro average."""
    for name, each in [*sorted(counts.items()), (title, sum(counts.values(), Counter()))]:
        n_true = each["found"] + each["missed"]
        p, r = each["right"] / (each["right"] + each["wrong"] or 1), each["found"] / (n_true or 1)
        print(f"{name}: P {p:.1%}, R {r:.1%} of {n_true}, F1 {2 * p * r / (p + r or 1):.1%}")


def conll04(data: Path, part: str) -> None:
    """Four of its five relations, on gold spans."""
    path = data / f"conll04/spert/conll04_{part}.json"
    records = prepare_corpus(path, spacy.blank("en"), Report())
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for record, doc in zip(records, on_given_spans(records, CONLL04_TYPES), strict=True):
        places = [(span.start, span.end) for span in record.spans]
        for name, labels in CONLL04.items():
            gold = (each.args for each in record.relations if each.label == name)
            counts[name] += compare(
                doc, name, labels, ([places[at] for at in each] for each in gold)
            )
    report("CoNLL04", counts)


def read_held_out(data: Path, part: str) -> list[dict]:
    """KnowledgeNet's dev sentences, or its test fold but for the few that occur elsewhere too."""
    rows = texts.read_knowledgenet(data)
    others = {number: row for number, row in enumerate(rows) if row["fold"] != texts.TEST_FOLD}
    if part == "dev":
        return [row for number, row in others.items() if number % texts.DEV_EVERY == 0]
    seen = {row["text"] for row in others.values()}
    seen.update(
        each.text for source in texts.read_texts(data).items() for _, each in read_labelled(*source)
    )
    return [row for row in rows if row["text"] not in seen]


def knowledgenet(data: Path, part: str) -> None:
    """Its twelve relations without dates, each in the sentences that are annotated for it."""
    rows = read_held_out(data, part)
    recogniser = spacy.load("en_core_web_sm", enable=["ner"])
    docs = list(recogniser.pipe(row["text"] for row in rows))
    facts = [public.knowledgenet_facts(*each) for each in zip(rows, docs, strict=True)]
    # The corpus marks only the spans of its facts, so the recogniser's others are distractors.
    gold_spans: list[list[Mention]] = [[arg for fact in each for arg in fact[1:]] for each in facts]
    records = [
        make_record(doc.text, public.with_others(doc, spans), [])
        for doc, spans in zip(docs, gold_spans, strict=True)
    ]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row, own, doc in zip(rows, facts, on_given_spans(records, {}), strict=True):
        for name in KNOWLEDGENET.keys() & row["annotated_for"]:
            gold = ((head[:2], tail[:2]) for relation, head, tail in own if relation == name)
            counts[name] += compare(doc, name, KNOWLEDGENET[name], gold)
    report("KnowledgeNet, gold spans", counts)
    report("KnowledgeNet, raw text", _knowledgenet_raw(rows, spacy_relex.load("en_core_web_sm")))


def _knowledgenet_raw(rows: list[dict], nlp: Language) -> dict[str, Counter[str]]:
    """A document is its sentences in the corpus, and entities match as in `resolver_gain`."""
    documents = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["start"]):
        documents[row["doc"]].append(row)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sentences in documents.values():
        doc = nlp(" ".join(row["text"] for row in sentences))
        found = doc._.relations = [each for fact in doc._.facts for each in fact.evidence]
        for name, labels in KNOWLEDGENET.items():
            doc._.relations = list(as_relation(doc, name, labels))
            counts[name].update(judge(doc, sentences, name))
            doc._.relations = found
    return counts


def read_gum(data: Path, part: str) -> list[str]:
    """GUM's news and biographies, or as the dev set its interviews."""
    parts = ["dev", "test"] if part == "test" else ["interviews"]
    return sorted(text for each in parts for text, _ in read_part(data / "gum", each))


def facts(data: Path, part: str) -> None:
    """Print a sample of the facts, each with the sentence of its best evidence."""
    docs = spacy_relex.load("en_core_web_sm").pipe(read_gum(data, part))
    found = [fact for doc in docs for fact in doc._.facts]
    print(f"{len(found)} facts")
    for number, fact in enumerate(random.Random(0).sample(found, min(len(found), 100)), 1):
        best = max(fact.evidence, key=lambda each: each.score)
        print(f"{number}. {fact}\n    {best.args}: {best.head.sent}")


def speed(data: Path, part: str) -> None:
    """The whole pipeline's time over that of en_core_web_sm, as the median of five ratios."""
    articles = read_gum(data, part)
    pipelines = spacy_relex.load("en_core_web_sm"), spacy.load("en_core_web_sm")
    interfaces = {
        "nlp.pipe": lambda nlp: list(nlp.pipe(articles)),
        "nlp(text)": lambda nlp: list(map(nlp, articles)),
    }
    n_tokens, _ = (sum(map(len, nlp.pipe(articles))) for nlp in pipelines)  # This warms both up.
    for name, run in interfaces.items():
        ours, own = rounds(*(partial(seconds, partial(run, nlp), 1) for nlp in pipelines))
        speed = f"{n_tokens / median(ours):,.0f} tokens a second"
        print(f"{name}: {median_ratio(ours, own):.2f}x en_core_web_sm, {speed}")


def main() -> None:
    """Run one of the four."""
    jobs = {job.__name__: job for job in (conll04, knowledgenet, facts, speed)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    args = parser.parse_args()
    jobs[args.job](args.data, args.part)


if __name__ == "__main__":
    main()
