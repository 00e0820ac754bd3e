"""The local context of two entities: the words that both attend to (Zhou et al. 2021)."""

import torch
from torch import Tensor, nn

HEAD_WIDTH = 32
#: How strongly each head prefers the words near its mention, up to a distance of `REACH`.
SLOPES, REACH = (0.0, 0.03, 0.1, 0.3), 50


class LocalContext(nn.Module):
    """Weights the tokens by the product of two entities' attention.

    The attention is this layer's own. The encoder's would end at the edge of a pass.
    """

    def __init__(self, token_width: int, output_width: int) -> None:
        super().__init__()
        width = len(SLOPES) * HEAD_WIDTH
        self.query = nn.Linear(token_width, width)
        self.key_value = nn.Linear(token_width, 2 * width)
        self.output = nn.Linear(width, output_width)

    def forward(self, tokens: Tensor, mentions: Tensor, starts: Tensor, owns: Tensor) -> Tensor:
        """The context of each two entities. -> (entities, entities, output_width)

        Args:
            tokens: (tokens, token_width)
            mentions: (mentions, token_width)
            starts: (mentions,) Each mention's first token.
            owns: (entities, mentions) 1 where an entity has a mention.
        """
        queries = self.query(mentions).unflatten(1, (-1, HEAD_WIDTH)).transpose(0, 1)
        keys, values = self.key_value(tokens).unflatten(1, (2, -1, HEAD_WIDTH)).permute(1, 2, 0, 3)
        distances = (torch.arange(len(tokens), device=tokens.device) - starts[:, None]).abs()
        penalties = tokens.new_tensor(SLOPES)[:, None, None] * distances.clamp(max=REACH)
        attention = owns @ (queries @ keys.mT / HEAD_WIDTH**0.5 - penalties).softmax(2)
        # Two entities have the same context in either order, so it is computed once.
        n = len(owns)
        first, second = torch.triu_indices(n, n, device=tokens.device)
        # One head at a time fits a CPU's cache, and is several times as fast on a long window.
        sums = [
            (head.index_select(0, first) * head.index_select(0, second)) @ own_values
            for head, own_values in zip(attention, values, strict=True)
        ]
        totals = (attention @ attention.mT)[:, first, second, None]
        contexts = torch.stack(sums) / (totals + 1e-12)
        rows = first.new_empty(n, n)
        rows[first, second] = rows[second, first] = torch.arange(len(first), device=tokens.device)
        return nn.functional.embedding(rows, self.output(contexts.transpose(0, 1).flatten(1)))
