"""A table from nouns to their hypernyms, in a form that is quick to save and to look up."""

from pathlib import Path
from typing import Self

import numpy as np
import srsly
from numpy.typing import NDArray
from spacy.lookups import Lookups
from thinc.model import deserialize_attr, serialize_attr

from ..util.errors import RelexError

TABLE = "hypernyms"
N_HYPERNYMS = 8


class Hypernyms:
    """Row `i` of `ids` belongs to the word whose hash is `words[i]`. Row 0 is for unknown words."""

    def __init__(self, table: dict[int, list[int]] | None = None) -> None:
        rows = sorted({**(table or {}), 0: []}.items())
        self.words = np.array([word for word, _ in rows], np.uint64)
        self.ids = np.array(
            [(list(ids) + [0] * N_HYPERNYMS)[:N_HYPERNYMS] for _, ids in rows], "u4"
        )

    @classmethod
    def read(cls, folder: str) -> Self:
        """Read spaCy lookups with a table from lower-case words to lists of numbers."""
        lookups = Lookups().from_disk(Path(folder))
        if not lookups.has_table(TABLE):
            raise RelexError(
                f"{folder}: no table of hypernyms. `spacy project run wordnet` makes one."
            )
        return cls(dict(lookups.get_table(TABLE)))

    def look_up(self, words: NDArray[np.uint64]) -> NDArray[np.uint64]:
        """(tokens,) -> (tokens, N_HYPERNYMS)"""
        rows = np.searchsorted(self.words, words, side="right") - 1
        return self.ids[np.where(self.words[rows] == words, rows, 0)].astype(np.uint64)


@serialize_attr.register(Hypernyms)
def _serialize(_: Hypernyms, value: Hypernyms, name: str, model: object) -> bytes:
    return srsly.msgpack_dumps([value.words, value.ids])


@deserialize_attr.register(Hypernyms)
def _deserialize(_: Hypernyms, value: bytes, name: str, model: object) -> Hypernyms:
    hypernyms = Hypernyms()
    hypernyms.words, hypernyms.ids = srsly.msgpack_loads(value)
    return hypernyms
