"""From the windows of candidates to the word pieces that the compact model reads."""

from dataclasses import replace

import torch
from torch import Tensor

from ...candidates.batch import Candidates
from ...nn.batch import Batch
from ...nn.ranges import distinct_windows, unroll
from ..bert.pieces import WordPieces


def lay_out(word_pieces: WordPieces, candidates: Candidates, batch: Batch) -> tuple[Tensor, Batch]:
    """The pieces of each distinct window, end to end, and the batch with its ranges in those.

    No other text is read. The pieces have the columns that `WordPieces.spell` describes.
    """
    windows, window_of = distinct_windows(batch.windows.cpu())
    pieces, first_pieces = word_pieces.spell(candidates, unroll(windows)[0])
    # Each window's words, counted through all windows.
    ends = (windows[:, 1] - windows[:, 0]).cumsum(0)
    shifts = ends - windows[:, 1]
    pieces, framed = word_pieces.frame(pieces, first_pieces[windows + shifts[:, None]])
    args = first_pieces[batch.arg_ranges.cpu() + shifts[window_of, None, None]]
    args += 2 * window_of[:, None, None] + 1  # The opening and closing pieces before them.
    device = batch.args.device
    return pieces.to(device), replace(
        batch,
        spans=args.flatten(0, 1).to(device),
        span_types=batch.span_types[batch.args].flatten(),
        args=torch.arange(batch.args.numel(), device=device).view_as(batch.args),
        windows=framed[window_of].to(device),
    )
