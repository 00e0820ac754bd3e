"""From the relations in many texts to one ranked row for each fact."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from spacy.tokens import Doc

from .layout import find_passages
from .names import entity_key, fact_key
from .relation import get_relations

N_EVIDENCE = 3


class Mention(NamedTuple):
    """A relation as plain values."""

    label: str
    keys: tuple[str, ...]
    names: tuple[str, ...]
    types: tuple[str, ...]
    score: float
    sentence: str

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        """The reverse of `_asdict`, after JSON has turned its tuples into lists."""
        mention = cls(**fields)
        return mention._replace(
            keys=tuple(mention.keys), names=tuple(mention.names), types=tuple(mention.types)
        )


@dataclass
class Fact:
    """
    names: Each argument's most frequent name. `keys` are the ids that they are compared by.
    score: That of its best mention.
    count: How many times it is stated.
    evidence: The best distinct sentences that state it.
    """

    label: str
    keys: tuple[str, ...]
    types: tuple[str, ...]
    names: tuple[str, ...] = ()
    score: float = 0.0
    count: int = 0
    evidence: list[str] = field(default_factory=list)


def find_facts(docs: Iterable[Doc], symmetric: Collection[str] = ()) -> list[Fact]:
    """The facts in annotated Docs, best first. Mentions are merged by `kb_id`, or else by name."""
    return merge_mentions((each for doc in docs for each in mentions_of(doc)), symmetric)


def mentions_of(doc: Doc) -> list[Mention]:
    relations = get_relations(doc)
    passages = find_passages(doc, [relation.args for relation in relations])
    return [
        Mention(
            relation.label,
            keys=tuple(map(entity_key, relation.args)),
            names=tuple(arg.text for arg in relation.args),
            types=tuple(arg.label_ for arg in relation.args),
            score=relation.score,
            sentence=passage.text.strip(),
        )
        for relation, passage in zip(relations, passages, strict=True)
    ]


def merge_mentions(mentions: Iterable[Mention], symmetric: Collection[str] = ()) -> list[Fact]:
    facts: dict[tuple[str, ...], Fact] = {}
    best: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for mention in mentions:
        key = fact_key(mention.label, mention.keys, symmetric)
        fact = facts.setdefault(key, Fact(mention.label, mention.keys, mention.types))
        fact.count += 1
        fact.score = max(fact.score, mention.score)
        sentences = best[key]
        sentences[mention.sentence] = max(mention.score, sentences.get(mention.sentence, 0))
        fact.evidence = sorted(sentences, key=sentences.__getitem__, reverse=True)[:N_EVIDENCE]
        best[key] = {sentence: sentences[sentence] for sentence in fact.evidence}
        for entity, name in zip(mention.keys, mention.names, strict=True):
            names[entity][name] += 1
    for fact in facts.values():
        fact.names = tuple(names[entity].most_common(1)[0][0] for entity in fact.keys)
    return sorted(facts.values(), key=lambda fact: (-fact.score, -fact.count))
