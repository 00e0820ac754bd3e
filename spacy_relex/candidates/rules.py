"""The rules for which tuples of spans are scored, and how they are learned from a corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ..util.errors import RelexError
from ..util.escaping import unescape

Setup = Literal["given", "table", "tokens"]

# The rules cover these shares of the gold relations. The last few would multiply the candidates.
SENTENCES_QUANTILE = 0.98
DISTANCE_QUANTILE = 0.995
# A small corpus understates how far apart arguments can be.
LEAST_DISTANCE = 16


@dataclass(frozen=True)
class Rules:
    """Which tuples of spans are candidates. A trained component has them as `schema.rules`.

    Attributes:
        arity: The number of arguments.
        types: For each label, the entity types that its arguments may have, in role order. A label
            that isn't listed takes any.
        max_sentences: The most sentences that the arguments may be spread over.
        max_distance: The most tokens between the first argument and the last.
        max_tokens: A window that is longer is narrowed around the arguments.
        spans: What a model that predicts types pairs up: the "given" spans; a "table" of those and
            all other tokens; or bare "tokens".
        negative_rate: The share of the pairs of two non-entities that such a model trains on.

    Example:
        >>> rules = nlp.get_pipe("relation_extractor").schema.rules
        >>> rules.max_sentences, rules.types["works_for"]
        (1, [['PERSON', 'ORG']])
    """

    arity: int
    types: dict[str, list[list[str]]]
    max_sentences: int
    max_distance: int
    max_tokens: int
    spans: Setup = "given"
    negative_rate: float = 0.1

    def describe(self, limits: str | None = None) -> str:
        """The rules in words: a line for the `limits`, and one for each label's types."""
        sentences = "one sentence" if self.max_sentences == 1 else f"{self.max_sentences} sentences"
        usual = f"{self.arity} spans in {sentences}, at most {self.max_distance} tokens apart"
        lines = [limits or usual]
        for label, signatures in self.types.items():
            lines.append(f"  {label}: " + ", ".join(" > ".join(types) for types in signatures))
        return "\n".join(lines)


@dataclass(frozen=True)
class RuleOverrides:
    """The rules that a user has set. All others are learned."""

    settings: dict[str, Any]

    def apply(self, rules: Rules) -> Rules:
        """The rules, with the user's values in place of the learned ones."""
        return replace(rules, **self.settings)


def configure_rules(
    arity: int | None = None,
    types: list[list] | dict[str, list[list[str]]] | None = None,
    max_sentences: int | None = None,
    max_distance: int | None = None,
    max_tokens: int | None = None,
    spans: Setup | None = None,
    negative_rate: float | None = None,
) -> RuleOverrides:
    """The candidate rules that you fix. One that is null is learned from the training data.

    The settings are the attributes of `Rules`. `types` may be a list of pairs too.
    """
    given = {
        "arity": arity,
        # spacy.load() can't override null with a mapping, so that may come as a list of pairs.
        "types": None if types is None else dict(unescape(types)),
        "max_sentences": max_sentences,
        "max_distance": max_distance,
        "max_tokens": max_tokens,
        "spans": spans,
        "negative_rate": negative_rate,
    }
    settings: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    for name, least in {"arity": 2, "max_sentences": 1, "max_distance": 0, "max_tokens": 8}.items():
        if settings.get(name, least) < least:
            raise RelexError(f"candidates.{name} must be at least {least}, not {settings[name]}.")
    return RuleOverrides(settings)


class RelationStats(NamedTuple):
    """The entity types and the extent of one gold relation, from which rules are learned."""

    label: str
    types: tuple[str, ...]
    sentences: int
    distance: int


def learn_rules(relation_stats: Sequence[RelationStats], overrides: RuleOverrides) -> Rules:
    """The tightest rules that keep nearly all of the gold relations."""
    arities = Counter(len(seen.types) for seen in relation_stats) or Counter([2])
    arity = overrides.settings.get("arity", arities.most_common(1)[0][0])
    max_tokens = overrides.settings.get("max_tokens", 256)
    relation_stats = [seen for seen in relation_stats if len(seen.types) == arity]
    types: dict[str, list[list[str]]] = {}
    for label, signature in sorted({(seen.label, seen.types) for seen in relation_stats}):
        types.setdefault(label, []).append(list(signature))
    distance = _quantile(
        [seen.distance for seen in relation_stats] or [max_tokens], DISTANCE_QUANTILE
    )
    learned = Rules(
        arity=arity,
        types=types,
        max_sentences=_quantile(
            [seen.sentences for seen in relation_stats] or [1], SENTENCES_QUANTILE
        ),
        max_distance=min(max(distance, LEAST_DISTANCE), max_tokens // 2),
        max_tokens=max_tokens,
    )
    return overrides.apply(learned)


def _quantile(values: Sequence[int], share: float) -> int:
    return int(np.quantile(values, share, method="inverted_cdf"))
