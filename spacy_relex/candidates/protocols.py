"""The two interfaces through which users add their own code to a pipeline."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Protocol, runtime_checkable

from numpy.typing import ArrayLike
from spacy.tokens import Doc

from ..doc.layout import Layout
from .decisions import Candidate
from .rules import Rules, Setup


@runtime_checkable
class Suggester(Protocol):
    """A function that chooses which tuples of spans are scored, in training and in prediction.

    Example:
        >>> def suggest_neighbours(layout, rules):
        ...     docs = layout.span_docs
        ...     return [(i, i + 1) for i in range(len(docs) - 1) if docs[i] == docs[i + 1]]
        >>> isinstance(suggest_neighbours, Suggester)
        True
    """

    def __call__(self, layout: Layout, rules: Rules, /) -> ArrayLike:
        """Tuples of `rules.arity` indices into `layout.spans`, each within one Doc.

        Their order doesn't matter, nor that within a tuple: every direction is scored. Tuples whose
        entity types fit no label are dropped afterwards.
        """


@runtime_checkable
class Extractor(Protocol):
    """A component that fills `doc._.relations`, as the commands and the scorers see it.

    A subclass inherits the default values, so it only needs `name`, `labels` and the two methods.

    Example:
        >>> isinstance(nlp.get_pipe("relation_extractor"), Extractor)
        True
    """

    @property
    def name(self) -> str:
        """The component's name in its pipeline."""

    @property
    def labels(self) -> Sequence[str]:
        """The relation labels that it can set."""

    @property
    def symmetric(self) -> Collection[str]:
        """Those of the labels that have no direction. By default none."""
        return ()

    @property
    def arity(self) -> int:
        """The number of arguments of its relations. By default 2."""
        return 2

    @property
    def spans_key(self) -> str | None:
        """The span group that it takes arguments from. By default None, for `doc.ents`."""
        return None

    @property
    def entity_labels(self) -> Mapping[str, str]:
        """Its own name for each of a recogniser's labels that it renames. By default none."""
        return MappingProxyType({})

    @property
    def predicts_types(self) -> bool:
        """Whether it sets the spans' entity types too. By default False."""
        return False

    @property
    def span_setup(self) -> Setup:
        """What it pairs up, as `Rules.spans` says. By default the "given" spans."""
        return "given"

    def __call__(self, doc: Doc) -> Doc:
        """Set the Doc's relations, and return it."""

    def score_candidates(self, docs: Iterable[Doc]) -> list[list[Candidate]]:
        """For each Doc, every candidate with a score for each label and direction it can have."""
