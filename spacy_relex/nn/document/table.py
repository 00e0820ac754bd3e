"""A table with a cell for each ordered pair of a window's entities, and the cells' scores."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..batch import Sizes
from ..classifier import Dropout
from ..ranges import pool_ranges
from .context import LocalContext
from .reasoning import ReasoningLayer

WIDTH, BETWEEN_WIDTH = 256, 128
N_REASONING_LAYERS = 2
#: A name alone is soon learned by heart, so it gets more dropout than the rest.
NAME_DROPOUT = 0.3
#: The likeness of two names is their cosine, and how far that lies above each further step.
LIKENESS_STEPS = (0.0, 0.25, 0.5)
#: Each feature is a number below this.
N_VALUES = 16
#: How many features an entity, a pair of mentions and a cell have.
N_ENTITY_FEATURES, N_PAIR_FEATURES, N_CELL_FEATURES = 4, 2, 2


class Window(NamedTuple):
    """A text, or a part of a long one. Its ranges and numbers count from its own start.

    Attributes:
        tokens: Where it lies in the batch.
        mentions: (mentions, 2) Their ranges.
        entities: (mentions,) The number of each one's entity.
        types: (entities,) The type id of each entity.
        pairs: (pairs, 2) The candidates: numbers of mentions, in text order.
        between: (pairs, 2) The range of the tokens that join the two.
        entity_features: (entities, N_ENTITY_FEATURES)
        pair_features: (pairs, N_PAIR_FEATURES)
        cell_features: (entities, entities, N_CELL_FEATURES)
    """

    tokens: slice
    mentions: Tensor
    entities: Tensor
    types: Tensor
    pairs: Tensor
    between: Tensor
    entity_features: Tensor
    pair_features: Tensor
    cell_features: Tensor


class Features(nn.Module):
    """The sum of an embedding for each of several small numbers."""

    def __init__(self, n_features: int, n_values: int = N_VALUES) -> None:
        super().__init__()
        self.n_values = n_values
        self.vectors = nn.Parameter(torch.randn(n_features * n_values, WIDTH) * 0.3)

    def forward(self, features: Tensor) -> Tensor:
        """(..., n_features) -> (..., WIDTH)"""
        shifts = torch.arange(0, len(self.vectors), self.n_values, device=features.device)
        rows = (features + shifts).flatten(0, -2)
        sums = functional.embedding_bag(rows, self.vectors, mode="sum")
        return sums.unflatten(0, features.shape[:-1])


class MentionPairs(nn.Module):
    """Reads each pair of mentions with the words between, and pools those of two entities."""

    def __init__(self, token_width: int) -> None:
        super().__init__()
        self.mention = nn.Linear(token_width, 2 * WIDTH)
        self.word = nn.Linear(token_width, BETWEEN_WIDTH)
        self.between = nn.Linear(BETWEEN_WIDTH, WIDTH)
        self.features = Features(N_PAIR_FEATURES)
        self.weight = nn.Linear(WIDTH, 1)
        self.directions = nn.Linear(WIDTH, 2 * WIDTH)

    def forward(self, tokens: Tensor, mentions: Tensor, window: Window) -> tuple[Tensor, Tensor]:
        """The cells (entities, entities, WIDTH), and each pair's weight in its own (pairs,)."""
        earlier, later = self.mention(mentions).chunk(2, 1)
        pairs = functional.gelu(
            earlier.index_select(0, window.pairs[:, 0])
            + later.index_select(0, window.pairs[:, 1])
            + self.between(pool_ranges(self.word(tokens), window.between))
            + self.features(window.pair_features)
        )
        # Cells differ in their number of pairs, so the softmax is written out.
        weights = self.weight(pairs).clamp(-20, 20).exp()
        n = len(window.types)
        first, second = window.entities[window.pairs].unbind(1)
        cells = torch.stack([first * n + second, second * n + first], 1).flatten()
        weighted = (self.directions(pairs) * weights).view(-1, WIDTH)
        sums = pairs.new_zeros(n * n, WIDTH).index_add_(0, cells, weighted)
        totals = pairs.new_full((n * n, 1), 1e-12)
        totals.index_add_(0, cells, weights.repeat_interleave(2, 0))
        return (sums / totals).view(n, n, WIDTH), weights[:, 0]


class Names(nn.Module):
    """What the entities' names say without any context, and how alike each two are."""

    def __init__(self, token_width: int) -> None:
        super().__init__()
        self.name = nn.Linear(token_width, WIDTH)
        self.likeness = nn.Linear(len(LIKENESS_STEPS), WIDTH)

    def forward(self, names: Tensor) -> tuple[Tensor, Tensor]:
        """(entities, token_width) -> (entities, WIDTH) and (entities, entities, WIDTH)"""
        names = functional.layer_norm(names, names.shape[1:])
        cosines = (names @ names.T / names.shape[1])[:, :, None]
        steps = (cosines - cosines.new_tensor(LIKENESS_STEPS)).relu()
        names = functional.dropout(names, NAME_DROPOUT, self.training)
        return self.name(names), self.likeness(4 * steps)


class EntityTable(nn.Module):
    """Fills each cell from its entities, their local context and their pairs of mentions.

    The cells then inform each other, and each scores the labels and a threshold of its own.
    """

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.n_types = sizes.n_types
        self.token_norm = nn.LayerNorm(sizes.token_width)
        self.entity = nn.Linear(sizes.token_width, WIDTH)
        self.names = Names(sizes.token_width)
        self.entity_types = Features(1, sizes.n_types)
        self.entity_features = Features(N_ENTITY_FEATURES)
        self.roles = nn.Linear(WIDTH, 4 * WIDTH)
        self.context = LocalContext(sizes.token_width, 2 * WIDTH)
        self.mention_pairs = MentionPairs(sizes.token_width)
        self.cell_types = Features(1, sizes.n_types**2)
        self.cell_features = Features(N_CELL_FEATURES)
        self.reasoning = nn.Sequential(*(ReasoningLayer(WIDTH) for _ in range(N_REASONING_LAYERS)))
        self.norm = nn.LayerNorm(WIDTH)
        self.labels = nn.Linear(WIDTH, sizes.n_classes)
        self.threshold = nn.Linear(WIDTH, 1)
        # Few pairs have any one relation. From even odds, the first steps would only learn that.
        nn.init.constant_(self.threshold.bias, min(sizes.n_classes, 3))
        self.dropout = Dropout()

    def forward(self, tokens: Tensor, embeddings: Tensor, window: Window) -> tuple[Tensor, Tensor]:
        """Score the entities of each pair of mentions.

        `tokens` are the encoder's output and `embeddings` its input, each (tokens, token_width).

        Returns:
            (pairs, 2, labels) By how much each label beats the threshold, with the earlier
                mention's entity as the head, and with the later one's.
            (pairs,) How much the pair counted among those of the same entities.
        """
        tokens = self.dropout(self.token_norm(tokens))
        mentions = pool_ranges(tokens, window.mentions)
        # (entities, mentions) Which mentions each entity has.
        owns = functional.one_hot(window.entities).T.to(tokens.dtype)
        pooled = (owns @ mentions.exp() / owns.sum(1, keepdim=True)).log()
        types = window.types[:, None]
        names, likeness = self.names(owns @ pool_ranges(embeddings, window.mentions))
        entities = self.entity(pooled) + names + self.entity_types(types)
        entities = entities + self.entity_features(window.entity_features)

        head, tail, head_alone, tail_alone = self.roles(entities).chunk(4, 1)
        for_head, for_tail = self.context(tokens, mentions, window.mentions[:, 0], owns).chunk(2, 2)
        cells, weights = self.mention_pairs(tokens, mentions, window)
        cells = (
            cells
            + 2 * (head[:, None] + for_head).tanh() * (tail + for_tail).tanh()
            + (head_alone[:, None] + tail_alone) / 2
            + self.cell_types(types[:, None] * self.n_types + types)
            + self.cell_features(window.cell_features)
            + likeness
        )
        cells = self.dropout(self.norm(self.reasoning(cells)))
        logits = self.labels(cells) - self.threshold(cells)
        pairs = window.entities[window.pairs]
        rows = pairs * len(entities) + pairs.flip(1)
        return functional.embedding(rows, logits.flatten(0, 1)), weights
