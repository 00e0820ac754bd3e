"""A relation between spans of a Doc."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from spacy.tokens import Span

from ..util.errors import RelexError

Status = Literal["asserted", "ended", "negated", "uncertain"]
STATUSES: tuple[Status, ...] = get_args(Status)
#: The statuses of a relation that holds, or has held.
FACTUAL: tuple[Status, ...] = ("asserted", "ended")


@dataclass(frozen=True)
class Relation:
    """A labelled relation between two or more spans. `doc._.relations` is a list of these.

    Attributes:
        args: The Spans in role order, with their `label` and `kb_id`. Direction lives here, never
            in the label.
        label: A string. "No relation" is never a label.
        score: From 0 to 1. Gold relations have 1.
        status: What the text says of it: "asserted", "ended", "negated" or "uncertain".
            `relation_status` sets it.
        time: The Span that says when, or None. `relation_status` sets it.
        symmetric: Whether the order of the arguments means nothing. The extractor sets it.

    Example:
        >>> relation = Relation(args=(doc[0:2], doc[3:4]), label="works_for")
        >>> relation.head, relation.label, relation.tail
        (Ada Byron, 'works_for', Acme)
    """

    args: tuple[Span, ...]
    label: str
    score: float = 1.0
    status: Status = "asserted"
    time: Span | None = None
    symmetric: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "args", tuple(self.args))
        object.__setattr__(self, "score", float(self.score))
        if not isinstance(self.label, str) or not self.label:
            raise RelexError(f"A relation's label must be a non-empty string, not {self.label!r}.")
        if not 0 <= self.score <= 1:
            raise RelexError(f"A relation's score must lie in [0, 1], not {self.score}.")
        if self.status not in STATUSES:
            raise RelexError(f"A relation's status is one of {STATUSES}, not {self.status!r}.")
        if self.time is not None and not (isinstance(self.time, Span) and len(self.time)):
            raise RelexError(f"A relation's time must be a Span or None, not {self.time!r}.")
        check_args(self.args)

    @property
    def head(self) -> Span:
        """The first argument of a pair. It raises if there are more than two."""
        return self._pair()[0]

    @property
    def tail(self) -> Span:
        """The second argument of a pair. It raises if there are more than two."""
        return self._pair()[1]

    def _pair(self) -> tuple[Span, ...]:
        if len(self.args) != 2:
            raise RelexError(
                f"{self} has {len(self.args)} arguments, so no head or tail: use .args"
            )
        return self.args

    def __repr__(self) -> str:
        args = ", ".join(repr(arg.text) for arg in self.args)
        status = "" if self.status == "asserted" else f", status={self.status!r}"
        time = "" if self.time is None else f", time={self.time.text!r}"
        return f"{self.label}({args}, score={self.score:.2f}{status}{time})"


def offsets(spans: Iterable[Span]) -> tuple[tuple[int, int], ...]:
    """The character offsets by which arguments are compared."""
    return tuple((span.start_char, span.end_char) for span in spans)


def check_args(args: Sequence[Span]) -> Sequence[Span]:
    """Return the arguments of a relation, if they are two or more non-empty Spans."""
    if len(args) < 2 or not all(isinstance(arg, Span) and len(arg) for arg in args):
        raise RelexError(f"Arguments must be two or more non-empty Spans, not {args!r}.")
    return args
