"""When two relations state the same fact, for one Doc and for a corpus alike."""

from collections.abc import Hashable, Iterable, Sequence

from ..doc.relation import FACTUAL, Status


def identify_fact(
    label: str, entities: Sequence[Hashable], status: Status, *, symmetric: bool
) -> Hashable | None:
    """What all statements of one fact share. None if an entity would be related to itself.

    A fact that has ended is the one that was asserted. Its denial, or a rumour of it, is another.
    """
    if len(set(entities)) < len(entities):
        return None
    kind = FACTUAL if status in FACTUAL else status
    return label, frozenset(entities) if symmetric else tuple(entities), kind


def merge_statuses(statuses: Iterable[Status]) -> Status:
    """The status of a fact, from those of its statements. One that says it has ended decides."""
    return max(statuses, key=lambda status: status == "ended")
