"""From the windows of candidates to the word pieces that the compact model reads."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import cast

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import Tensor

from ...candidates.batch import Candidates
from ...nn.batch import Batch
from ...nn.ranges import distinct_windows, unroll

#: A word's further pieces say little, and a URL would otherwise fill a window.
MAX_WORD_PIECES = 4


class WordPieces:
    """BERT's tokenizer for lower-case text, given its vocabulary in the order of the ids."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.vocabulary = list(vocabulary)
        ids = {piece: number for number, piece in enumerate(vocabulary)}
        self.unknown, self.opening, self.closing = ids["[UNK]"], ids["[CLS]"], ids["[SEP]"]
        self._tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
        self._tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
        self._tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()

    def split(self, words: list[str]) -> list[list[int]]:
        """The ids of each word's pieces: at least one, and at most `MAX_WORD_PIECES`."""
        encoding = self._tokenizer.encode(words, is_pretokenized=True)
        pieces: list[list[int]] = [[] for _ in words]
        for word, piece in zip(encoding.word_ids, encoding.ids, strict=True):
            pieces[cast(int, word)].append(piece)
        return [each[:MAX_WORD_PIECES] or [self.unknown] for each in pieces]

    def lay_out(self, candidates: Candidates, batch: Batch) -> tuple[Tensor, Batch]:
        """The pieces of each distinct window, end to end, and the batch with its ranges in those.

        No other text is read. The pieces have the columns that `CompactClassifier` describes.
        """
        windows, window_of = distinct_windows(batch.windows.cpu())
        words, owners = unroll(windows)
        # Each window gets a slot for each word, between two for the opening and closing pieces.
        slots = torch.arange(len(words)) + 2 * owners + 1
        n_words = windows[:, 1] - windows[:, 0]
        ends = (n_words + 2).cumsum(0)
        starts = ends - n_words - 2

        layout = candidates.layout
        orths, kinds = np.unique(layout.orths[words.numpy()], return_inverse=True)
        strings = layout.docs[0].vocab.strings
        spellings = [[self.opening], [self.closing], *self.split([strings[each] for each in orths])]
        slot_kinds = torch.zeros(int(ends[-1]), dtype=torch.long)
        slot_kinds[ends - 1], slot_kinds[slots] = 1, torch.from_numpy(kinds) + 2
        spelling_ends = torch.tensor([0, *map(len, spellings)]).cumsum(0)
        in_spellings, piece_slots = unroll(spelling_ends.unfold(0, 2, 1)[slot_kinds])
        first_pieces = torch.searchsorted(piece_slots, torch.arange(len(slot_kinds) + 1))

        slot_marks = torch.zeros(len(slot_kinds), 2, dtype=torch.long)
        slot_marks[slots] = _mark_words(candidates)[words]
        types, places = slot_marks[piece_slots].unbind(1)
        is_later_piece = torch.arange(len(piece_slots)) > first_pieces[piece_slots]
        places = torch.where((places == 1) & is_later_piece, 2, places)
        ids = torch.tensor(list(chain.from_iterable(spellings)))[in_spellings]

        shifts = (starts + 1 - windows[:, 0])[window_of]
        args = first_pieces[batch.arg_ranges.cpu() + shifts[:, None, None]]
        device = batch.args.device
        return torch.stack([ids, types, places], 1).to(device), replace(
            batch,
            spans=args.flatten(0, 1).to(device),
            span_types=batch.span_types[batch.args].flatten(),
            args=torch.arange(batch.args.numel(), device=device).view_as(batch.args),
            windows=first_pieces[torch.stack([starts, ends], 1)[window_of]].to(device),
        )


def _mark_words(candidates: Candidates) -> Tensor:
    """Each word's type id, and whether it is outside, first in or inside a span. -> (words, 2)"""
    layout = candidates.layout
    marks = np.zeros((len(layout.word_tokens), 2), np.int64)
    for (start, end), type_id in zip(layout.bounds.tolist(), candidates.span_types, strict=True):
        marks[start:end] = type_id, 2
        marks[start, 1] = 1
    return torch.from_numpy(marks)
