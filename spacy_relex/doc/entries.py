"""Entries in `doc.user_data` that follow their text when spaCy slices, joins or saves Docs.

Their keys are those of Span extensions: `("._.", name, start_char, end_char)`. spaCy serialises
those, and shifts them when it joins or slices Docs. A slice also gets the entries from outside it,
which may land on other text once slices are joined. So a name ends in a checksum of its text.
"""

import warnings
import zlib
from collections.abc import Callable
from typing import Any

from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc, Span

_TEXT = [ORTH, SPACY]


def entry_name(name: str, covered_text: str) -> str:
    """The name under which an entry for this text is stored."""
    return f"{name}:{checksum(covered_text)}"


def text_of(doc: Doc) -> str:
    """`doc.text`, which is several times as slow, since it makes an object of each token."""
    strings = doc.vocab.strings
    return "".join([strings[orth] + " " * space for orth, space in doc.to_array(_TEXT).tolist()])


def checksum(text: str) -> str:
    """A few characters that tell this text from others."""
    return f"{zlib.crc32(text.encode()):x}"


def entry_keys(doc: Doc, name: str) -> list[Any]:
    """The keys of all entries of this name, whatever their checksum."""
    return [
        key
        for key in doc.user_data
        if isinstance(key, tuple) and len(key) == 4 and str(key[1]).startswith(name)
    ]


def remove_entries(doc: Doc, name: str) -> None:
    """Delete all entries of this name."""
    for key in entry_keys(doc, name):
        del doc.user_data[key]


def register_extension(
    kind: type[Doc] | type[Span],
    name: str,
    getter: Callable,
    setter: Callable | None = None,
    *,
    take_over: bool,
) -> None:
    """Register an extension. Another library's is only replaced with `take_over`."""
    if kind.has_extension(name):
        if kind.get_extension(name)[2] is getter or not take_over:
            return
        place = f"{kind.__name__.lower()}._.{name}"
        warnings.warn(f"spacy-relex replaces another library's {place}.", stacklevel=2)
    kind.set_extension(name, getter=getter, setter=setter, force=True)
