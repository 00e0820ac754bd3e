"""A file that is being converted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import RelexError
from .files import open_text, parse_json, read_json_lines, read_text, reading
from .report import Report


@dataclass
class Source:
    """`columns` gives a table's headings, where they aren't the usual ones."""

    path: Path
    report: Report = field(default_factory=Report)
    columns: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def start(self) -> str:
        """The beginning of the file, whatever it holds."""
        with reading(self.path), open_text(self.path, errors="replace") as file:
            return file.read(2**18).lstrip()

    @cached_property
    def items(self) -> list[tuple[str, dict[str, Any]]]:
        """The objects of JSON Lines, of a JSON array or of a lone object, each after its place."""
        if self.start.startswith("{") and self.start.partition("\n")[0].strip() != "{":
            return list(read_json_lines(self.path))
        value = parse_json(read_text(self.path), self.path)
        items = value if isinstance(value, list) else [value]
        places = [f"{self.path}, item {number}" for number in range(1, len(items) + 1)]
        for place, item in zip(places, items, strict=True):
            if not isinstance(item, dict):
                raise RelexError(f"{place}: each item must be a JSON object.")
        return list(zip(places, items, strict=True))

    @cached_property
    def keys(self) -> set[str]:
        """The keys of all objects. A file that isn't JSON has none."""
        is_json = self.start.startswith("{") or "".join(self.start[:999].split()).startswith("[{")
        return {key for _, item in self.items for key in item} if is_json else set()

    def inner_keys(self, *names: str) -> Iterator[str]:
        """The keys of the objects in the lists that have these names."""
        lists = (item.get(name) for name in self.keys & {*names} for _, item in self.items)
        objects = (each for values in lists if isinstance(values, list) for each in values)
        return (key for each in objects if isinstance(each, dict) for key in each)
