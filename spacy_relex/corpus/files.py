"""Reading and writing the two native kinds of corpus file, `.jsonl` and `.spacy`."""

import gzip
import json
import os
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import RelexError
from .docs import record_to_doc
from .record import Record, at

SUFFIXES = (".jsonl", ".spacy")


def open_text(path: Path, errors: str = "strict") -> IO[str]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt", encoding="utf-8-sig", errors=errors)


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that isn't blank, without its line ending, after its place."""
    with reading(path), open_text(path) as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                yield f"{path}:{number}", line.rstrip("\n")


def read_text(path: Path) -> str:
    with reading(path), open_text(path) as file:
        return file.read()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RelexError(f"{path}: {error.strerror or error}") from None
    except (EOFError, zlib.error):
        raise RelexError(f"{path}: the file is damaged.") from None
    except UnicodeDecodeError:
        raise RelexError(f"{path}: the file isn't UTF-8 text. Save it as UTF-8.") from None


def read_json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for place, line in read_lines(path):
        try:
            value = json.loads(line)
        except json.JSONDecodeError as error:
            raise RelexError(f"{place}: broken JSON in column {error.colno}: {error.msg}") from None
        if not isinstance(value, dict):
            raise RelexError(f"{place}: each line must be a JSON object.")
        yield place, value


def read_json_array(path: Path) -> Iterator[tuple[str, Any]]:
    try:
        items = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise RelexError(
            f"{path}:{error.lineno}: broken JSON in column {error.colno}: {error.msg}"
        ) from None
    if not isinstance(items, list):
        raise RelexError(f"{path}:1: the file must be a JSON array.")
    for number, item in enumerate(items, 1):
        yield f"{path}, item {number}", item


def read_records(path: Path) -> Iterator[Record]:
    for place, value in read_json_lines(path):
        with at(place):
            record = Record.model_validate({**value, "place": place})
        yield record


def read_doc_bin(path: Path, vocab: Vocab) -> Iterator[Doc]:
    try:
        with reading(path):
            doc_bin = DocBin().from_disk(path)
    except RelexError:
        raise
    except (ValueError, KeyError, TypeError):
        raise RelexError(f"{path}: the file is damaged, or no .spacy file.") from None
    yield from doc_bin.get_docs(vocab)


def corpus_files(path: Path) -> list[Path]:
    """The file itself, or the corpus files in a folder."""
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.rglob("[!.]*") if file.suffix.lower() in SUFFIXES)
    if not files:
        raise RelexError(f"{path}: the folder has no .jsonl or .spacy file.")
    return files


def read_docs(path: Path, nlp: Language) -> Iterator[Doc]:
    """The annotated Docs of a corpus file or folder."""
    for file in corpus_files(path):
        if file.suffix.lower() == ".spacy":
            yield from read_doc_bin(file, nlp.vocab)
        else:
            yield from to_docs(read_records(file), nlp)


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
