"""Opening, reading and writing files, with errors that name the file."""

import codecs
import gzip
import io
import json
import os
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from .errors import RelexError

#: A file on disk, or one in an archive.
type File = Path | zipfile.Path


def open_text(path: File, errors: str = "strict", newline: str | None = None) -> IO[str]:
    """Open a UTF-8 file, which may be compressed with gzip."""
    file = _open_bytes(path)
    # Much of UTF-16 is valid UTF-8, and would be read as letters with nulls between them.
    start = file.peek(2)[:2]
    if start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) or b"\0" in start:
        file.close()
        raise RelexError(f"{path}: the file is in UTF-16, or isn't text. Save it as UTF-8.")
    return io.TextIOWrapper(file, "utf-8-sig", errors, newline)


def read_bytes(path: File) -> bytes:
    """The content of a file, which may be compressed with gzip."""
    with reading(path), _open_bytes(path) as file:
        return file.read()


def _open_bytes(path: File) -> Any:
    is_gzip = isinstance(path, Path) and path.suffix.lower() == ".gz"
    return gzip.open(str(path)) if is_gzip else path.open("rb")


def read_numbered_lines(path: File, errors: str = "strict") -> Iterator[tuple[int, str]]:
    """The number and the text of each line that isn't blank, without its line ending."""
    with reading(path), open_text(path, errors) as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                yield number, line.rstrip("\n")


def read_lines(path: File, errors: str = "strict") -> Iterator[tuple[str, str]]:
    """The place (`file:line`) and the text of each line that isn't blank."""
    return ((f"{path}:{number}", line) for number, line in read_numbered_lines(path, errors))


def read_text(path: File, newline: str | None = None) -> str:
    """The whole text of a UTF-8 file. With `newline=""`, its line endings are kept."""
    with reading(path), open_text(path, newline=newline) as file:
        return file.read()


@contextmanager
def reading(path: File) -> Iterator[None]:
    """Turn a failure to read or decode a file into a `RelexError` that names it."""
    try:
        yield
    except OSError as error:
        raise RelexError(f"{path}: {error.strerror or error}") from None
    except EOFError, zlib.error, zipfile.BadZipFile:
        raise RelexError(f"{path}: the file is damaged.") from None
    except UnicodeDecodeError:
        raise RelexError(f"{path}: the file isn't UTF-8 text. Save it as UTF-8.") from None


def parse_json(text: str, path: Path | str, line: int = 1) -> Any:
    """Parse JSON that starts at this line of a file. An error names the file's line."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{path}:{line + error.lineno - 1}"
        raise RelexError(f"{place}: broken JSON in column {error.colno}: {error.msg}") from None


def parse_json_line(place: str, line: str) -> dict[str, Any]:
    """Parse one line of JSON Lines, which must be an object. `place` is `file:line`."""
    path, _, number = place.rpartition(":")
    value = parse_json(line, path, int(number))
    if not isinstance(value, dict):
        raise RelexError(f"{place}: each line must be a JSON object.")
    return value


def read_json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """The place and the object of each line of a JSON Lines file."""
    return ((place, parse_json_line(place, line)) for place, line in read_lines(path))


def write_json_lines(path: Path, items: Iterable[Any]) -> None:
    """Write a JSON Lines file, whole or not at all."""
    with writing(path) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(item, ensure_ascii=False) + "\n" for item in items)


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


def check_output_folder(
    path: Path, hallmark: str, inputs: Iterable[Path | None], overwrite: bool
) -> None:
    """Refuse to replace anything but an earlier result, which has the file `hallmark`."""
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    if not overwrite:
        raise RelexError(f"{path} exists. Choose another name, or replace it with --force.")
    has_input = any(each and each.resolve().is_relative_to(path.resolve()) for each in inputs)
    if has_input or not (path / hallmark).is_file():
        raise RelexError(f"{path} holds more than an earlier result. Choose another name.")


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


def replace_folder(source: Path, target: Path) -> None:
    """Move a folder to `target`. What was there is only deleted once the move has succeeded."""
    with TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as trash:
        old = Path(trash, "old")
        try:
            if target.exists():
                target.rename(old)
            source.rename(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)
