"""Converting a corpus to a native file, and splitting off a dev set."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language

from ..errors import RelexError
from ..streams import progress
from .docs import make_doc
from .files import SUFFIXES, check_output, write_records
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
    paths = [output, dev] if dev else [output]
    if len({path.resolve() for path in [source, *paths]}) <= len(paths):
        raise RelexError("The input, the output and the dev set must be different files.")
    for path in paths:
        check_output(path, SUFFIXES, overwrite)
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
    """The same split every time, whatever the records' order. A text stays on one side."""
    texts = sorted(
        {record.text for record in records}, key=lambda text: hashlib.sha256(text.encode()).digest()
    )
    if not 0 < dev_share < 1 or len(texts) < 2:
        raise RelexError("A dev set needs a share between 0 and 1, and at least two texts.")
    dev_texts = set(texts[: min(max(round(dev_share * len(texts)), 1), len(texts) - 1)])
    train = [record for record in records if record.text not in dev_texts]
    return train, [record for record in records if record.text in dev_texts]


def summarise(records: Sequence[Record]) -> str:
    labels = Counter(relation.label for record in records for relation in record.relations)
    n_spans = sum(len(record.spans) for record in records)
    counts = ", ".join(f"{label} {count}" for label, count in labels.most_common())
    return f"{len(records)} texts, {n_spans} spans, {labels.total()} relations ({counts})"
