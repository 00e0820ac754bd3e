"""From a batch's candidates to the passes and windows that the document model reads."""

from itertools import pairwise
from math import ceil
from typing import cast

import numpy as np
import torch
from torch import Tensor

from ...candidates.batch import Candidates
from ...candidates.document import find_mentions
from ...doc.layout import Ints
from ...nn.document import Documents
from ...nn.document.table import Window
from ...nn.ranges import unroll
from ..bert.pieces import WordPieces

#: The most word pieces in a pass. Longer ones would cost more for each piece.
PASS_PIECES = 384
#: A pass reads this share of its length on either side only as context.
MARGIN_SHARE = 1 / 24
#: The upper ends of the buckets for the number of words between two mentions.
DISTANCES = (0, 1, 2, 3, 4, 6, 9, 14, 22, 36, 60, 100)
#: Across sentences, only this many pieces before the later mention count as joining the two.
JOINING_PIECES = 6


def lay_out(
    word_pieces: WordPieces, candidates: Candidates, n_positions: int, device: torch.device
) -> Documents:
    """The candidates' windows, in their order, and the passes over the Docs that have any."""
    layout = candidates.layout
    pieces, first_pieces = word_pieces.spell(candidates, torch.arange(len(layout.word_tokens)))
    docs = np.unique(layout.span_docs[candidates.args[:, 0]])
    texts = first_pieces[layout.doc_starts[np.column_stack([docs, docs + 1])]]
    cores, ranges = _plan_passes(texts.tolist(), min(PASS_PIECES, n_positions))
    framed, passes = word_pieces.frame(pieces, ranges)
    places, owners = unroll(cores)
    kept = torch.zeros(len(pieces), dtype=torch.long)
    kept[places] = places + (passes[:, 0] + 1 - ranges[:, 0])[owners]

    changes = np.flatnonzero(np.diff(candidates.windows[:, 0])) + 1
    orths = layout.orths
    windows = [
        _make_window(candidates, slice(*rows), first_pieces.numpy(), orths, device)
        for rows in pairwise([0, *changes.tolist(), len(candidates.args)])
    ]
    return Documents(framed.to(device), passes.to(device), kept.to(device), windows)


def _plan_passes(texts: list[list[int]], max_pieces: int) -> tuple[Tensor, Tensor]:
    """Cut each text into equal cores, and give each core its margins. -> (passes, 2) each"""
    room, margin = max_pieces - 2, int(max_pieces * MARGIN_SHARE)
    cores, ranges = [], []
    for first, last in texts:
        n_passes = max(ceil((last - first - 2 * margin) / (room - 2 * margin)), 1)
        # The text's own first and last margins belong to a core, as no other pass reads them.
        cuts = np.linspace(first + margin, last - margin, n_passes + 1).round().astype(int)
        for start, end in pairwise([first, *cuts[1:-1].tolist(), last]):
            cores.append((start, end))
            ranges.append((max(start - margin, first), min(end + margin, last)))
    return torch.tensor(cores), torch.tensor(ranges)


def _make_window(
    candidates: Candidates, rows: slice, first_pieces: Ints, orths: np.ndarray, device: torch.device
) -> Window:
    layout = candidates.layout
    start, end = candidates.windows[rows.start].tolist()
    own = find_mentions(layout, (start, end))
    bounds, pairs = layout.bounds[own], candidates.args[rows] - own.start
    _, firsts, entities, counts = np.unique_all(cast(Ints, candidates.span_entities)[own])
    tokens = slice(int(first_pieces[start]), int(first_pieces[max(end, bounds[:, 1].max())]))
    mentions = first_pieces[bounds] - tokens.start

    sentences = layout.sentence_of(bounds[:, 0])
    first_sentence, last_sentence = layout.sentence_of(np.array([start, end - 1]))
    latest = np.zeros_like(firsts)
    np.maximum.at(latest, entities, sentences)
    # What an article is about tends to be named often, first, in its title and in its conclusion.
    entity_features = [
        counts.clip(max=6),
        firsts.argsort().argsort().clip(max=3),
        (sentences[firsts] - first_sentence).clip(max=4),
        (last_sentence - latest).clip(max=3),
    ]

    earlier, later = pairs.T
    gaps = sentences[later] - sentences[earlier]
    distances = np.searchsorted(DISTANCES, bounds[later, 0] - bounds[earlier, 1])
    ends = mentions[later, 0]
    starts = np.where(gaps, ends - JOINING_PIECES, mentions[earlier, 1]).clip(0, ends)

    in_one_sentence = np.zeros((len(firsts), len(firsts)), np.int64)
    np.add.at(in_one_sentence, (entities[earlier], entities[later]), gaps == 0)
    cell_features = [in_one_sentence + in_one_sentence.T, _compare_names(orths, bounds, entities)]
    arrays = {
        "mentions": mentions,
        "entities": entities,
        "types": candidates.span_types[own][firsts],
        "pairs": pairs,
        "between": np.column_stack([starts, ends]),
        "entity_features": np.column_stack(entity_features),
        "pair_features": np.column_stack([distances, gaps.clip(max=3)]),
        "cell_features": np.dstack(cell_features),
    }
    return Window(tokens, **{name: torch.as_tensor(arrays[name], device=device) for name in arrays})


def _compare_names(orths: np.ndarray, bounds: Ints, entities: Ints) -> Ints:
    """Whether a head's names have no word of a tail's (0), lie in them, hold them, or overlap."""
    places, owners = (each.numpy() for each in unroll(torch.from_numpy(bounds)))
    words = np.unique_inverse(orths[places]).inverse_indices
    has_word = np.zeros((entities.max() + 1, words.max() + 1), np.float32)
    has_word[entities[owners], words] = 1
    shared, sizes = has_word @ has_word.T, has_word.sum(axis=1)
    return np.select([shared == 0, shared == sizes[:, None], shared == sizes], [0, 1, 2], 3)
