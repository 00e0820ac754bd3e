"""Converting a corpus to a native file, and splitting off a dev set."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language

from ..errors import RelexError
from ..streams import progress
from .docs import make_doc
from .files import SUFFIXES, check_outputs, write_records
from .formats import read_corpus
from .record import Record, at


def convert(
    source: Path,
    output: Path,
    nlp: Language,
    *,
    format: str | None = None,
    dev: Path | None = None,
    dev_share: float = 0.1,
    overwrite: bool = False,
) -> dict[Path, list[Record]]:
    """Write the corpus to `output`, less a share that goes to `dev`. Return both parts."""
    paths = check_outputs([source], [output, dev], SUFFIXES, overwrite)
    records = list(progress(read_corpus(source, format), "Reading"))
    if not any(record.relations for record in records):
        raise RelexError(f"{source}: the corpus has no relations.")
    for record in records:
        if record.tokens is not None:
            with at(record.place):
                make_doc(record, nlp)
    parts = dict(zip(paths, split(records, dev_share) if dev else [records], strict=True))
    for path, part in parts.items():
        write_records(progress(part, "Writing"), path, nlp)
    return parts


def split(records: Sequence[Record], dev_share: float) -> tuple[list[Record], list[Record]]:
    """The same split every time, whatever the records' order.

    Records stay on one side if they share their text, or a labelled tuple of `kb_id`s.
    """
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
    groups = [root(record.text) for record in records]
    order = sorted(set(groups), key=lambda group: hashlib.sha256(group.encode()).digest())
    if not 0 < dev_share < 1 or len(order) < 2:
        raise RelexError("A dev set needs a share between 0 and 1, and two unconnected texts.")
    dev = set(order[: min(max(round(dev_share * len(order)), 1), len(order) - 1)])
    sides: tuple[list[Record], list[Record]] = [], []
    for record, group in zip(records, groups, strict=True):
        sides[group in dev].append(record)
    return sides


def summarise(records: Sequence[Record]) -> str:
    labels = Counter(relation.label for record in records for relation in record.relations)
    n_spans = sum(len(record.spans) for record in records)
    counts = ", ".join(f"{label} {count}" for label, count in labels.most_common())
    return f"{len(records)} texts, {n_spans} spans, {labels.total()} relations ({counts})"
