"""Distant supervision: label the mentions in plain text from a table of known facts."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..candidates import nearby_tuples
from ..corpus.docs import make_doc, span_record
from ..corpus.files import SUFFIXES, check_outputs, record_writer, writing
from ..corpus.record import Record, RelationRecord, at
from ..corpus.texts import read_texts
from ..errors import RelexError, listing
from ..layout import Layout
from ..mentions import MentionFinder, note_path
from ..names import entity_key
from ..pipelines import load_pipeline, recognisers
from ..rules import Rules
from ..streams import batches, progress
from .knowledge import KnowledgeBase, read_facts

MAX_DISTANCE = 64
#: So that negatives are found also before the first fact is.
FREE_NEGATIVES = 20
TRAIN, DEV = 0, 1


@dataclass
class Labeller:
    """Labels a stream of texts, and remembers what it has seen.

    negatives: The most pairs without a fact to label, for each mention of a fact.
    dev_share: The share of each label's entity pairs that goes to the dev set.
    """

    nlp: Language
    knowledge: KnowledgeBase
    negatives: float = 2.0
    dev_share: float = 0.0
    max_sentences: int = 1

    found: set[tuple[str, str, str]] = field(default_factory=set)
    n_positive: int = 0
    n_negative: int = 0
    names_seen: set[str] = field(default_factory=set)
    _sides: dict[tuple[str, ...], int] = field(default_factory=dict)
    _n_pairs: Counter[str | None] = field(default_factory=Counter)

    def __call__(self, records: Iterable[Record]) -> Iterator[tuple[int, Record]]:
        """Each text that has a labelled pair, after its side: `TRAIN` or `DEV`."""
        recogniser = self.nlp if recognisers(self.nlp) else None
        finder = MentionFinder(self.nlp).configure(self.knowledge.names, recogniser)
        rules = Rules(2, {}, self.max_sentences, MAX_DISTANCE, max_tokens=0)
        for batch in batches(records, lambda record: len(record.text) + 1, 50_000):
            docs = list(finder.pipe(map(self._tokenise, batch)))
            self._note_names(docs)
            layout = Layout(docs, [doc.ents for doc in docs])
            keys = [entity_key(span) for span in layout.spans]
            owners = layout.span_docs.tolist()
            firsts = layout.span_docs.searchsorted(range(len(docs) + 1)).tolist()
            labelled: dict[tuple[int, int], Record] = {}
            for pair in nearby_tuples(layout, rules).tolist():
                facts = self._facts(pair, keys)
                side = self._side(sorted(keys[arg] for arg in pair), facts)
                if side is None:
                    continue
                doc = owners[pair[0]]
                if (doc, side) not in labelled:
                    spans = layout.spans[firsts[doc] : firsts[doc + 1]]
                    labelled[doc, side] = _unlabelled(batch[doc], list(map(span_record, spans)))
                record = labelled[doc, side]
                for args, label in facts:
                    record.relations.append(
                        RelationRecord(args=[arg - firsts[doc] for arg in args], label=label)
                    )
                if not facts:
                    record.unrelated.append([arg - firsts[doc] for arg in pair])
            yield from ((side, record) for (_, side), record in labelled.items())

    def _tokenise(self, record: Record) -> Doc:
        with at(record.place):
            return make_doc(record, self.nlp)

    def _note_names(self, docs: list[Doc]) -> None:
        for doc in docs[: max(20 - len(self.names_seen), 0)]:
            self.names_seen.update(each.text for each in doc.ents or (t for t in doc if t.is_title))

    def _facts(self, pair: list[int], keys: list[str]) -> list[tuple[list[int], str]]:
        facts = []
        for head, tail in (pair, pair[::-1]):
            for label in self.knowledge.facts.get((keys[head], keys[tail]), ()):
                facts.append(([head, tail], label))
                self.found.add((keys[head], label, keys[tail]))
        return facts

    def _side(self, keys: list[str], facts: list[tuple[list[int], str]]) -> int | None:
        """Where a mention goes, or None to leave it unknown. A pair always goes the same way.

        The table's silence about two entities says nothing unless it knows one of them.
        """
        pair = tuple(keys)
        if pair not in self._sides:
            is_wanted = self.n_negative < self.negatives * (self.n_positive + FREE_NEGATIVES)
            if not facts and not (
                is_wanted and keys[0] != keys[1] and self.knowledge.ids & {*keys}
            ):
                return None
            label = facts[0][1] if facts else None
            before = self._n_pairs[label]
            self._n_pairs[label] += 1
            # A label's first pair goes to the training set, and its second to the dev set.
            is_due = before > 0 and (before - 1) * self.dev_share % 1 < self.dev_share - 1e-9
            self._sides[pair] = DEV if is_due else TRAIN
        self.n_positive += bool(facts)
        self.n_negative += not facts
        return self._sides[pair]

    def coverage(self) -> dict[str, tuple[int, int]]:
        """For each label, how many of its facts were found, and how many there are."""
        found = Counter(label for _, label, _ in self.found)
        known = Counter(label for labels in self.knowledge.facts.values() for label in labels)
        return {label: (found[label], total) for label, total in sorted(known.items())}


def label_corpus(
    pipeline: str,
    texts: Path,
    table: Path,
    output: Path,
    *,
    dev: Path | None = None,
    dev_share: float = 0.1,
    negatives: float = 2.0,
    max_sentences: int = 1,
    overwrite: bool = False,
) -> Labeller:
    """Write a training corpus, and beside it a note from which training rebuilds the finder."""
    paths = check_outputs([texts, table], [output, dev], SUFFIXES, overwrite)
    if not 0 < dev_share < 1:
        raise RelexError(f"The dev set's share must lie between 0 and 1, not {dev_share}.")
    nlp, knowledge = load_pipeline(pipeline), read_facts(table)
    labeller = Labeller(nlp, knowledge, negatives, dev_share if dev else 0, max_sentences)
    with ExitStack() as stack:
        writers = [stack.enter_context(record_writer(path, nlp)) for path in paths]
        for side, record in labeller(progress(read_texts(texts), "Labelling")):
            writers[side](record)
        if not labeller.found:
            raise RelexError(
                f"No fact of {table} was found in {texts}. Both of its names must stand in one "
                f"sentence. The table has {listing(name.text for name in knowledge.names[:6])}; "
                f"the texts have {listing(labeller.names_seen, 6)}."
            )
        source = str(Path(pipeline).resolve()) if Path(pipeline).exists() else pipeline
        note = {"pipeline": source if recognisers(nlp) else None, "names": knowledge.names}
        stack.enter_context(writing(note_path(output))).write_text(json.dumps(note))
    return labeller


def _unlabelled(record: Record, spans: list) -> Record:
    meta = record.meta if isinstance(record.meta, dict | None) else {"meta": record.meta}
    return Record(
        id=record.id,
        text=record.text,
        tokens=record.tokens,
        spans=spans,
        complete=False,
        meta={**(meta or {}), "labelled_by": "distant supervision"},
    )
