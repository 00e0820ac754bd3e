"""Distant supervision: label the mentions in plain text from a table of known facts."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..candidates.rules import Rules
from ..candidates.suggesters import suggest_nearby
from ..corpus.docs import make_doc, span_record
from ..corpus.files import SUFFIXES
from ..corpus.record import Record, RelationRecord, record_batches
from ..corpus.split import DEV, DevSplit
from ..corpus.texts import read_texts
from ..doc.layout import Layout
from ..facts.names import entity_key
from ..pipeline.components import recognisers
from ..pipeline.loading import load_pipeline
from ..pipeline.mention_finder import DISTANT_META, MentionFinder, mentions_path
from ..util.errors import RelexError, at, listing
from ..util.files import check_outputs, writing
from ..util.streams import progress
from .knowledge import KnowledgeBase, read_facts
from .output import corpus_writer

MAX_DISTANCE = 64
#: The quota of negatives starts as if this many facts had been found, so the first texts give some.
FREE_NEGATIVES = 20


class PairMention(NamedTuple):
    """Two spans of a text, the ids of their entities, and the facts between them."""

    pair: tuple[str, str]
    args: list[int]
    relations: list[dict[str, Any]]

    @property
    def label(self) -> str | None:
        """The label of the first of its facts, or None for a negative."""
        return self.relations[0]["label"] if self.relations else None


@dataclass
class Labeller:
    """Labels a stream of texts from a table of facts, and counts what it has found.

    Attributes:
        nlp: Its recogniser finds the mentions. Without one, the table's names are matched.
        knowledge: The table.
        negatives: The most pairs without a fact to label, for each mention of a fact.
        split: Assigns texts and entity pairs to the training set and the dev set.
        max_sentences: The most sentences that a pair may be spread over.
    """

    nlp: Language
    knowledge: KnowledgeBase
    negatives: float = 2.0
    split: DevSplit = field(default_factory=DevSplit)
    max_sentences: int = 1

    found: set[tuple[str, str, str]] = field(default_factory=set)
    n_positive: int = 0
    n_negative: int = 0
    #: Mentions of facts that stay unknown, as their pair and their text are on different sides.
    n_withheld: int = 0
    names_seen: set[str] = field(default_factory=set)

    def __call__(self, records: Iterable[Record]) -> Iterator[tuple[int, Record]]:
        """The side, `TRAIN` or `DEV`, and the record of each text that has a labelled pair."""
        recogniser = self.nlp if recognisers(self.nlp) else None
        finder = MentionFinder(self.nlp).configure(self.knowledge.names, recogniser)
        rules = Rules(
            arity=2,
            types={},
            max_sentences=self.max_sentences,
            max_distance=MAX_DISTANCE,
            max_tokens=0,
        )
        for batch in record_batches(records):
            docs = list(map(self._tokenise, batch))
            mentions = finder.find(docs)
            self._note_names(docs, mentions)
            layout = Layout(docs, mentions)
            keys = list(map(entity_key, layout.spans))
            pairs = suggest_nearby(layout, rules)
            owners = layout.span_docs[pairs[:, 0]]
            firsts = layout.span_docs.searchsorted(owners).tolist()
            by_doc: dict[int, list[PairMention]] = defaultdict(list)
            for doc, first, (one, other) in zip(
                owners.tolist(), firsts, pairs.tolist(), strict=True
            ):
                args = [one - first, other - first]
                relations = self._relations(keys[one], keys[other], args)
                pair = min(keys[one], keys[other]), max(keys[one], keys[other])
                if self._is_wanted(pair, relations):
                    by_doc[doc].append(PairMention(pair, args, relations))
            for doc, found in by_doc.items():
                side, kept = self._assign_side(batch[doc].text, found)
                if kept:
                    yield side, _record(batch[doc], mentions[doc], kept)

    def _tokenise(self, record: Record) -> Doc:
        with at(record.place):
            return make_doc(record, self.nlp)

    def _note_names(self, docs: list[Doc], mentions: list[list[Span]]) -> None:
        if not self.found and len(self.names_seen) < 20:
            for doc, spans in zip(docs[:20], mentions, strict=False):
                self.names_seen.update(
                    map(str, spans or (token for token in doc if token.is_title))
                )

    def _relations(self, one: str, other: str, args: list[int]) -> list[dict[str, Any]]:
        relations = []
        for pair, step in (((one, other), 1), ((other, one), -1)):
            for label in self.knowledge.facts.get(pair, ()):
                relations.append({"args": args[::step], "label": label})
                self.found.add((label, *pair))
        return relations

    def _is_wanted(self, pair: tuple[str, str], facts: list[dict[str, Any]]) -> bool:
        """Whether to label a mention, or leave it unknown. A negative pair stays one.

        The table's silence about two entities says nothing unless it knows one of them.
        """
        if not (facts or pair in self.split.of_pairs):
            has_room = self.n_negative < self.negatives * (self.n_positive + FREE_NEGATIVES)
            if not has_room or pair[0] == pair[1] or self.knowledge.ids.isdisjoint(pair):
                return False
        if facts:
            self.n_positive += 1
        else:
            self.n_negative += 1
        return True

    def _assign_side(self, text: str, found: list[PairMention]) -> tuple[int, list[PairMention]]:
        """A text's side, and the mentions to label there. Pairs of the other side stay unknown."""
        side = self.split.assign(text, {each.pair: each.label for each in found})
        for each in (each for each in found if self.split.of_pairs[each.pair] != side):
            if each.relations:
                self.n_positive -= 1
                self.n_withheld += 1
            else:
                self.n_negative -= 1
        return side, [each for each in found if self.split.of_pairs[each.pair] == side]

    def coverage(self) -> dict[str, tuple[int, int]]:
        """For each label, how many of its facts were found, and how many there are."""
        found = Counter(label for label, *_ in self.found)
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
    """Make a training corpus from texts and known facts, as `spacy-relex label --kb` does.

    Beside the output, a `.mentions.json` file tells training how the mentions were found.

    Args:
        pipeline: A pipeline with a recogniser, or one such as "blank:en" to match the table's
            names.
        texts: A file or folder of texts.
        table: The facts, with the columns head, label and tail.
        output: A `.jsonl` or `.spacy` file.
        dev: Split off a dev set into this file.
        dev_share: The dev set's share of each label's entity pairs.
        negatives: The most pairs without a fact to label, for each mention of a fact.
        max_sentences: The most sentences that a pair may be spread over.
        overwrite: Replace files that exist.

    Returns:
        An object whose `coverage()` gives each label's number of found and of known facts.

    Example:
        >>> paths = Path("texts.txt"), Path("facts.csv"), Path("distant.jsonl")
        >>> label_corpus("blank:en", *paths).coverage()
        {'works_for': (1, 1)}
    """
    paths = check_outputs([texts, table], [output, dev], SUFFIXES, overwrite)
    split = DevSplit(dev_share if dev else None)
    nlp, knowledge = load_pipeline(pipeline), read_facts(table)
    labeller = Labeller(nlp, knowledge, negatives, split, max_sentences)
    with corpus_writer(paths, nlp, DISTANT_META) as write:
        for side, record in labeller(progress(read_texts(texts, paths), "Labelling")):
            write(side, record)
        if not labeller.found:
            raise RelexError(
                f"No fact of {table} was found in {texts}. Both of its names must stand in one "
                f"sentence. The table has {listing(name.text for name in knowledge.names[:6])}; "
                f"the texts have {listing(labeller.names_seen, 6)}."
            )
        if dev and DEV not in (split.of_pairs[min(pair), max(pair)] for _, *pair in labeller.found):
            raise RelexError(
                f"{texts}: no fact is left for the dev set, since a text and its pairs stay on one "
                "side. Give more texts, or shorter ones."
            )
        source = str(Path(pipeline).resolve()) if Path(pipeline).exists() else pipeline
        note = {"pipeline": source if recognisers(nlp) else None, "names": knowledge.names}
        with writing(mentions_path(output)) as temporary:
            temporary.write_text(json.dumps(note))
    return labeller


def _record(record: Record, spans: list[Span], found: list[PairMention]) -> Record:
    return Record(
        id=record.id,
        text=record.text,
        tokens=record.tokens,
        spans=list(map(span_record, spans)),
        relations=[RelationRecord(**fields) for each in found for fields in each.relations],
        unrelated=[each.args for each in found if not each.relations],
        complete=False,
        meta=record.meta,
    )
