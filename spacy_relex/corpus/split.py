"""Splitting a corpus into a training set and a dev set that share no text and no entity pair."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from ..util.errors import RelexError
from .record import Record, count_labels

#: The two sides of a split.
TRAIN, DEV = 0, 1


class DevSplit:
    """Assigns a stream of texts to the two sides. A text stays on one, and so does each pair.

    Args:
        dev_share: The dev set's share of each label's entity pairs, or None for no dev set.
        n_pairs: The number of pairs, if it is known. The first ones then fill the dev set.
    """

    def __init__(self, dev_share: float | None = None, n_pairs: int | None = None) -> None:
        if dev_share is not None and not 0 < dev_share < 1:
            raise RelexError(f"The dev set's share must lie between 0 and 1, not {dev_share}.")
        self.dev_share, self.n_pairs = dev_share or 0.0, n_pairs
        self.of_pairs: dict[Hashable, int] = {}
        self._of_texts: dict[int, int] = {}
        self._counts: Counter[tuple[str | None, int]] = Counter()

    def assign(self, text: str, pairs: Mapping[Any, str | None]) -> int:
        """The side of a text, given the label of each of its pairs, or None for no relation.

        The text goes where most of its pairs already are. Its new pairs then go with it.
        """
        related = {pair: label for pair, label in pairs.items() if label} or pairs
        votes = Counter(self.of_pairs[pair] for pair in related if pair in self.of_pairs)
        if votes:
            side = max(votes, key=votes.__getitem__)
        else:
            side = DEV if any(map(self._dev_needs, related.values())) else TRAIN
        if self.dev_share:
            side = self._of_texts.setdefault(hash(text), side)
        for pair in (pair for pair in pairs if pair not in self.of_pairs):
            self.of_pairs[pair] = side
            self._counts[pairs[pair], side] += 1
        return side

    def _dev_needs(self, label: str | None) -> bool:
        """Whether the dev set is short of its share, of all pairs or of those seen so far."""
        n_train, n_dev = self._counts[label, TRAIN], self._counts[label, DEV]
        if self.n_pairs is None:
            return n_dev < self.dev_share * (n_train + n_dev) - 1e-9
        return n_dev < min(max(round(self.dev_share * self.n_pairs), 1), self.n_pairs - 1)


def split_records(records: Sequence[Record], dev_share: float) -> tuple[list[Record], list[Record]]:
    """The training set and the dev set of a whole corpus, whatever the order of its records."""
    groups = _connected_groups(records)
    shuffled = sorted(set(groups), key=_shuffle_key)
    if len(shuffled) < 2:
        raise RelexError("A dev set needs two unconnected texts: ones that share no entity pair.")
    # No pair occurs in two groups, so a group can stand for all of its pairs.
    split = DevSplit(dev_share, n_pairs=len(shuffled))
    sides = {group: split.assign(group, {group: None}) for group in shuffled}
    parts: tuple[list[Record], list[Record]] = [], []
    for record, group in zip(records, groups, strict=True):
        parts[sides[group]].append(record)
    return parts


def assign_folds(records: Sequence[Record], n_folds: int) -> list[int]:
    """A fold for each record, such that each label is spread evenly over the folds."""
    groups = _connected_groups(records)
    counts = count_labels(records)
    rarest = dict.fromkeys(groups, (counts.total() + 1, ""))
    for record, group in zip(records, groups, strict=True):
        for relation in record.all_relations:
            rarest[group] = min(rarest[group], (counts[relation.label], relation.label))
    order = sorted(rarest, key=lambda group: (rarest[group], _shuffle_key(group)))
    folds = {group: number % n_folds for number, group in enumerate(order)}
    return [folds[group] for group in groups]


def _shuffle_key(group: str) -> bytes:
    return hashlib.sha256(group.encode()).digest()


def _connected_groups(records: Sequence[Record]) -> list[str]:
    """A key for each record. Those that share a text, or a labelled tuple of `kb_id`s, share it."""
    parents: dict[str, str] = {}

    def root(key: str) -> str:
        while (parent := parents.get(key, key)) != key:
            parents[key] = key = parents.get(parent, parent)
        return key

    for record in records:
        for args in [*(relation.args for relation in record.relations), *record.unrelated]:
            ids = sorted(record.spans[arg].kb_id or "" for arg in args)
            if all(ids):
                low, high = sorted([root(record.text), root("\0".join(ids))])
                parents[high] = low
    return [root(record.text) for record in records]
