"""From the relations in many texts to one ranked row for each fact."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from spacy.tokens import Doc

from ..doc.layout import find_passages
from ..doc.storage import get_relations
from .names import entity_key, fact_key

N_EVIDENCE = 3


class RelationMention(NamedTuple):
    """One statement of a relation in a text, as plain values that can outlive the Doc."""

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
    """A relation between entities, with all its mentions merged.

    Attributes:
        label: The relation's label.
        keys: Each argument's `kb_id`, or else its normalised name.
        types: Each argument's entity type.
        names: Each argument's most frequent name.
        score: That of the best mention.
        count: The number of mentions.
        evidence: The three best distinct sentences that state it.

    Example:
        >>> [fact] = find_facts([doc])
        >>> fact.keys, fact.evidence
        (('ada byron', 'acme'), ['Ada Byron joined Acme in May.'])
    """

    label: str
    keys: tuple[str, ...]
    types: tuple[str, ...]
    names: tuple[str, ...] = ()
    score: float = 0.0
    count: int = 0
    evidence: list[str] = field(default_factory=list)


def find_facts(docs: Iterable[Doc], symmetric: Collection[str] = ()) -> list[Fact]:
    """The facts in annotated Docs, best first. Mentions are merged by `kb_id`, or else by name.

    Args:
        docs: Docs that have relations.
        symmetric: The labels without a direction.

    Example:
        >>> [(fact.label, fact.names, fact.count) for fact in find_facts([doc, doc])]
        [('works_for', ('Ada Byron', 'Acme'), 2)]
    """
    return merge_mentions((each for doc in docs for each in mentions_of(doc)), symmetric)


def mentions_of(doc: Doc) -> list[RelationMention]:
    """The Doc's relations as plain values, each with the sentences that state it."""
    relations = get_relations(doc)
    passages = find_passages(doc, [relation.args for relation in relations])
    return [
        RelationMention(
            relation.label,
            keys=tuple(map(entity_key, relation.args)),
            names=tuple(arg.text for arg in relation.args),
            types=tuple(arg.label_ for arg in relation.args),
            score=relation.score,
            sentence=passage.text.strip(),
        )
        for relation, passage in zip(relations, passages, strict=True)
    ]


def merge_mentions(
    mentions: Iterable[RelationMention], symmetric: Collection[str] = ()
) -> list[Fact]:
    """One fact for each label and tuple of entities, best first."""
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
