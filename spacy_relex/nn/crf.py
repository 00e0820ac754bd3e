"""A linear-chain CRF over `[type, relation, type]` (Adel and Schuetze 2017)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .objectives import IMPOSSIBLE, Softmax, with_no_relation


class Chain(NamedTuple):
    """What the two ends of the chain add to a path, for each span.

    Both are (spans, types, classes + 1). A pair's paths are the first span's `first`, its own
    logits, and the second span's `second`. Summing or maximising over the types is therefore done
    once for each span, and a pair only adds.
    """

    first: Tensor
    second: Tensor


class ChainCRF(Softmax):
    """Each slot has only the labels of its own kind, so no path mixes up types and relations.

    Without `transitions`, the three slots are independent softmaxes.
    """

    def __init__(self, *, width: int, n_classes: int, n_types: int, transitions: bool) -> None:
        super().__init__(width=width, n_classes=n_classes)
        # Row 0 is for the first slot: into the relation, and lastly from the start. Row 1 is for
        # the second: from the relation, and lastly into the end.
        weights = torch.zeros(2, n_types, n_classes + 2)
        self.transitions: Tensor
        if transitions:
            self.transitions = nn.Parameter(weights)
        else:
            self.register_buffer("transitions", weights, persistent=False)

    def chain(self, type_logits: Tensor) -> Chain:
        """(spans, types) -> Chain"""
        steps = self.transitions[:, :, :-1] + self.transitions[:, :, -1:]
        return Chain(*(type_logits.unsqueeze(2) + each for each in steps))

    @staticmethod
    def summed(chain: Chain, logits: Tensor, args: Tensor) -> Tensor:
        """For each pair and relation, the log-sum-exp of all paths through it.

        Its log-sum-exp is the partition function, and its softmax the marginals.
        """
        first, second = (each.logsumexp(1) for each in chain)
        return first[args[:, 0]] + logits + second[args[:, 1]]

    def path_loss(
        self, chain: Chain, logits: Tensor, args: Tensor, gold: Tensor, types: Tensor
    ) -> Tensor:
        """The negative log-likelihood of each pair's path. `types` (spans,) are the true ones."""
        spans = torch.arange(len(types), device=types.device)
        first, second = (each[spans, types] for each in chain)
        paths = first[args[:, 0]] + logits + second[args[:, 1]]
        true = paths.masked_fill(~with_no_relation(gold), IMPOSSIBLE).logsumexp(1)
        return self.summed(chain, logits, args).logsumexp(1) - true

    @staticmethod
    def best_path(chain: Chain, logits: Tensor, args: Tensor) -> tuple[Tensor, Tensor]:
        """Viterbi: each pair's relation (pairs,) and its two types (pairs, 2)."""
        first, second = (each.max(1) for each in chain)
        heads, tails = args.unbind(1)
        relations = (first.values[heads] + logits + second.values[tails]).argmax(1)
        types = [first.indices[heads, relations], second.indices[tails, relations]]
        return relations, torch.stack(types, 1)
