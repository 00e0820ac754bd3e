"""Converting a corpus to a native file, and splitting off a dev set."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from spacy.language import Language

from ..errors import RelexError, listing
from ..streams import progress
from .docs import make_doc
from .files import SUFFIXES, check_outputs, write_records
from .formats import read_corpus
from .record import Record, SpanRecord
from .report import Report


def convert(
    source: Path,
    output: Path,
    nlp: Language,
    *,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    drop_labels: Collection[str] = (),
    no_relation: Collection[str] = (),
    complete: bool = False,
    report: Report | None = None,
    dev: Path | None = None,
    dev_share: float = 0.1,
    overwrite: bool = False,
) -> dict[Path, list[Record]]:
    """Write the corpus to `output`, less a share that goes to `dev`. Return both parts.

    `report` takes note of each repair, and says whether bad annotation is skipped.

    no_relation: The labels that mark a pair as unrelated, where the usual ones don't.
    complete: Every relation of each text is listed, so its other pairs are unrelated.
    """
    paths = check_outputs([source], [output, dev], SUFFIXES, overwrite)
    report, records = report or Report(), []
    for record in read_corpus(source, format, report, columns, no_relation):
        with report.reading(record.place):
            if record.tokens is not None or len(record.text) > nlp.max_length:
                make_doc(record, nlp)
            records.append(record)
    _drop(records, drop_labels, report)
    records = merge_rows(records, report)
    if not any(record.relations for record in records):
        problem = (
            f"{source}: the corpus has no relations, or keeps them in a format that we don't read."
        )
        raise RelexError(" ".join([problem, *report.lines()]))
    for record in records:
        if record.relations or record.unrelated:
            record.complete |= complete
        elif not record.complete:
            report.doubtful["texts whose relations nobody annotated"].append(record.place)
    if not any(record.complete or record.unrelated for record in records):
        report.doubtful["corpus of only true pairs. Training needs negatives"].append(str(source))
    parts = dict(zip(paths, split(records, dev_share) if dev else [records], strict=True))
    for path, part in parts.items():
        write_records(progress(part, "Writing"), path, nlp)
    return parts


def _drop(records: Sequence[Record], labels: Collection[str], report: Report) -> None:
    present = {relation.label for record in records for relation in record.relations}
    if unknown := set(labels) - present:
        raise RelexError(f"Can't drop {listing(unknown)}: the labels are {listing(present, 99)}.")
    for record in records if labels else ():
        for relation in (each for each in record.relations if each.label in labels):
            report.left_out[f"relations labelled {relation.label!r}"].append(record.place)
        record.relations = [each for each in record.relations if each.label not in labels]


def merge_rows(records: Sequence[Record], report: Report) -> list[Record]:
    """Records that each label some pairs of the same text become one, with the first one's id."""
    groups: dict[object, list[Record]] = defaultdict(list)
    for number, each in enumerate(records):
        same = each.text, repr((each.tokens, each.heads, each.meta))
        groups[number if each.complete else same].append(each)
    for _, *others in groups.values():
        report.repaired["rows that repeat a text, merged"] += [each.place for each in others]
    return [group[0] if len(group) == 1 else _merge(group) for group in groups.values()]


def _merge(group: Sequence[Record]) -> Record:
    spans: dict[str, tuple[int, SpanRecord]] = {}
    relations, unrelated = {}, {}
    for record in group:
        numbers = [spans.setdefault(repr(span), (len(spans), span))[0] for span in record.spans]
        for relation in record.relations:
            args = [numbers[arg] for arg in relation.args]
            relations[relation.label, *args] = relation.model_copy(update={"args": args})
        for args in ([numbers[arg] for arg in args] for args in record.unrelated):
            unrelated[tuple(args)] = args
    changes: dict[str, list] = {
        "relations": [*relations.values()],
        "unrelated": [*unrelated.values()],
    }
    return group[0].model_copy(update=changes | {"spans": [span for _, span in spans.values()]})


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
    n_negatives = sum(len(record.unrelated) for record in records)
    negatives = f", {n_negatives} marked as unrelated" * bool(n_negatives)
    return (
        f"{len(records)} texts, {n_spans} spans, {labels.total()} relations ({counts}){negatives}"
    )
