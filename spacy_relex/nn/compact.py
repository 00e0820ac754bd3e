"""A small encoder that is told where the spans are, with a classifier on top."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batch import Batch, Gold, Prediction, Sizes
from .bert import Bert, BertSizes
from .classifier import Classifier
from .network import Predictor
from .objectives import Sigmoid
from .pair_attention import PairAttention
from .ranges import distinct_windows

HIDDEN_WIDTH = 384
#: Training hides the type of this share of the spans, since a recogniser's types are often wrong.
TYPE_DROPOUT = 0.1


class CompactClassifier(Predictor):
    """Adds each span's type to its pieces' embeddings, encodes them, and classifies the pairs.

    Its `tokens` are (pieces, 3): a piece's id, its span's type id or else 0, and whether
    it is outside (0), first in (1) or further inside (2) a span. Windows don't overlap.
    """

    pairs_only = multi_label = True

    def __init__(self, sizes: Sizes, encoder: BertSizes) -> None:
        super().__init__()
        self.encoder = Bert(encoder)
        self.marks = nn.ParameterDict(
            {
                "types": torch.zeros(sizes.n_types, encoder.width),
                "places": functional.pad(torch.randn(2, encoder.width) * 0.01, (0, 0, 1, 0)),
            }
        )
        network = partial(PairAttention, hidden_width=HIDDEN_WIDTH)
        self.head = Classifier(sizes, network=network, objective=Sigmoid, type_width=0)
        # Few pairs have any one relation. From even odds, the first steps would only learn that.
        nn.init.constant_(self.head.objective.get_parameter("bias"), -3.0)

    def loss(self, tokens: Tensor, batch: Batch, gold: Gold) -> Tensor:
        """The mean over the candidates of their classes' binary cross-entropies."""
        return self.head.loss(self._encode(tokens, batch), batch, gold)

    def predict(self, tokens: Tensor, batch: Batch) -> Prediction:
        """The probability of each class."""
        return self.head.predict(self._encode(tokens, batch), batch)

    def _encode(self, tokens: Tensor, batch: Batch) -> Tensor:
        ids, types, places = tokens.unbind(1)
        if self.training:
            span = (places == 1).cumsum(0)
            types = types * (torch.rand(len(ids) + 1, device=ids.device) >= TYPE_DROPOUT)[span]
        marks = functional.embedding(types, self.marks["types"], padding_idx=0)
        marks = marks + functional.embedding(places, self.marks["places"], padding_idx=0)
        return self.encoder(ids, marks, distinct_windows(batch.windows)[0])
