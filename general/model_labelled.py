"""The sentences that a language model has written, and its labels for public text."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from spacy.tokens import Doc

from spacy_relex.corpus.record import Record

from .labels import Mention, Triple, make_record, overlap

FOLDER = Path(__file__).parent
LETTERS = {
    "P": "PERSON",
    "O": "ORG",
    "G": "GPE",
    "L": "LOC",
    "F": "FAC",
    "N": "NORP",
    "R": "PRODUCT",
    "W": "WORK_OF_ART",
    "E": "EVENT",
}
MARK = re.compile(r"\[([^\[\]|]+)\|([A-Z])(\d+)\]")
#: Mentions that no recogniser finds, and `entity_resolver` adds.
ANAPHOR = re.compile(r"(?i:s?he|his|hers?|him|its?)|[Tt]he [a-z]+")
#: A recogniser's span stands for a mention if they share this much of the longer one.
LEAST_OVERLAP = 0.6


class Sentence(NamedTuple):
    """A text with all its relations."""

    text: str
    mentions: list[Mention]
    triples: list[Triple]

    def words(self, mention: Mention) -> str:
        """A mention's text."""
        return self.text[mention[0] : mention[1]]

    def to_record(self) -> Record:
        """The sentence as a record.

        A relation is labelled at one mention of an entity. Beside a lone name, a pronoun is most
        often that entity too, so what one of the two has is left unknown for the other.
        """
        unknown: set[frozenset[Mention]] = set()
        for head, _, tail in self.triples:
            for own, other in ((head, tail), (tail, head)):
                alike = [each for each in self.mentions if each[2] == own[2] and each != other]
                if sum(not ANAPHOR.fullmatch(self.words(each)) for each in alike) <= 1:
                    unknown.update(frozenset((each, other)) for each in alike)
        related = {frozenset(triple[::2]) for triple in self.triples}
        if unknown <= related:
            return make_record(self.text, self.mentions, self.triples)
        pairs = combinations(self.mentions, 2)
        unrelated = [pair for pair in pairs if frozenset(pair) not in unknown | related]
        return make_record(self.text, self.mentions, self.triples, unrelated, complete=False)


def read_written(folder: str) -> Iterator[tuple[int, Sentence]]:
    """Each sentence in a folder, with its line's number. A mention is `[text|TypeNumber]`."""
    for path in sorted(FOLDER.glob(f"{folder}/*.txt")):
        for number, line in enumerate(path.read_text("utf-8").splitlines()):
            marked, _, relations = line.partition(" =>")
            text, mentions = "", {}
            for before, words, letter, name in zip(*[iter(MARK.split(marked))] * 4, strict=False):
                text += before + words
                mentions[name] = len(text) - len(words), len(text), LETTERS[letter]
            yield number, _parse(MARK.sub(r"\1", marked), mentions, relations)


def read_labelled(source: str, texts: Sequence[str]) -> Iterator[tuple[int, Sentence]]:
    """Each labelled sentence of a public corpus, with the number of its text.

    A line has that number, the sentence's characters, its spans, and their relations.
    """
    for line in (FOLDER / f"labelled/{source}.tsv").read_text("utf-8").splitlines():
        number, start, end, spans, relations = line.split("\t")
        mentions = {
            str(name): (int(first), int(last), LETTERS[letter])
            for name, (first, letter, last) in enumerate(re.findall(r"(\d+)(\w)(\d+)", spans), 1)
        }
        yield int(number), _parse(texts[int(number)][int(start) : int(end)], mentions, relations)


def _parse(text: str, mentions: dict[str, Mention], relations: str) -> Sentence:
    parts = (each.split() for each in relations.split(";") if each.strip())
    triples = [(mentions[head], label, mentions[tail]) for head, label, tail in parts]
    return Sentence(text, list(mentions.values()), triples)


def with_other_names(sentences: Sequence[Sentence], rng: random.Random) -> Iterator[Sentence]:
    """The sentences again, each name swapped for one that has the same roles elsewhere.

    A model then can't learn a sentence's answer from its names.
    """

    def roles(sentence: Sentence, mention: Mention) -> tuple:
        own = {(each[1], each[0] == mention) for each in sentence.triples if mention in each}
        return mention[2], frozenset(() if mention[2] == "PERSON" else own)

    names = defaultdict(list)
    for sentence in sentences:
        for mention in sentence.mentions:
            if not ANAPHOR.fullmatch(words := sentence.words(mention)):
                names[roles(sentence, mention)].append(words)
    for sentence in sentences:
        text, done, moved, chosen = "", 0, {}, dict[str, str]()
        for mention in sorted(sentence.mentions):
            if not ANAPHOR.fullmatch(words := sentence.words(mention)):
                words = chosen.setdefault(words, rng.choice(names[roles(sentence, mention)]))
            text += sentence.text[done : mention[0]] + words
            moved[mention], done = (len(text) - len(words), len(text), mention[2]), mention[1]
        yield _move(sentence, text + sentence.text[done:], [*moved.values()], moved)


def with_recognised_spans(sentence: Sentence, doc: Doc) -> Sentence:
    """The sentence as a recogniser has seen it, mistakes included. Its pronouns stay."""
    found = [(each.start_char, each.end_char, each.label_) for each in doc.ents]
    moved = {}
    for mention in sentence.mentions:
        touched = [each for each in found if overlap(each, mention)]
        if not touched and ANAPHOR.fullmatch(sentence.words(mention)):
            moved[mention] = mention
        for each in touched:
            longer = max(each[1] - each[0], mention[1] - mention[0])
            if overlap(each, mention) >= LEAST_OVERLAP * longer:
                moved[mention] = each
    return _move(sentence, sentence.text, sorted({*found, *moved.values()}), moved)


def _move(
    sentence: Sentence, text: str, mentions: list[Mention], moved: dict[Mention, Mention]
) -> Sentence:
    triples = [
        (moved[head], label, moved[tail])
        for head, label, tail in sentence.triples
        if head in moved and tail in moved
    ]
    return Sentence(text, mentions, triples)
