"""Joint entity typing and relation classification (Adel and Schuetze 2017)."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batch import Batch, Gold, Prediction, Sizes
from .convolution import convolve, lay_out_windows
from .crf import Chain, ChainCRF
from .graph import BiLSTM
from .kmax import k_max
from .network import Predictor
from .objectives import IMPOSSIBLE
from .precision import float64_device
from .ranges import distinct_windows

#: The most spans, and the most pairs, whose features exist at once.
SPAN_SLICE, PAIR_SLICE = 1024, 8192
MAX_GAP = 40


class SpanEncoder(nn.Module):
    """A span's left context, itself and its right context: each convolved and k-max pooled.

    With an `lstm_width`, a BiLSTM's states at the span's edges stand beside those.
    """

    def __init__(
        self,
        *,
        token_width: int,
        argument_filters: int,
        context_filters: int,
        k: int,
        lstm_width: int,
    ) -> None:
        super().__init__()
        self.arguments = nn.Conv1d(token_width, argument_filters, 2)
        self.contexts = nn.Conv1d(token_width, context_filters, 3)
        self.k = k
        self.lstm = BiLSTM(input_width=token_width, width=lstm_width) if lstm_width else None
        self.output_width = k * (argument_filters + 2 * context_filters) + 2 * lstm_width

    def forward(self, tokens: Tensor, spans: Tensor, windows: Tensor) -> Tensor:
        """Each window is convolved once. (tokens, width), (n, 2), (n, 2) -> (n, output_width)"""
        text, origins = lay_out_windows(tokens, windows, gap=1)
        text, origins = functional.pad(text, (0, 0, 1, 0)), origins + 1
        arguments, contexts = (
            torch.tanh(convolve(text, layer.weight) + cast(Tensor, layer.bias))
            for layer in (self.arguments, self.contexts)
        )
        starts, ends = (spans - windows[:, :1]).unbind(1)
        lengths = windows[:, 1] - windows[:, 0]
        parts = [
            k_max(contexts, origins, starts, 1, self.k),
            # Every bigram that touches the span, the two across its edges included.
            k_max(arguments, origins + starts - 1, ends - starts + 1, 1, self.k),
            k_max(contexts, origins + lengths - 1, lengths - ends, -1, self.k),
        ]
        if self.lstm:
            parts.append(self._read_edges(self.lstm, tokens, spans, windows))
        return torch.cat(parts, 1)

    @staticmethod
    def _read_edges(lstm: BiLSTM, tokens: Tensor, spans: Tensor, windows: Tensor) -> Tensor:
        """The states at each span's first and last token. -> (n, 2 * lstm_width)"""
        distinct, copies = distinct_windows(windows)
        lengths = distinct[:, 1] - distinct[:, 0]
        steps = torch.arange(int(lengths.max()), device=tokens.device)
        places = (distinct[:, :1] + steps).clamp(max=len(tokens) - 1)
        states = lstm(functional.embedding(places, tokens), lengths).flatten(0, 1)
        edges = spans - spans.new_tensor([0, 1]) - windows[:, :1] + len(steps) * copies[:, None]
        return functional.embedding(edges, states).flatten(1)


class JointClassifier(Predictor):
    """Scores a type for each span and a class for each pair. It is never given a type.

    The relation's hidden layer is linear in its two arguments before the tanh, so each span is
    projected once for each slot, and a pair adds two rows. With `gap_features`, a pair also adds
    a row for the length of the gap between its arguments, and a sum over the tokens in it.
    """

    pairs_only = True

    def __init__(
        self,
        sizes: Sizes,
        *,
        argument_filters: int,
        context_filters: int,
        k: int,
        hidden_width: int,
        gap_features: bool,
        crf: bool,
        lstm_width: int,
    ) -> None:
        super().__init__()
        self.encoder = SpanEncoder(
            token_width=sizes.token_width,
            argument_filters=argument_filters,
            context_filters=context_filters,
            k=k,
            lstm_width=lstm_width,
        )
        self.hidden = nn.Linear(self.encoder.output_width, 3 * hidden_width)
        self.types = nn.Linear(hidden_width, sizes.n_types)
        self.gaps = (
            Gaps(token_width=sizes.token_width, width=hidden_width) if gap_features else None
        )
        self.objective = ChainCRF(
            width=hidden_width, n_classes=sizes.n_classes, n_types=sizes.n_types, transitions=crf
        )
        self.dropout = nn.Dropout()

    def forward(self, tokens: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """The logits of the types (spans, types) and of the pairs (pairs, classes + 1)."""
        assert batch.span_windows is not None
        tokens = self.dropout(tokens)
        slices = zip(
            batch.spans.split(SPAN_SLICE), batch.span_windows.split(SPAN_SLICE), strict=True
        )
        hidden = torch.cat(
            [self.hidden(self.dropout(self.encoder(tokens, *part))) for part in slices]
        )
        own, first, second = (part.contiguous() for part in hidden.chunk(3, 1))
        totals = self.gaps.running_totals(tokens, batch.spans) if self.gaps else None
        logits = []
        for args in batch.args.split(PAIR_SLICE):
            cells = functional.embedding(args[:, 0], first) + functional.embedding(
                args[:, 1], second
            )
            if self.gaps:
                cells += self.gaps(totals, batch.spans, args)
            logits.append(self.objective(torch.tanh(cells)))
        type_logits = self.types(torch.tanh(own))
        # Type 0 is "no entity". `span_types` only tells which spans are sure to be one.
        type_logits[:, 0] += (batch.span_types > 0) * IMPOSSIBLE
        return type_logits, torch.cat(logits)

    def loss(self, tokens: Tensor, batch: Batch, gold: Gold) -> Tensor:
        """The pairs' mean negative log-likelihood, plus the cross-entropy of the spans' types."""
        assert gold.span_types is not None
        type_logits, logits = self(tokens, batch)
        chain = self.objective.chain(type_logits)
        paths = self.objective.path_loss(chain, logits, batch.args, gold.classes, gold.span_types)
        # A span that is in no pair is typed by its own logits alone, so they get a loss too.
        return paths.sum() / max(len(batch), 1) + functional.cross_entropy(
            type_logits, gold.span_types
        )

    def predict(self, tokens: Tensor, batch: Batch) -> Prediction:
        """Each pair's marginals and its best path, and each span's type."""
        type_logits, logits = self(tokens, batch)
        chain: Chain = self.objective.chain(type_logits)
        scores = self.objective.scores(self.objective.summed(chain, logits, batch.args))
        relations, types = self.objective.best_path(chain, logits, batch.args)
        chances = type_logits.softmax(1)
        # Each pair votes on its spans' types. A span's own probabilities break a tie.
        votes = chances.index_put((batch.args, types), logits.new_ones(()), accumulate=True)
        predicted = functional.one_hot(relations, logits.shape[1])[:, :-1].bool()
        return Prediction(scores, predicted, votes.argmax(1), chances)


class Gaps(nn.Module):
    """The length of the gap between two spans, and a sum over its tokens, damped by that length."""

    def __init__(self, *, token_width: int, width: int) -> None:
        super().__init__()
        self.lengths = nn.Parameter(torch.zeros(MAX_GAP + 1, width))
        self.dense = nn.Linear(token_width, width)

    def running_totals(self, tokens: Tensor, spans: Tensor) -> Tensor:
        """The sum up to each span's start, then up to each span's end. -> (2 * spans, width)

        In single precision, rounding would make a Doc's scores depend on the Docs before it.
        Summing along rows, not columns, keeps a long text in the cache.
        """
        values = functional.pad(torch.relu(self.dense(tokens)), (0, 0, 1, 0)).T.contiguous()
        device = float64_device(values.device)
        totals = values.to(device).double().cumsum(1)
        return totals.index_select(1, spans.T.flatten().to(device)).T.contiguous()

    def forward(self, totals: Tensor, spans: Tensor, args: Tensor) -> Tensor:
        """The features of each pair's gap, from `running_totals`. -> (pairs, width)"""
        lengths = (spans[args[:, 1], 0] - spans[args[:, 0], 1]).clamp(min=0)
        first, second = args.to(totals.device).unbind(1)
        sums = totals.index_select(0, second) - totals.index_select(0, len(spans) + first)
        shares = (lengths > 0) / lengths.clamp(min=1).sqrt()
        rows = functional.embedding(lengths.clamp(max=MAX_GAP), self.lengths)
        return torch.addcmul(rows, sums.to(rows.dtype).to(rows.device), shares.unsqueeze(1))
