"""Narrowing the candidate rules, where far tuples are many and hardly ever related."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from spacy.util import minibatch

from .builder import CandidateBuilder
from .gold import GoldAnnotation, make_training_batch
from .rules import LEAST_DISTANCE, RuleOverrides, Rules

#: One more relation within reach is worth scoring this many more tuples. Where relations are
#: rarer than that, no model picks them out, and the tuples only cost time.
TUPLES_PER_RELATION = 200


def narrow_rules(
    annotations: Sequence[GoldAnnotation], builder: CandidateBuilder, overrides: RuleOverrides
) -> Rules:
    """The builder's rules, with the `max_sentences` and `max_distance` that are worth the most.

    A limit that the user has set stays.
    """
    rules = builder.schema.rules
    worth = np.zeros((rules.max_sentences, rules.max_distance + 1), np.int64)
    for group in minibatch((each for each in annotations if len(each.doc)), 64):
        batch = make_training_batch(group, builder)
        layout = batch.candidates.layout
        bounds = layout.bounds[batch.candidates.args]
        end, start = bounds[:, :, 1].min(axis=1), bounds[:, :, 0].max(axis=1)
        further_sentences = layout.sentence_of(start) - layout.sentence_of(end - 1)
        cells = (
            further_sentences.clip(0, rules.max_sentences - 1),
            (start - end).clip(0, rules.max_distance),
        )
        np.add.at(worth, cells, TUPLES_PER_RELATION * batch.classes.any(axis=1) - 1)
    fixed = overrides.settings
    least_sentences = fixed.get("max_sentences", 1)
    least_distance = fixed.get("max_distance", min(LEAST_DISTANCE, rules.max_distance))
    totals = worth.cumsum(axis=0).cumsum(axis=1)[least_sentences - 1 :, least_distance:]
    # A few unrelated tuples beyond the last relation are no reason to narrow the rules.
    is_as_good = totals >= totals.max() - TUPLES_PER_RELATION
    sentences, distance = np.argwhere(is_as_good)[-1].tolist()
    return replace(
        rules, max_sentences=least_sentences + sentences, max_distance=least_distance + distance
    )
