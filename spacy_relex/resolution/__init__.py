"""Finding out which mentions of a Doc are of one entity, by rules that need no model."""

from collections.abc import Iterator, Sequence

import numpy as np
from spacy.tokens import Doc, Span

from ..facts.names import TITLES, is_person
from .anaphora import link_anaphors
from .entity_types import mend_types
from .given import find_clusters, regroup
from .groups import VALUES, Group, Name, bare_word, is_organisation
from .people import group_people
from .things import group_things


def resolve(doc: Doc, spans: Sequence[Span], *, is_english: bool) -> list[Group]:
    """The entities that the spans name. Only a parsed English Doc gets pronouns and phrases."""
    sentences = (np.cumsum(doc.to_array("SENT_START") == 1) - 1).tolist()
    in_order = sorted(filter(len, spans), key=lambda span: (span.start, span.end))
    names = [Name(span, sentences[span.start]) for span in in_order]
    if is_english:
        names += _missed_names(doc, names, sentences)
        names.sort(key=lambda name: name.span.start)
    # A linker's entities have been told apart by more than their names.
    unlinked = [name for name in names if name.label not in VALUES and not name.span.kb_id]
    mend_types(unlinked, reads_context=is_english)
    groups = [
        *group_people([name for name in names if is_person(name.label)]),
        *group_things([name for name in names if not is_person(name.label)]),
    ]
    clusters = find_clusters(doc)
    groups = regroup(groups, clusters)
    if is_english and not clusters:
        link_anaphors(doc, groups, sentences)
    return groups


def _missed_names(doc: Doc, names: Sequence[Name], sentences: Sequence[int]) -> Iterator[Name]:
    """A known surname or firm's name that stands alone, where the recogniser has set nothing."""
    labels = {
        name.words[0]: name.label
        for name in names
        if is_organisation(name.label) and len(name.words) == 1
    }
    labels |= {name.words[-1]: name.label for name in names if is_person(name.label)}
    is_free = doc.to_array("TAG") == doc.vocab.strings["NNP"]
    for name in names:
        is_free[name.span.start : name.span.end] = False
    for i in np.flatnonzero(is_free).tolist():
        token = doc[i]
        if (label := labels.get(bare_word(token))) and not token.is_lower:
            parts = (each for each in token.lefts if each.dep_ == "compound" and each.tag_ == "NNP")
            if token.dep_ != "compound" and all(bare_word(each) in TITLES for each in parts):
                yield Name(Span(doc, i, i + 1, label), sentences[i], is_added=True)
