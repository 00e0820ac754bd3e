"""A file, folder or archive that is being converted."""

import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from ..util.errors import RelexError
from ..util.files import open_text, parse_json, parse_json_line, read_text, reading
from ..util.folders import content_suffix, list_folder
from .report import Report

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

#: The file and line of a JSON object, and the object.
Item = tuple[str, dict[str, Any]]


@dataclass
class Source:
    """The input of a conversion, with cached views of its content for the readers.

    Attributes:
        path: A file, a folder or a zip archive.
        report: Takes note of repairs and omissions.
        columns: The headings that the user has named, for a table.
    """

    path: Path
    report: Report = field(default_factory=Report)
    columns: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def start(self) -> str:
        """The beginning of the file, whatever it holds. A folder has none."""
        if self.path.is_dir():
            return ""
        with reading(self.path), open_text(self.path, errors="replace") as file:
            return file.read(2**18).lstrip()

    @property
    def is_zip(self) -> bool:
        """Whether the file starts like a zip archive."""
        return self.start.startswith("PK\x03\x04")

    @cached_property
    def items(self) -> list[Item]:
        """The objects of a JSON file, or of all JSON files in a folder or a zip archive."""
        return [item for name, text in self._json_texts() for item in _parse_items(text, name)]

    @cached_property
    def keys(self) -> set[str]:
        """The keys of all objects. A file that isn't JSON has none."""
        is_json = self.start.startswith("{") or "".join(self.start[:999].split()).startswith("[{")
        if is_json or self.is_zip or self.path.is_dir():
            return {key for _, item in self.items for key in item}
        return set()

    def has(self, *names: str) -> bool:
        """Whether each of these keys occurs, in any spelling that `respell` accepts."""
        return set(map(_stem, names)) <= set(map(_stem, self.keys))

    def respelled(self, *names: str) -> list[Item]:
        """The items, with these keys spelled as they are here."""
        return [(place, respell(item, *names)) for place, item in self.items]

    def inner_keys(self, *names: str) -> Iterator[str]:
        """The keys of the objects in the lists that have these names."""
        lists = (item.get(name) for name in self.keys & {*names} for _, item in self.items)
        objects = (each for values in lists if isinstance(values, list) for each in values)
        return (key for each in objects if isinstance(each, dict) for key in each)

    def _json_texts(self) -> Iterator[tuple[str, str]]:
        if self.path.is_dir():
            folder = list_folder(self.path, JSON_SUFFIXES)
            for kind, count in folder.left_out.items():
                self.report.left_out[kind] += [str(self.path)] * count
            yield from ((str(file), read_text(file)) for file in folder.files)
        elif self.is_zip:
            yield from self._archived_texts()
        else:
            yield str(self.path), read_text(self.path)

    def _archived_texts(self) -> Iterator[tuple[str, str]]:
        with reading(self.path), zipfile.ZipFile(self.path) as archive:
            for name in sorted(name for name in archive.namelist() if not name.endswith("/")):
                place, member = f"{self.path}/{name}", Path(name)
                if content_suffix(member) in JSON_SUFFIXES and not member.name.startswith("."):
                    yield place, zipfile.Path(archive, name).read_text(encoding="utf-8-sig")
                else:
                    self.report.left_out["files that aren't JSON"].append(place)


def respell(item: dict[str, Any], *names: str) -> dict[str, Any]:
    """Projects copy a format with a key in the singular or the plural, or in another case."""
    if not (missing := [name for name in names if name not in item]):
        return item
    by_stem = {_stem(key): value for key, value in item.items()}
    return item | {name: by_stem[_stem(name)] for name in missing if _stem(name) in by_stem}


@lru_cache(maxsize=1024)
def _stem(key: str) -> str:
    key = key.lower().replace("_", "")
    return key[:-3] + "y" if key.endswith("ies") else key.removesuffix("s")


def _parse_items(text: str, name: str) -> list[Item]:
    """JSON Lines, a JSON array or a lone object."""
    first_line = text.lstrip().partition("\n")[0].strip()
    if not first_line or (first_line.startswith("{") and not first_line.endswith(("{", "[", ","))):
        lines = ((f"{name}:{n}", line) for n, line in enumerate(text.split("\n"), 1))
        return [(place, parse_json_line(place, line)) for place, line in lines if line.strip()]
    value = parse_json(text, name)
    items = value if isinstance(value, list) else [value]
    places = [f"{name}, item {number}" for number in range(1, len(items) + 1)]
    for place, item in zip(places, items, strict=True):
        if not isinstance(item, dict):
            raise RelexError(f"{place}: each item must be a JSON object.")
    return list(zip(places, items, strict=True))
