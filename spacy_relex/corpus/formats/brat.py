"""brat's standoff files: a folder of `.txt` and `.ann` pairs, or one pair."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from ...util.errors import RelexError
from ...util.files import read_lines, read_text
from ...util.folders import list_folder, require_files
from ..draft import Draft, finish
from ..record import Record
from ..report import Report
from ..source import Source
from .brat_roles import Signature, find_role_orders, signature

#: An id, its fields, and after a second tab its text.
LINE = re.compile(r"\s*([TREAMN#]\w*|\*)[\t ]+([^\t]+ [^\t]+)(?:\t(.*))?")
#: An attribute's name and value, where they say that a relation doesn't hold.
NEGATED = re.compile(
    r"(is_?)?neg(ated|ation|ative)?( (true|yes|1|neg\w*))?"
    r"|(polarity|assertion|certainty|factuality|modality) (neg\w*|absent|false|CT-)",
    re.IGNORECASE,
)


class Entry(NamedTuple):
    """A line of an `.ann` file. The first letter of its key tells its kind."""

    place: str
    key: str
    fields: list[str]
    text: str

    @property
    def roles(self) -> list[tuple[str, str]]:
        """The name and the target of each argument."""
        return [field.partition(":")[::2] for field in self.fields[1:]]


def recognise(source: Source) -> bool:
    """Whether this is an `.ann` file, a text beside one, or a folder that has any."""
    if source.path.is_dir():
        return bool(list_folder(source.path, [".ann"]).files)
    suffix = source.path.suffix.lower()
    return suffix == ".ann" or (suffix == ".txt" and _partner(source.path, ".ann").exists())


def read(source: Source) -> Iterator[Record]:
    """A record for each text that has any span."""
    path, report = source.path, source.report
    folder = path if path.is_dir() else path.parent
    files = require_files(path, [".ann"]).files if path.is_dir() else [_partner(path, ".ann")]
    if path.is_dir():
        annotated = {file.with_suffix("") for file in files}
        texts = list_folder(path, [".txt"]).files
        report.left_out["texts without an .ann file"] += [
            str(file) for file in texts if file.with_suffix("") not in annotated
        ]
    documents = {file: _entries(file, report) for file in files}
    relations = (each for entries in documents.values() for each in entries if each.key[0] == "R")
    orders = find_role_orders(
        ((each.fields[0], [role for role, _ in each.roles]) for each in relations), folder
    )
    for file, entries in documents.items():
        # brat needs an empty .ann file beside each text before anyone has opened it.
        if not any(entry.key[0] == "T" for entry in entries):
            report.left_out["texts without any span, taken as unannotated"].append(str(file))
            continue
        name = file.relative_to(folder).with_suffix("").as_posix()
        # Offsets count the file's own line endings.
        draft = Draft(read_text(_partner(file, ".txt"), newline=""), str(file), id=name)
        _annotate(draft, entries, orders, report)
        yield from map(_with_line_feeds, finish([draft], report))


def _partner(file: Path, suffix: str) -> Path:
    lower, upper = file.with_suffix(suffix), file.with_suffix(suffix.upper())
    return upper if upper.exists() and not lower.exists() else lower


def _annotate(
    draft: Draft, entries: list[Entry], orders: Mapping[Signature, list[str]], report: Report
) -> None:
    # An event stands for its trigger wherever it is an argument.
    triggers = {key: fields[0].partition(":")[2] for _, key, fields, _ in entries if key[0] == "E"}
    negated = _find_negated(entries, report)
    for entry in sorted(entries, key=lambda each: each.key[0] != "T"):
        place, key, (label, *fields), text = entry
        args = [(role, triggers.get(arg, arg)) for role, arg in entry.roles]
        with report.reading(place):
            if key[0] == "T":
                ranges = [part.split() for part in " ".join(fields).split(";")]
                if any(len(offsets) != 2 for offsets in ranges):
                    raise RelexError("a span needs a type, a start and an end")
                draft.add_span(key, *ranges, label=label, mention=text, place=place)
            elif key[0] == "R":
                if len(args) < 2:
                    raise RelexError("a relation needs two or more arguments")
                order = orders[signature(label, [role for role, _ in args])]
                ordered = [arg for _, arg in sorted(args, key=lambda arg: order.index(arg[0]))]
                if [role for role, _ in args] != order:
                    report.repaired[f"roles put in the order {', '.join(order)}"].append(place)
                draft.add_relation(ordered, "no_relation" if key in negated else label, place)
            elif key[0] == "E":
                for role, arg in args:
                    draft.add_relation([triggers[key], arg], role.rstrip("0123456789"), place)
            elif key == "*":
                for pair in combinations([triggers.get(each, each) for each in fields], 2):
                    draft.add_relation(pair, label, place)
            elif key[0] == "N" and fields[0] in draft.spans and not draft.spans[fields[0]].kb_id:
                draft.spans[fields[0]].kb_id = fields[1]
            elif not (key[0] in "AM" and fields[0][0] == "R"):
                report.left_out["attributes, notes and further references"].append(place)


def _find_negated(entries: list[Entry], report: Report) -> set[str]:
    """The keys of the relations that an attribute denies. Any other attribute is pointed out."""
    negated = set()
    for place, key, (name, *fields), _ in entries:
        if key[0] in "AM" and fields and fields[0][0] == "R":
            attribute = " ".join([name, *fields[1:]])
            if NEGATED.fullmatch(attribute):
                negated.add(fields[0])
                what = f"relations with the attribute {attribute}, read as no relation"
                report.repaired[what].append(place)
            else:
                what = f"relations with the attribute {attribute}, kept as true"
                report.doubtful[what].append(place)
    return negated


def _with_line_feeds(record: Record) -> Record:
    """The record as it would be, had its text been saved with LF instead of CRLF."""
    if "\r" in record.text:
        returns = [match.start() for match in re.finditer("\r\n", record.text)]
        record.text = re.sub("\r\n?", "\n", record.text)
        for span in record.spans:
            span.start -= bisect_left(returns, span.start)
            span.end -= bisect_left(returns, span.end)
    return record


def _entries(file: Path, report: Report) -> list[Entry]:
    entries: list[Entry] = []
    for place, line in read_lines(file):
        # An event without arguments has just one field.
        if found := LINE.fullmatch(line) or re.fullmatch(r"(E\d+)\t(\S+)\s*()", line):
            entries.append(Entry(place, found[1], found[2].split(), found[3] or ""))
        elif entries and entries[-1].key[0] in "T#" and not re.match(r"[A-Z#*]\d*\t", line):
            entries[-1] = entries[-1]._replace(text=f"{entries[-1].text}\n{line}")
            report.repaired["lines that continue the text of the one before"].append(place)
        else:
            report.refuse("lines that are no annotation", place, "this is no brat annotation")
    return entries
