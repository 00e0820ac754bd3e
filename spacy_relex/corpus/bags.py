"""`spacy-relex.Bags.v1`: a corpus as one Example for each bag.

spaCy shuffles and batches Examples, so only what lies in one Example is sure to stay together.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, permutations, product
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..doc.layout import Layout
from ..doc.record_fields import record_id, record_meta, set_record_fields
from ..doc.relation import Relation, offsets
from ..doc.spans import gold_spans, set_spans
from ..doc.storage import (
    get_entity_relations,
    get_relations,
    get_unrelated,
    is_complete,
    set_complete,
    set_relations,
    set_unrelated,
)
from ..facts.entities import identify_entity
from ..facts.names import entity_key
from .reader import make_examples, read_words, require_path


@dataclass
class Instance:
    """One mention of a tuple of entities: a member of a bag.

    Attributes:
        passage: The sentences from its first argument to its last.
        spans: All gold spans in those.
        args: The tuple itself.
        relations: Its gold relations. A negative has none.
    """

    passage: Span
    spans: list[Span]
    args: Sequence[Span]
    relations: list[Relation]


@dataclass
class Bag:
    """A sample of the `n_seen` instances that mention one tuple of entities."""

    instances: list[Instance] = field(default_factory=list)
    n_seen: int = 0


def create_bags(
    path: Path | None, annotate: Sequence[str] = (), max_size: int = 32
) -> Callable[[Language], Iterable[Example]]:
    """Reads a corpus as one Example for each bag: all mentions of the same entities.

    `path` and `annotate` are those of `Corpus`.

    Args:
        max_size: A bag of more mentions is sampled, anew at each reading of the corpus.
    """
    return partial(_read_bags, require_path(path), annotate, max_size)


def _read_bags(
    path: Path, annotate: Sequence[str], max_size: int, nlp: Language
) -> Iterator[Example]:
    return make_examples(bag_docs(read_words(path, nlp), max_size), path, nlp, annotate=annotate)


def bag_docs(docs: Iterable[Doc], max_size: int) -> Iterator[Doc]:
    """A Doc for each set of entities, made of the sentences that mention them, in random order."""
    bags: dict[tuple[str, ...], Bag] = defaultdict(Bag)
    for doc in docs:
        for instance in _instances(doc):
            bag = bags[tuple(sorted(map(entity_key, instance.args)))]
            bag.n_seen += 1
            if len(bag.instances) < max_size:
                bag.instances.append(instance)
            elif (place := random.randrange(bag.n_seen)) < max_size:  # Reservoir sampling.
                bag.instances[place] = instance
    return (_join(bag.instances) for bag in random.sample(list(bags.values()), len(bags)))


def _instances(doc: Doc) -> Iterator[Instance]:
    """The tuples whose answer is known.

    In a complete Doc, those are all pairs that are no further apart than one of its relations.
    """
    layout = Layout([doc], [gold_spans(doc)])
    sentences = layout.sentence_of(layout.bounds - np.arange(2)).tolist()
    extent = dict(zip(offsets(layout.spans), sentences, strict=True))
    by_sentence = defaultdict(list)
    for span, (first, _) in zip(layout.spans, sentences, strict=True):
        by_sentence[first].append(span)

    unrelated = list(get_unrelated(doc))
    if is_complete(doc):
        firsts = [[extent[at][0] for at in offsets(rel.args)] for rel in get_relations(doc)]
        reach = max((max(each) - min(each) for each in firsts), default=0)
        for number, spans in list(by_sentence.items()):
            later = (span for step in range(reach) for span in by_sentence[number + 1 + step])
            unrelated += [*combinations(spans, 2), *product(spans, later)]
    tuples: dict[frozenset, tuple[Sequence[Span], list[Relation]]]
    tuples = {frozenset(offsets(args)): (args, []) for args in unrelated}
    for relation in _on_all_mentions(doc, unrelated):
        tuples.setdefault(frozenset(offsets(relation.args)), (relation.args, []))[1].append(
            relation
        )

    for places, (args, relations) in tuples.items():
        first, last = min(extent[at][0] for at in places), max(extent[at][1] for at in places)
        passage = layout.span(*layout.sentence_starts[[first, last + 1]])
        inside = (span for number in range(first, last + 1) for span in by_sentence[number])
        yield Instance(
            passage, [span for span in inside if span.end <= passage.end], args, relations
        )


def _on_all_mentions(doc: Doc, pairs: Iterable[Sequence[Span]]) -> list[Relation]:
    """The Doc's relations. Those between entities are put on these pairs of mentions too."""
    relations = get_relations(doc)
    if get_entity_relations(doc) is None:
        return relations
    labels = defaultdict(list)
    for each in relations:
        labels[*map(identify_entity, each.args)].append(each.label)
    ordered = (args for pair in pairs for args in permutations(pair))
    further = (
        Relation(args, label) for args in ordered for label in labels[*map(identify_entity, args)]
    )
    return list(dict.fromkeys([*relations, *further]))


def _join(instances: Sequence[Instance]) -> Doc:
    """The passages end to end. Only the bag's own tuples are known in it."""
    tokens = [(token, each.passage) for each in instances for token in each.passage]
    has_parse = all(each.passage.doc.has_annotation("DEP") for each in instances)
    has_tags = all(each.passage.doc.has_annotation("TAG") for each in instances)
    starts: list = [token.i == passage.start or token.is_sent_start for token, passage in tokens]
    doc = Doc(
        instances[0].passage.vocab,
        words=[token.text for token, _ in tokens],
        spaces=[bool(token.whitespace_) or token.i == passage.end - 1 for token, passage in tokens],
        tags=[token.tag_ for token, _ in tokens] if has_tags else None,
        heads=[i + token.head.i - token.i for i, (token, _) in enumerate(tokens)]
        if has_parse
        else None,
        deps=[token.dep_ for token, _ in tokens] if has_parse else None,
        sent_starts=None if has_parse else starts,
    )
    spans: list[Span] = []
    relations, unrelated, start = [], [], 0
    for instance in instances:
        move = partial(_move, doc, start - instance.passage.start)
        spans += move(instance.spans)
        relations += [Relation(move(each.args), each.label) for each in instance.relations]
        unrelated += [] if instance.relations else [move(instance.args)]
        start += len(instance.passage)
    set_spans(doc, spans)
    set_relations(doc, relations)
    set_unrelated(doc, unrelated)
    set_complete(doc, False)
    first = instances[0].passage.doc
    set_record_fields(doc, id=record_id(first), meta=record_meta(first), own_tokens=True)
    return doc


def _move(doc: Doc, shift: int, spans: Iterable[Span]) -> tuple[Span, ...]:
    return tuple(
        Span(doc, each.start + shift, each.end + shift, each.label, kb_id=each.kb_id)
        for each in spans
    )
