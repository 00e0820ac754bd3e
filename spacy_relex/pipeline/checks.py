"""Checks for set-ups that would otherwise give no relations, or wrong ones, in silence."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from thinc.api import to_numpy

from ..candidates.builder import CandidateBuilder
from ..doc.spans import entity_type
from ..models.wrapper import find_listeners
from ..nn.int8 import FULL_PRECISION
from ..util.errors import RelexError, listing
from .components import recognisers

#: The entity types of spaCy's English, Chinese and Japanese pipelines.
ONTONOTES = frozenset(
    "CARDINAL DATE EVENT FAC GPE LANGUAGE LAW LOC MONEY NORP ORDINAL ORG PERCENT PERSON PRODUCT "  # noqa: SIM905
    "QUANTITY TIME WORK_OF_ART".split()
)
#: An encoder's output may differ by this share from its fingerprint, as it does in bfloat16.
ROUNDING = 0.1


def _offered_labels(nlp: Language | None) -> list[list[str]]:
    """The labels of each recogniser in the pipeline."""
    return [nlp.pipe_labels.get(name, []) for name in recognisers(nlp)] if nlp else []


class LabelCheck:
    """Tells spans of a type that no relation needs from spans that are labelled in another scheme.

    Unknown labels are harmless if they belong to a scheme that also has some of the model's:
    that of a recogniser in the pipeline, that of the Doc itself, or OntoNotes.
    """

    def __init__(self) -> None:
        self._harmless: set[tuple[int, str]] = set()

    def __call__(
        self,
        find_host: Callable[[], Language | None],
        builder: CandidateBuilder,
        spans: Sequence[Span],
    ) -> None:
        """Raise unless these spans, of which the model knows no label, are harmless."""
        doc = spans[0].doc
        known, renamed = set(builder.schema.entity_types), builder.entity_labels
        labels = {entity_type(span, renamed) for span in spans}
        if any((id(doc.vocab), label) in self._harmless for label in labels):
            return
        offered = _offered_labels(find_host())
        for scheme in ({label for group in offered for label in group}, ONTONOTES):
            scheme = {renamed.get(label, label) for label in scheme}
            if scheme & known and scheme & labels:
                self._harmless.update((id(doc.vocab), label) for label in scheme)
                return
        raise RelexError(
            f"The entities are labelled {listing(labels)}, but the model was trained on "
            f"{listing(known)}. Map them with the setting `entity_labels`, such as "
            f'{{"{min(labels)}": "{min(known)}"}}, or use the recogniser that it was trained with.'
        )


def require_entity_types(nlp: Language | None, builder: CandidateBuilder) -> None:
    """Refuse a type that none of the pipeline's recognisers has, if they all list their labels."""
    offered = _offered_labels(nlp)
    labels = {builder.entity_labels.get(label, label) for group in offered for label in group}
    if offered and all(offered) and (unknown := set(builder.schema.entity_types) - labels):
        raise RelexError(
            f"The relations name the entity types {listing(unknown)}, which this pipeline never "
            f"produces. It has {listing(labels, 99)}."
        )


def require_ontonotes(
    nlp: Language | None, spans: Sequence[Span], renamed: Mapping[str, str]
) -> bool:
    """Refuse another scheme, such as PER, ORG and LOC, in which only some relations would be found.

    The recognisers' labels tell, or else those of the spans. Return whether it was the former.
    """
    offered = {label for group in _offered_labels(nlp) for label in group}
    if not offered and renamed:
        return False  # A few spans can't show whether the user's mapping covers a whole scheme.
    labels = {renamed.get(each, each) for each in offered or {span.label_ for span in spans}}
    if (foreign := labels - ONTONOTES) and "PERSON" not in labels:
        raise RelexError(
            "The ready-made model needs the entity types of spaCy's English pipelines, such as "
            f"PERSON, ORG and GPE, but here they are {listing(foreign)}. Map them with its setting "
            '`entity_labels`, as in {"PER": "PERSON", "LOC": "GPE"}, or use en_core_web_sm.'
        )
    return bool(offered)


class EncoderCheck:
    """Refuses to run a listening model on another shared encoder than it was trained with.

    An encoder is recognised by its *fingerprint*, which is its output for a fixed text.
    """

    def __init__(self) -> None:
        self.expected: list[float] | None = None
        self._encoder: TrainablePipe | None = None
        self._checked_vocab: int | None = None

    def __call__(
        self, pipe: TrainablePipe, find_host: Callable[[], Language | None], doc: Doc
    ) -> None:
        """Raise if the pipeline that is running this Doc has another encoder, or none."""
        if self._checked_vocab == id(doc.vocab):
            return
        if find_listeners(pipe.model) and (nlp := find_host()):
            encoder = find_encoder(pipe, nlp)
            expected = self.fingerprint(pipe)
            found = _fingerprint(pipe, encoder) if encoder else None
            if not found or (expected and not _is_near(found, expected)):
                raise RelexError(
                    f"{pipe.name} listens to a shared encoder, and this pipeline doesn't run the "
                    "one that it was trained with. Before you source it, give it its own copy: "
                    f"trained.replace_listeners(ENCODER_NAME, {pipe.name!r}, ['model.tok2vec'])."
                )
            self._encoder = encoder
        self._checked_vocab = id(doc.vocab)

    def remember(self, pipe: TrainablePipe, nlp: Language | None) -> None:
        """Note the encoder that the model is about to be trained with."""
        self.expected, self._checked_vocab = None, None
        self._encoder = find_encoder(pipe, nlp) if nlp else None

    def forget(self) -> None:
        """Training changes the encoder, so a saved fingerprint no longer holds."""
        self.expected = None

    def fingerprint(self, pipe: TrainablePipe) -> list[float] | None:
        """The saved fingerprint, or else the present encoder's. None if there is no listener."""
        if not find_listeners(pipe.model):
            return None
        if self.expected or self._encoder is None:
            return self.expected
        return _fingerprint(pipe, self._encoder)


def _is_near(found: list[float], expected: list[float]) -> bool:
    return bool(np.linalg.norm(np.subtract(found, expected)) <= ROUNDING * np.linalg.norm(expected))


def find_encoder(pipe: TrainablePipe, nlp: Language) -> TrainablePipe | None:
    """The component of the pipeline that this one listens to."""
    wanted = find_listeners(pipe.model)
    for _, component in nlp.pipeline:
        if any(listener in wanted for listener in getattr(component, "listeners", ())):
            return component if isinstance(component, TrainablePipe) else None
    return None


def _fingerprint(pipe: TrainablePipe, encoder: TrainablePipe) -> list[float]:
    doc = Doc(encoder.vocab, words=["Ada", "joined", "the", "firm", "in", "1992", "."])
    with FULL_PRECISION.set(True):
        vectors = to_numpy(pipe.model.get_ref("tok2vec").predict([encoder(doc)])[0])
    return np.resize(vectors.T, 32).tolist()
