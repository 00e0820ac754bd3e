"""Which entities a reader has in mind at each point of a text (Lappin and Leass 1994)."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from spacy.tokens import Token

from .groups import Group
from .syntax import SUBJECTS, phrase_head

#: What a mention adds to its entity's salience, by its grammatical role.
MAIN_SUBJECT, SUBJECT, POSSESSOR, OBJECT, OTHER, MODIFIER = 3.0, 2.0, 1.2, 1.2, 0.7, 0.3
#: The share of its salience that an entity keeps from one sentence to the next.
DECAY = 0.5
#: Only this many of the latest entities can be referred to, which keeps the time linear.
MAX_IN_MIND = 30


@dataclass
class _Trace:
    salience: float
    sentence: int


class Discourse:
    """The entities that have been mentioned so far, each with a salience that fades."""

    def __init__(self) -> None:
        self._traces: dict[Group, _Trace] = {}
        #: How often each entity has been mentioned.
        self.counts: Counter[Group] = Counter()
        #: The entity of each mention, by the number of its head token.
        self.referents: dict[int, Group] = {}
        #: The subject of each sentence's main clause, by the sentence's number.
        self.topics: dict[int, Token] = {}

    def mention(self, group: Group, head: Token, sentence: int) -> None:
        """Take note of a mention."""
        weight = role_weight(head)
        salience = self.salience(group, sentence) + weight
        self._traces.pop(group, None)
        self._traces[group] = _Trace(salience, sentence)
        if len(self._traces) > MAX_IN_MIND:
            # The text's main character stays in mind through any digression.
            oldest, second, *_ = self._traces
            del self._traces[min(oldest, second, key=self.counts.__getitem__)]
        self.counts[group] += 1
        self.referents[head.i] = group
        if weight == MAIN_SUBJECT:
            self.topics.setdefault(sentence, head)

    def salience(self, group: Group, sentence: int) -> float:
        """How much an entity is in mind in this sentence."""
        trace = self._traces.get(group)
        return trace.salience * DECAY ** (sentence - trace.sentence) if trace else 0.0

    def sentences_since(self, group: Group, sentence: int) -> int:
        """How long ago one of the entities in mind was last mentioned."""
        return sentence - self._traces[group].sentence

    def in_mind(self) -> Iterable[Group]:
        """The entities that can be referred to."""
        return self._traces.keys()


def role_weight(head: Token) -> float:
    """How prominent a mention is. One of two conjuncts is less so than a whole phrase."""
    phrase = phrase_head(head)
    role = phrase.dep_
    if role in SUBJECTS:
        verb = phrase.head
        is_main = verb.dep_ == "ROOT" or (verb.dep_ == "conj" and verb.head.dep_ == "ROOT")
        weight = MAIN_SUBJECT if is_main else SUBJECT
    elif role in ("dobj", "dative", "attr", "ROOT"):
        weight = OBJECT
    else:
        weight = {"poss": POSSESSOR, "compound": MODIFIER, "nmod": MODIFIER}.get(role, OTHER)
    return weight / 2 if head.dep_ == "conj" else weight


def clear_winner(scores: dict[Group, float], margin: float) -> Group | None:
    """The entity with the best score, if that is `margin` times the next one's."""
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    is_open = len(ranked) > 1 and scores[ranked[0]] < margin * scores[ranked[1]]
    return ranked[0] if ranked and not is_open else None
