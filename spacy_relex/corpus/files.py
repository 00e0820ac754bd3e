"""Reading and writing the two native kinds of corpus file, `.jsonl` and `.spacy`."""

import codecs
import gzip
import json
import os
import warnings
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import srsly
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import RelexError
from ..relation import Relation, get_relations, has_format_1_keys, set_relations
from .docs import record_to_doc
from .folders import require_files
from .record import Record, at, parse_record
from .report import Report
from .word_boundaries import checked

SUFFIXES = (".jsonl", ".spacy")


def open_text(path: Path, errors: str = "strict", newline: str | None = None) -> IO[str]:
    """Open a UTF-8 file, which may be compressed with gzip."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    file = opener(path, "rt", encoding="utf-8-sig", errors=errors, newline=newline)
    # Much of UTF-16 is valid UTF-8, and would be read as letters with nulls between them.
    start = file.buffer.peek(2)[:2]
    if start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) or b"\0" in start:
        file.close()
        raise RelexError(f"{path}: the file is in UTF-16, or isn't text. Save it as UTF-8.")
    return file


def read_numbered_lines(path: Path, errors: str = "strict") -> Iterator[tuple[int, str]]:
    """Each line that isn't blank, without its line ending, after its number."""
    with reading(path), open_text(path, errors) as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                yield number, line.rstrip("\n")


def read_lines(path: Path, errors: str = "strict") -> Iterator[tuple[str, str]]:
    """The same lines, each after its place."""
    return ((f"{path}:{number}", line) for number, line in read_numbered_lines(path, errors))


def read_text(path: Path, newline: str | None = None) -> str:
    with reading(path), open_text(path, newline=newline) as file:
        return file.read()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RelexError(f"{path}: {error.strerror or error}") from None
    except (EOFError, zlib.error, zipfile.BadZipFile):
        raise RelexError(f"{path}: the file is damaged.") from None
    except UnicodeDecodeError:
        raise RelexError(f"{path}: the file isn't UTF-8 text. Save it as UTF-8.") from None


def parse_json(text: str, path: Path | str, line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{path}:{line + error.lineno - 1}"
        raise RelexError(f"{place}: broken JSON in column {error.colno}: {error.msg}") from None


def parse_json_line(place: str, line: str) -> dict[str, Any]:
    path, _, number = place.rpartition(":")
    value = parse_json(line, path, int(number))
    if not isinstance(value, dict):
        raise RelexError(f"{place}: each line must be a JSON object.")
    return value


def read_json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    return ((place, parse_json_line(place, line)) for place, line in read_lines(path))


def read_records(path: Path) -> Iterator[Record]:
    return (parse_record(place, fields) for place, fields in read_json_lines(path))


def read_doc_bin(path: Path, vocab: Vocab, report: Report | None = None) -> Iterator[Doc]:
    try:
        with reading(path):
            doc_bin = DocBin().from_disk(path)
    except RelexError:
        raise
    except (ValueError, KeyError, TypeError):
        raise RelexError(f"{path}: the file is damaged, or no .spacy file.") from None
    # In format 1, assigning no relations left no trace, and every Doc counted as annotated.
    is_old = any(has_format_1_keys(_unpack(data)) for data in doc_bin.user_data if data)
    for number, doc in enumerate(doc_bin.get_docs(vocab), 1):
        with at(place := f"{path}, Doc {number}"):
            _adopt_tutorial_relations(doc, place, report or Report())
            if is_old:
                set_relations(doc, get_relations(doc))
        yield doc


def _unpack(user_data: bytes) -> dict:
    return srsly.msgpack_loads(user_data, use_list=False)


def _adopt_tutorial_relations(doc: Doc, place: str, report: Report) -> None:
    """spaCy's rel_component tutorial keeps scores for each pair of entities' first tokens."""
    key: Any = ("._.", "rel", None, None)
    pairs = doc.user_data.get(key)
    if not isinstance(pairs, dict) or get_relations(doc):
        return
    spans, relations = {span.start: span for span in doc.ents}, []
    for (head, tail), scores in pairs.items():
        for label in (label for label, score in scores.items() if score >= 0.5 and head != tail):
            if lost := [token for token in (head, tail) if token not in spans]:
                problem = f"a relation starts at token {lost[0]}, where no entity starts"
                report.refuse("relations of spans that are missing", place, problem)
            else:
                relations.append(Relation((spans[head], spans[tail]), label))
    set_relations(doc, relations)


def read_docs(path: Path, nlp: Language) -> Iterator[Doc]:
    """The annotated Docs of a corpus file or folder."""
    files = [path]
    if path.is_dir():
        folder = require_files(path, [*SUFFIXES, ".ndjson"])
        files = folder.files
        if folder.left_out:
            warnings.warn(f"{path}: left out {folder.describe_left_out()}.", stacklevel=2)
    for file in files:
        if file.suffix.lower() == ".spacy":
            yield from read_doc_bin(file, nlp.vocab)
        else:
            yield from to_docs(checked(read_records(file)), nlp)


def to_docs(records: Iterable[Record], nlp: Language) -> Iterator[Doc]:
    for record in records:
        with at(record.place):
            doc = record_to_doc(record, nlp)
        yield doc


def check_outputs(
    inputs: Iterable[Path | None],
    outputs: Iterable[Path | None],
    suffixes: Collection[str],
    overwrite: bool,
) -> list[Path]:
    """Refuse outputs that would destroy something. Return those that aren't None."""
    taken = {path.resolve() for path in inputs if path}
    paths = [path for path in outputs if path]
    for path in paths:
        if path.suffix.lower() not in suffixes:
            raise RelexError(f"{path}: the output's name must end in {' or '.join(suffixes)}.")
        if path.resolve() in taken:
            raise RelexError(f"{path} is already an input or an output. Choose another name.")
        if path.is_dir() or (not overwrite and path.exists() and path.stat().st_size):
            raise RelexError(f"{path} exists. Choose another name, or replace it with --force.")
        taken.add(path.resolve())
    return paths


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """A temporary file that takes the place of `path` only if all goes well."""
    temporary = path.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise RelexError(f"{path}: {error.strerror or error}") from None


@contextmanager
def record_writer(path: Path, nlp: Language) -> Iterator[Callable[[Record], object]]:
    """A function that adds a record to a `.jsonl` or `.spacy` file."""
    with writing(path) as temporary:
        if path.suffix.lower() == ".spacy":
            doc_bin = DocBin(store_user_data=True)
            yield lambda record: doc_bin.add(*to_docs([record], nlp))
            doc_bin.to_disk(temporary)
        else:
            with temporary.open("w", encoding="utf-8", newline="\n") as file:
                yield lambda record: file.write(record.to_line())


def write_records(records: Iterable[Record], path: Path, nlp: Language) -> None:
    with record_writer(path, nlp) as write:
        for record in records:
            write(record)
