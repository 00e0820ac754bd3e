"""Where weakly labelled records go: to the training set or the dev set, with their source named."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..corpus.files import record_writer
from ..corpus.record import Record
from ..errors import RelexError

TRAIN, DEV = 0, 1


class Sides:
    """Deals texts to the training set and the dev set, which gets its share of each label.

    A text stays on one side, and so does each pair of entities that it labels.
    """

    def __init__(self, dev_share: float = 0.0) -> None:
        self.dev_share = dev_share
        self.of_pairs: dict[Hashable, int] = {}
        self._of_texts: dict[int, int] = {}
        self._counts: Counter[tuple[str | None, int]] = Counter()

    def assign(self, text: str, pairs: Mapping[Any, str | None]) -> int:
        """The side of a text, from the label of each of its pairs. None is no relation.

        A text follows its pairs. Those of them that are new then follow the text.
        """
        related = {pair: label for pair, label in pairs.items() if label} or pairs
        votes = Counter(self.of_pairs[pair] for pair in related if pair in self.of_pairs)
        if votes:
            side = max(votes, key=votes.__getitem__)
        else:
            side = DEV if any(map(self._is_due, related.values())) else TRAIN
        if self.dev_share:
            side = self._of_texts.setdefault(hash(text), side)
        for pair in pairs.keys() - self.of_pairs.keys():
            self.of_pairs[pair] = side
            self._counts[pairs[pair], side] += 1
        return side

    def _is_due(self, label: str | None) -> bool:
        """A label's first pair goes to the training set, and its second to the dev set."""
        n_train, n_dev = self._counts[label, TRAIN], self._counts[label, DEV]
        return n_dev < self.dev_share * (n_train + n_dev) - 1e-9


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
