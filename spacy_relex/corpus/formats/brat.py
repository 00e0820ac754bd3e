"""brat's standoff files: a folder of `.txt` and `.ann` pairs, or one pair."""

import re
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from ..draft import Draft, finish
from ..files import read_lines, read_text
from ..folders import require_files
from ..record import Record
from ..report import Report
from ..source import Source

#: An id, its fields, and after a second tab its text.
LINE = re.compile(r"\s*([TREAMN#]\w*|\*)[\t ]+([^\t]+ [^\t]+)(?:\t(.*))?")


def recognise(source: Source) -> bool:
    suffix = source.path.suffix.lower()
    has_partner = suffix == ".txt" and _partner(source.path, ".ann").exists()
    return source.path.is_dir() or suffix == ".ann" or has_partner


def read(source: Source) -> Iterator[Record]:
    path, report = source.path, source.report
    folder = path if path.is_dir() else path.parent
    files = require_files(path, [".ann"]).files if path.is_dir() else [_partner(path, ".ann")]
    if path.is_dir():
        annotated = {file.with_suffix("") for file in files}
        texts = (file for file in path.rglob("[!.]*.txt") if file.with_suffix("") not in annotated)
        report.left_out["texts without an .ann file"] += map(str, sorted(texts))
    for file in files:
        name = file.relative_to(folder).with_suffix("").as_posix()
        yield from finish([_draft(file, name, report)], report)


def _partner(file: Path, suffix: str) -> Path:
    lower, upper = file.with_suffix(suffix), file.with_suffix(suffix.upper())
    return upper if upper.exists() and not lower.exists() else lower


def _draft(file: Path, name: str, report: Report) -> Draft:
    draft = Draft(read_text(_partner(file, ".txt")), str(file), id=name)
    entries = _entries(file, report)
    # An event stands for its trigger wherever it is an argument.
    triggers = {key: fields[0].partition(":")[2] for _, key, fields, _ in entries if key[0] == "E"}
    for place, key, (label, *fields), text in sorted(entries, key=lambda each: each[1][0] != "T"):
        roles = [field.partition(":")[::2] for field in fields]
        args = [triggers.get(arg, arg) for _, arg in roles]
        with report.reading(place):
            if key[0] == "T":
                ranges = (part.split() for part in " ".join(fields).split(";"))
                draft.add_span(key, *ranges, label=label, mention=text, place=place)
            elif key[0] == "R":
                is_reversed = [role.lower() for role, _ in roles] == ["arg2", "arg1"]
                head, tail = args[::-1] if is_reversed else args
                draft.add_relation([head, tail], label, place)
            elif key[0] == "E":
                for (role, _), arg in zip(roles, args, strict=True):
                    draft.add_relation([triggers[key], arg], role.rstrip("0123456789"), place)
            elif key == "*":
                for pair in combinations([triggers.get(each, each) for each in fields], 2):
                    draft.add_relation(pair, label, place)
            elif key[0] == "N" and fields[0] in draft.spans and not draft.spans[fields[0]].kb_id:
                draft.spans[fields[0]].kb_id = fields[1]
            else:
                report.left_out["attributes, notes and further references"].append(place)
    return draft


def _entries(file: Path, report: Report) -> list[tuple[str, str, list[str], str]]:
    """Each annotation's place, id, fields and text."""
    entries: list[tuple[str, str, list[str], str]] = []
    for place, line in read_lines(file):
        # An event without arguments has just one field.
        if found := LINE.fullmatch(line) or re.fullmatch(r"(E\d+)\t(\S+)\s*()", line):
            entries.append((place, found[1], found[2].split(), found[3] or ""))
        elif entries and entries[-1][1][0] in "T#" and not re.match(r"[A-Z#*]\d*\t", line):
            entries[-1] = (*entries[-1][:3], f"{entries[-1][3]}\n{line}")
            report.repaired["lines that continue the text of the one before"].append(place)
        else:
            report.refuse("lines that are no annotation", place, "this is no brat annotation")
    return entries
