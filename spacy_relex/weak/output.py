"""Where weakly labelled records go: to the training set or the dev set, with their source named."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from spacy.language import Language

from ..corpus.files import record_writer
from ..corpus.record import Record
from ..errors import RelexError

TRAIN, DEV = 0, 1


class Sides(dict[Hashable, int]):
    """The side of each item of a stream. The dev set gets its share of every label."""

    def __init__(self, dev_share: float = 0.0) -> None:
        self.dev_share = dev_share
        self._counts: Counter[str | None] = Counter()

    def assign(self, item: Hashable, label: str | None) -> int:
        """A label's first item goes to the training set, and its second to the dev set."""
        if item not in self:
            before = self._counts[label]
            self._counts[label] += 1
            is_due = before > 0 and (before - 1) * self.dev_share % 1 < self.dev_share - 1e-9
            self[item] = DEV if is_due else TRAIN
        return self[item]


def make_sides(dev: Path | None, dev_share: float) -> Sides:
    if not 0 < dev_share < 1:
        raise RelexError(f"The dev set's share must lie between 0 and 1, not {dev_share}.")
    return Sides(dev_share if dev else 0)


@contextmanager
def corpus_writer(
    paths: Sequence[Path], nlp: Language, source: dict[str, str]
) -> Iterator[Callable[[int, Record], None]]:
    """A function that adds a record to a side, with `source` in its `meta`."""

    def write(side: int, record: Record) -> None:
        own = record.meta if isinstance(record.meta, dict | None) else {"meta": record.meta}
        record.meta = (own or {}) | source
        writers[side](record)

    with ExitStack() as stack:
        writers = [stack.enter_context(record_writer(path, nlp)) for path in paths]
        yield write
