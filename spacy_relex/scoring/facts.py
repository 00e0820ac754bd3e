"""Precision, recall and F1 over facts: relations between entities, text by text."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from ..doc.layout import Layout
from ..facts.entities import identify_entity, is_linked
from .intervals import f_interval
from .matching import Key, Matcher, all_mentions, match_examples
from .relations import score_labels


def score_facts(
    examples: Sequence[Example],
    *,
    symmetric: Collection[str] = (),
    seen: Collection[Key] | None = None,
) -> dict[str, Any]:
    """A fact is right if its label and its entities are, whichever mentions it was found on.

    The facts are also split by whether their entities share a sentence. With `seen`, from
    `name_facts`, there is DocRED's "Ign F1" too: its precision leaves out the right facts that the
    training data has.
    """
    matchers = match_examples(examples, symmetric, by_entity=True)
    per_label = score_labels(matchers)
    total = sum(per_label.values(), PRFScore())
    within, across = PRFScore(), PRFScore()
    for each in matchers:
        near = _within_a_sentence(each)
        within.score_set(each.found.keys() & near, each.gold.keys() & near)
        across.score_set(each.found.keys() - near, each.gold.keys() - near)
    scores = {
        "fact_p": total.precision,
        "fact_r": total.recall,
        "fact_f": total.fscore,
        "fact_f_interval": f_interval(examples, symmetric=symmetric, by_entity=True),
        "fact_within_f": within.fscore,
        "fact_across_f": across.fscore,
        "fact_per_type": {label: score.to_dict() for label, score in per_label.items()},
    }
    if seen is not None:
        n_seen = sum(
            key in each.found and any(name in seen for name in names)
            for each in matchers
            for key, names in _name_each_fact(each)
        )
        precision = PRFScore(tp=total.tp - n_seen, fp=total.fp).precision
        scores["fact_ign_f"] = 2 * precision * total.recall / (precision + total.recall or 1)
    return scores


def name_facts(annotated: Iterable[Doc], symmetric: Collection[str] = ()) -> set[Key]:
    """A corpus's facts, under each of their entities' names and ids."""
    matchers = (Matcher(doc, doc, symmetric, by_entity=True) for doc in annotated)
    return {name for each in matchers for _, names in _name_each_fact(each) for name in names}


def _name_each_fact(matcher: Matcher) -> Iterator[tuple[Key, list[Key]]]:
    names: dict[str, set[str]] = defaultdict(set)
    for span in all_mentions(matcher.reference):
        entity = identify_entity(span)
        names[entity] |= {span.text, entity} if is_linked(span) else {span.text}
    for label, entities in matcher.gold:
        spellings = product(*(names[entity] for entity in entities))
        yield (label, entities), [matcher.key(label, each) for each in spellings]


def _within_a_sentence(matcher: Matcher) -> set[Key]:
    """The gold and predicted facts whose entities are mentioned in one sentence."""
    layout = Layout([matcher.reference], [all_mentions(matcher.reference)])
    starts = matcher.reference.to_array("IDX")[layout.word_tokens[layout.sentence_starts[:-1]]]
    sentences = defaultdict(set)
    sides = (layout.spans, identify_entity), (all_mentions(matcher.predicted), matcher.identify)
    for spans, identify in sides:
        numbers = np.searchsorted(starts, [span.start_char for span in spans], side="right")
        for span, number in zip(spans, numbers.tolist(), strict=True):
            sentences[identify(span)].add(number)
    keys = matcher.gold.keys() | matcher.found.keys()
    return {key for key in keys if set.intersection(*(sentences[entity] for entity in key[1]))}
