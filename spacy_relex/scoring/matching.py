"""When a predicted relation is the same as an annotated one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property

from spacy.tokens import Doc, Span
from spacy.training import Example

from ..doc.mentions import get_mentions
from ..doc.relation import Relation, offsets
from ..doc.spans import entity_type, gold_spans
from ..doc.storage import (
    get_annotated_for,
    get_entity_relations,
    get_relations,
    get_unrelated,
    is_complete,
)
from ..facts.entities import identify_entity, is_linked

#: A label, and what identifies each argument.
Key = tuple[str, tuple]


def make_annotated_test(reference: Doc) -> Callable[[Sequence[Span], str], bool]:
    """A function that tells whether this Doc has the right answer for a tuple and a label."""
    if is_complete(reference):
        return lambda args, label: True
    labels, relations = get_annotated_for(reference), get_relations(reference)
    listed = {(frozenset(offsets(each.args)), each.label) for each in relations}
    # Where only some labels were looked for, a tuple with a relation may have others too.
    settled = [*get_unrelated(reference), *(each.args for each in relations if not labels)]
    known = {frozenset(offsets(args)) for args in settled}

    def is_annotated(args: Sequence[Span], label: str) -> bool:
        places = frozenset(offsets(args))
        return label in labels or places in known or (places, label) in listed

    return is_annotated


def scorable_predictions(example: Example) -> list[Relation]:
    """The predicted relations whose right answer is known."""
    is_annotated = make_annotated_test(example.reference)
    return [
        each for each in get_relations(example.predicted) if is_annotated(each.args, each.label)
    ]


class Matcher:
    """Gives an Example's relations keys, which a right prediction shares with a gold relation.

    Arguments are compared by their offsets. In a text that was annotated between entities, they
    are compared by their entities, so that any two mentions will do.

    Args:
        predicted: The pipeline's Doc.
        reference: Its annotated twin.
        symmetric: The labels without a direction.
        types: If given, the arguments' entity types must match too, after it has renamed them.
        by_entity: Compare by entities, however the text was annotated.
    """

    def __init__(
        self,
        predicted: Doc,
        reference: Doc,
        symmetric: Collection[str] = (),
        types: Mapping[str, str] | None = None,
        *,
        by_entity: bool = False,
    ) -> None:
        self.predicted, self.reference = predicted, reference
        self.symmetric, self.types = symmetric, types
        self._facts = get_entity_relations(reference)
        self.by_entity = by_entity or self._facts is not None
        self._is_annotated = make_annotated_test(reference)

    @cached_property
    def gold(self) -> dict[Key, Relation | None]:
        """The annotated relations. A fact whose entity has no mention has only its key."""
        gold: dict[Key, Relation | None] = {
            self.key(label, ids): None for ids, label in self._facts or ()
        }
        identify = identify_entity if self.by_entity else self._place
        for each in get_relations(self.reference):
            names = [identify(arg) for arg in each.args]
            if not (self.by_entity and len(set(names)) < len(names)):
                gold[self.key(each.label, names)] = each
        return gold

    @cached_property
    def found(self) -> dict[Key, Relation]:
        """The predicted relations whose right answer is known. Of equal ones, the best."""
        found = {}
        for each in sorted(get_relations(self.predicted), key=lambda each: each.score):
            names = [self.identify(arg) for arg in each.args]
            if self.is_known(each.args, names, each.label):
                found[self.key(each.label, names)] = each
        return found

    def key(self, label: str, names: Sequence) -> Key:
        """The key of a relation whose arguments are identified by these values, in role order."""
        return label, tuple(sorted(names) if label in self.symmetric else names)

    def is_known(self, args: Sequence[Span], names: Sequence, label: str) -> bool:
        """Whether the annotation tells if this prediction is right. `names` identify its `args`."""
        if self.by_entity and (None in names or len(set(names)) < len(names)):
            return False
        return self.key(label, names) in self.gold or self._is_annotated(args, label)

    def identify(self, span: Span) -> tuple | str | None:
        """What a predicted argument is compared by.

        That is None for an entity that the corpus has left without an id, and so out of its facts.
        """
        if not self.by_entity:
            return self._place(span)
        own = identify_entity(span)
        if not (gold := self._gold_mentions.get(self._place(span))):
            # A pronoun, or a name with other boundaries, goes with its entity's other mentions.
            return self._gold_entities.get(own, f"unmatched {own}")
        return gold.get(own, next(iter(gold.values())))

    def _place(self, span: Span) -> tuple:
        place = span.start_char, span.end_char
        return place if self.types is None else (*place, entity_type(span, self.types))

    @cached_property
    def _gold_mentions(self) -> dict[tuple, dict[str, str | None]]:
        """The entities that are mentioned at each place, each with what `identify` gives for it."""
        mentions: dict[tuple, dict[str, str | None]] = defaultdict(dict)
        for span in all_mentions(self.reference):
            entity = identify_entity(span)
            has_answers = self._facts is None or is_linked(span)
            mentions[self._place(span)][entity] = entity if has_answers else None
        return mentions

    @cached_property
    def _gold_entities(self) -> dict[str, str | None]:
        """For each predicted entity, the gold one that most of its mentions belong to."""
        votes: dict[str, Counter[str | None]] = defaultdict(Counter)
        for span in all_mentions(self.predicted):
            if gold := self._gold_mentions.get(self._place(span)):
                votes[identify_entity(span)].update(gold.values())
        return {entity: counts.most_common(1)[0][0] for entity, counts in votes.items()}


def all_mentions(doc: Doc) -> list[Span]:
    """The Doc's spans, its relations' arguments, and the mentions that a resolver has added."""
    return [*gold_spans(doc), *(each.span for each in get_mentions(doc) if each.is_added)]


def match_examples(
    examples: Iterable[Example],
    symmetric: Collection[str] = (),
    types: Mapping[str, str] | None = None,
    *,
    by_entity: bool = False,
) -> list[Matcher]:
    """A `Matcher` for each example."""
    return [
        Matcher(each.predicted, each.reference, symmetric, types, by_entity=by_entity)
        for each in examples
    ]
