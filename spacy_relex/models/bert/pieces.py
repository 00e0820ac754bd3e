"""From words to the word pieces that a BERT reads."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, cast

import numpy as np
import torch
from tokenizers import Tokenizer, pre_tokenizers
from torch import Tensor

from ...candidates.batch import Candidates
from ...nn.ranges import unroll

#: A word's further pieces say little, and a URL would otherwise fill a window.
MAX_WORD_PIECES = 4


class WordPieces:
    """A pretrained tokenizer, given the content of its `tokenizer.json`."""

    def __init__(self, saved: str) -> None:
        self.saved = saved
        try:
            self.tokenizer = tokenizer = Tokenizer.from_str(saved)
        except Exception as error:  # The library has no narrower class of its own.
            raise ValueError(f"the tokenizer can't be read: {error}") from None
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # With this, a "[SEP]" in a text stays text.
        tokenizer.encode_special_tokens = True
        if isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel):
            # RoBERTa knows the start of a word by the space before it.
            tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
        self.opening, self.closing = tokenizer.encode("").ids
        self.unknown = tokenizer.token_to_id("[UNK]") or tokenizer.token_to_id("<unk>") or 0

    def __reduce__(self) -> tuple[Any, ...]:
        # A pickled tokenizer forgets `encode_special_tokens`.
        return WordPieces, (self.saved,)

    def split(self, words: list[str]) -> list[list[int]]:
        """The ids of each word's pieces: at least one, and at most `MAX_WORD_PIECES`."""
        encoding = self.tokenizer.encode(words, is_pretokenized=True, add_special_tokens=False)
        pieces: list[list[int]] = [[] for _ in words]
        for word, piece in zip(encoding.word_ids, encoding.ids, strict=True):
            pieces[cast(int, word)].append(piece)
        return [each[:MAX_WORD_PIECES] or [self.unknown] for each in pieces]

    def spell(self, candidates: Candidates, words: Tensor) -> tuple[Tensor, Tensor]:
        """The pieces of the words at these positions, end to end.

        Returns:
            For each piece: its id, its span's type id or else 0, and whether it is outside (0),
                first in (1) or further inside (2) a span. (pieces, 3)
            Each word's first piece, and lastly the number of pieces. (words + 1,)
        """
        layout = candidates.layout
        orths, kinds = np.unique(layout.orths[words.numpy()], return_inverse=True)
        strings = layout.docs[0].vocab.strings
        spellings = self.split([strings[each] for each in orths])
        ranges = _starts(map(len, spellings)).unfold(0, 2, 1)[torch.from_numpy(kinds)]
        in_spellings, owners = unroll(ranges)
        ids = torch.tensor(list(chain.from_iterable(spellings)))[in_spellings]
        types, places = _mark_words(candidates)[words][owners].unbind(1)
        places = torch.where((places == 1) & (in_spellings > ranges[owners, 0]), 2, places)
        first_pieces = torch.searchsorted(owners, torch.arange(len(words) + 1))
        return torch.stack([ids, types, places], 1), first_pieces

    def frame(self, pieces: Tensor, ranges: Tensor) -> tuple[Tensor, Tensor]:
        """Copy each range of `spell`'s pieces between an opening and a closing piece.

        Returns:
            The copies end to end, and the range of each, with those two pieces.
        """
        places, owners = unroll(ranges)
        windows = _starts((ranges[:, 1] - ranges[:, 0] + 2).tolist()).unfold(0, 2, 1)
        framed = pieces.new_zeros(len(places) + 2 * len(ranges), pieces.shape[1])
        framed[torch.arange(len(places)) + 2 * owners + 1] = pieces[places]
        framed[windows[:, 0], 0], framed[windows[:, 1] - 1, 0] = self.opening, self.closing
        return framed, windows


def _starts(lengths: Iterable[int]) -> Tensor:
    return torch.tensor([0, *lengths]).cumsum(0)


def _mark_words(candidates: Candidates) -> Tensor:
    """Each word's type id, and whether it is outside, first in or inside a span. -> (words, 2)"""
    layout = candidates.layout
    marks = np.zeros((len(layout.word_tokens), 2), np.int64)
    for (start, end), type_id in zip(layout.bounds.tolist(), candidates.span_types, strict=True):
        marks[start:end] = type_id, 2
        marks[start, 1] = 1
    return torch.from_numpy(marks)
