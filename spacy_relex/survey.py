"""Learning a model's schema from its training data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import comb
from typing import NamedTuple

import numpy as np
from wasabi import msg

from .errors import RelexError
from .gold import Annotation
from .layout import Layout
from .relation import Relation, offsets
from .rules import Overrides, Rules, Sighting, learn_rules
from .schema import Schema
from .spans import entity_type

NO_RELATIONS = (
    "The training data has no relations. Give a corpus that has some, and read it with "
    "spacy-relex.Corpus.v1. A .spacy file keeps them only with store_user_data=True, and spaCy's "
    "augmenters drop them."
)
NO_NEGATIVES = (
    "Every pair in the training data has a relation, so the model would find one in every pair, "
    "and its scores wouldn't show it. Add unrelated pairs: in a table, rows with the label "
    "no_relation (`convert --no-relation` names another). If each text's relations are all "
    "listed, `convert --complete` makes its other pairs unrelated. To only choose among the "
    "labels, for pairs that are known to be related, use `init-config --assume-related`."
)
#: Complete texts with fewer relations may lack an unrelated pair by chance, as in a trial run.
FEW_RELATIONS = 100


class Survey(NamedTuple):
    """What a corpus says about the model that it needs."""

    schema: Schema
    sightings: list[Sighting]
    n_extra_labels: int


def survey(
    annotations: Sequence[Annotation],
    *,
    labels: Iterable[str],
    symmetric: Sequence[str],
    entity_labels: Mapping[str, str],
    overrides: Overrides,
    predicts_types: bool,
) -> Survey:
    sightings = [seen for each in annotations for seen in _sightings(each, entity_labels)]
    all_labels = sorted({*labels, *(seen.label for seen in sightings)})
    if not all_labels:
        raise RelexError(NO_RELATIONS)
    types = {entity_type(span, entity_labels) for each in annotations for span in each.spans}
    extra = sum(_count_extra_labels(each.relations, symmetric) for each in annotations)
    rules = learn_rules(sightings, overrides)
    schema = Schema(all_labels, sorted(symmetric), sorted(types), extra > 0, rules, predicts_types)
    return Survey(schema, sightings, extra)


def require_negatives(annotations: Sequence[Annotation], rules: Rules) -> None:
    """Refuse a corpus that shows no tuple without a relation."""
    complete = [each for each in annotations if each.complete]
    if any(each.unrelated for each in annotations) or (complete and rules.spans != "given"):
        return
    for each in complete:
        related = {frozenset(offsets(relation.args)) for relation in each.relations}
        if comb(len(set(offsets(each.spans))), rules.arity) > len(related):
            return
    if not complete or sum(len(each.relations) for each in annotations) >= FEW_RELATIONS:
        raise RelexError(NO_NEGATIVES)
    msg.warn(NO_NEGATIVES)


def _sightings(annotation: Annotation, entity_labels: Mapping[str, str]) -> Iterator[Sighting]:
    if not annotation.relations:
        return
    layout = Layout([annotation.doc], [annotation.spans])
    for relation in annotation.relations:
        first, *_, last = sorted(relation.args, key=lambda arg: (arg.start, arg.end))
        end, start = layout.positions(0, np.array([first.end, last.start])).tolist()
        sentences = layout.sentence_of(np.array([end - 1, start]))
        yield Sighting(
            relation.label,
            tuple(entity_type(arg, entity_labels) for arg in relation.args),
            sentences=max(sentences[1] - sentences[0], 0) + 1,
            distance=max(start - end, 0),
        )


def _count_extra_labels(relations: Sequence[Relation], symmetric: Sequence[str]) -> int:
    """How many relations share their arguments with an earlier one, in any order."""
    distinct = {
        (frozenset(offsets(rel.args)), rel.label, rel.label in symmetric or offsets(rel.args))
        for rel in relations
    }
    return len(distinct) - len({args for args, *_ in distinct})
