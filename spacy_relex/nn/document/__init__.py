"""The document model: one encoding of a text, and a table of scores for its entities."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..batch import Sizes
from ..bert import Bert, BertSizes
from ..objectives import IMPOSSIBLE
from .lower_layers import LowerLayers
from .table import EntityTable, Window

#: The states that the marks are added to are far larger than embeddings, so they must grow faster.
MARK_SCALE = 10.0
#: True classes are few. At an equal weight, the threshold would settle too high for the best F1.
TRUE_WEIGHT = 2.0


class Documents(NamedTuple):
    """A batch of texts, as the encoder's passes over their word pieces and the table's windows.

    Attributes:
        pieces: (pieces, 3) The passes end to end. Each piece has its id, its span's type id or else
            0, and whether it is outside (0), first in (1) or further inside (2) a span.
        passes: (passes, 2) The range of each pass.
        kept: (tokens,) The piece that stands for each of the texts' own, which passes may share.
        windows: Their ranges count those tokens.
    """

    pieces: Tensor
    passes: Tensor
    kept: Tensor
    windows: list[Window]


class DocumentNetwork(nn.Module):
    """An encoder whose upper layers are told where the mentions are, and an `EntityTable`.

    `sizes.n_classes` counts labels: the table has a cell for each direction.
    """

    pairs_only = multi_label = True

    def __init__(self, sizes: Sizes, encoder: BertSizes, n_frozen: int) -> None:
        super().__init__()
        self.encoder = Bert(encoder)
        self.lower_layers = LowerLayers(self.encoder, n_frozen)
        self.marks = nn.ParameterDict(
            {
                "types": torch.zeros(sizes.n_types, encoder.width),
                "places": functional.pad(torch.randn(2, encoder.width) * 0.01, (0, 0, 1, 0)),
            }
        )
        self.table = EntityTable(sizes)

    def forward(self, texts: Documents) -> tuple[Tensor, Tensor]:
        """What `EntityTable` gives for each window's pairs of mentions, end to end."""
        ids, types, places = texts.pieces.unbind(1)
        # Without dropout, the encoder is faster and learns no worse.
        self.encoder.eval()
        states = self.lower_layers(ids, texts.passes, remember=self.training)
        marks = functional.embedding(types, self.marks["types"], padding_idx=0)
        marks = marks + functional.embedding(places, self.marks["places"], padding_idx=0)
        upper = slice(self.lower_layers.n_layers, None)
        states = self.encoder.run_layers(states + MARK_SCALE * marks, texts.passes, upper)
        outputs = []
        for window in texts.windows:
            kept = texts.kept[window.tokens]
            embeddings = self.encoder.pieces[ids[kept]]
            outputs.append(self.table(states.index_select(0, kept), embeddings, window))
        logits, weights = zip(*outputs, strict=True)
        return torch.cat(logits), torch.cat(weights)


def threshold_loss(logits: Tensor, gold: Tensor) -> Tensor:
    """Push each true class above the pair's threshold, and that above all false classes.

    The logits (pairs, classes) are measured from the threshold. The result is a sum over the pairs.
    """
    false = functional.pad(logits.masked_fill(gold, IMPOSSIBLE), (0, 1)).logsumexp(1)
    return false.sum() + TRUE_WEIGHT * functional.softplus(-logits[gold]).sum()
