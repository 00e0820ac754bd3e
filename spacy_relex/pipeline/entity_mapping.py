"""Fitting a kept recogniser's labels to a corpus's entity types, by where their spans coincide."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from spacy.language import Language
from spacy.tokens import Doc, Span
from wasabi import msg

from ..candidates.gold import GoldAnnotation
from ..doc.spans import UNTYPED, entity_type, find_spans
from ..util.errors import RelexError, listing
from .components import sets_spans

#: The recogniser reads about this many tokens of the corpus.
SAMPLE_TOKENS = 30_000
#: A recogniser's label is mapped to a corpus's type if at least this share of its spans have it.
LEAST_SHARE = 0.25
#: Training stops if more than this share of the relations need a type that nothing produces.
MAX_LOST_SHARE = 0.1


def derive_entity_labels(
    nlp: Language,
    name: str,
    annotations: Sequence[GoldAnnotation],
    spans_key: str | None,
    given: Mapping[str, str],
) -> dict[str, str]:
    """The setting `entity_labels` for the extractor `name`. What is `given` stays.

    It is only derived where every recogniser is frozen, so that none will learn the corpus's types.
    """
    upstream = nlp.component_names[: nlp.component_names.index(name)]
    frozen = nlp.config["training"].get("frozen_components", ())
    recognisers = [each for each in upstream if sets_spans(nlp, each)]
    types = {span.label_ for each in annotations for span in each.spans} - {UNTYPED}
    if not (types and recognisers and all(each in frozen for each in recognisers)):
        return dict(given)
    step = sum(len(each.doc) for each in annotations) // SAMPLE_TOKENS + 1
    sample = annotations[::step]
    names = [each for each in upstream if each in frozen]
    found = [find_spans(doc, spans_key) or () for doc in _annotate(nlp, names, sample)]
    offered = {label for each in recognisers for label in getattr(nlp.get_pipe(each), "labels", ())}
    offered.update(span.label_ for spans in found for span in spans)
    mapping = _match(found, sample, types, offered, given)
    if derived := {label: kind for label, kind in mapping.items() if label not in given}:
        msg.info(f"{name}: to fit the recogniser to the corpus, entity_labels gains {derived}")
    _require_reachable(annotations, {mapping.get(label, label) for label in offered}, mapping)
    return mapping


def _annotate(nlp: Language, names: Sequence[str], sample: Sequence[GoldAnnotation]) -> list[Doc]:
    """spaCy disables frozen components during initialisation, so each is called directly."""
    docs = [nlp.make_doc(each.doc.text) for each in sample]
    for pipe in map(nlp.get_pipe, names):
        docs = list(pipe.pipe(docs) if hasattr(pipe, "pipe") else map(pipe, docs))
    return docs


def _match(
    found: Sequence[Sequence[Span]],
    sample: Sequence[GoldAnnotation],
    types: set[str],
    offered: set[str],
    given: Mapping[str, str],
) -> dict[str, str]:
    types_of: dict[str, Counter[str]] = defaultdict(Counter)
    labels_of: dict[str, Counter[str]] = defaultdict(Counter)
    for spans, annotation in zip(found, sample, strict=True):
        # Spans often differ in a leading "the" or "Mr.", so their last characters are matched.
        gold = {at: each.label_ for each in annotation.spans for at in _characters(each)}
        for span in spans:
            if kind := gold.get(span.end_char - 1) or gold.get(span.start_char):
                types_of[span.label_][kind] += 1
                labels_of[kind][span.label_] += 1
    n_found = Counter(span.label_ for spans in found for span in spans)
    n_gold = Counter(span.label_ for each in sample for span in each.spans)

    mapping = dict(given)
    for label in sorted(types_of.keys() - types - given.keys()):
        [(kind, count)] = types_of[label].most_common(1)
        if count >= LEAST_SHARE * n_found[label]:
            mapping[label] = given.get(kind, kind)
    # If the recogniser has one label for two of the corpus's types, the two are merged.
    for kind in sorted(labels_of.keys() - given.keys()):
        [(label, count)] = labels_of[kind].most_common(1)
        is_produced = any(mapping.get(each, each) == kind for each in offered)
        if not is_produced and count >= LEAST_SHARE * n_gold[kind]:
            mapping[kind] = mapping.setdefault(label, kind if label not in types else label)
    return {label: kind for label, kind in mapping.items() if label != kind}


def _characters(span: Span) -> range:
    return range(span.start_char, span.end_char)


def _require_reachable(
    annotations: Sequence[GoldAnnotation], produced: set[str], mapping: Mapping[str, str]
) -> None:
    missing = [
        {entity_type(arg, mapping) for arg in relation.args} - produced
        for each in annotations
        for relation in each.relations
    ]
    if not (n_lost := sum(map(bool, missing))):
        return
    message = (
        f"{n_lost} of {len(missing)} relations need the entity types "
        f"{listing(set().union(*missing))}, which the pipeline's recogniser doesn't find. Train a "
        "recogniser with `init-config --train-ner`, or map its labels with `entity_labels`."
    )
    if n_lost > MAX_LOST_SHARE * len(missing):
        raise RelexError(message)
    msg.warn(message)
