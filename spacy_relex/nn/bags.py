"""Multi-instance learning: all mentions of the same entities share one label, the bag's."""

from typing import Literal, NamedTuple

import torch
from torch import Tensor

from .objectives import IMPOSSIBLE, with_no_relation

Strategy = Literal["at_least_one", "attention", "mean"]


class Bags(NamedTuple):
    """Which candidates mention the same entities, and how their logits are pooled.

    Attributes:
        ids: (candidates,) Each candidate's bag, numbered from 0.
        columns: (candidates, classes) For each class of the bag, the candidate's column for the
            same fact. A class has a direction in the text, so the two differ where a sentence names
            the entities in the other order.
        strategy: How a bag's sentences are pooled.
    """

    ids: Tensor
    columns: Tensor
    strategy: Strategy


def merge_bags(logits: Tensor, gold: Tensor, bags: Bags) -> tuple[Tensor, Tensor]:
    """Pool the candidates' logits, and return one row of logits and gold for each bag and label.

    Selective attention weights the sentences' features. The classifier is linear, so weighting
    their logits is the same, and works with every network.
    """
    logits = torch.cat([logits.gather(1, bags.columns), logits[:, -1:]], 1)
    counts = logits.new_zeros(int(bags.ids.max()) + 1, gold.shape[1])
    true = with_no_relation(
        counts.index_add_(0, bags.ids, gold.gather(1, bags.columns).to(counts)) > 0
    )
    instance_bags, labels = true.nonzero(as_tuple=True)

    evidence = (logits.log_softmax(1) if bags.strategy == "at_least_one" else logits)[:, labels].T
    members = (bags.ids == instance_bags.unsqueeze(1)) & (logits[:, labels].T > IMPOSSIBLE)
    if bags.strategy == "mean":
        evidence = torch.zeros_like(evidence)
    evidence = evidence.masked_fill(~members, -torch.inf)
    merged = (
        logits[evidence.argmax(1)]
        if bags.strategy == "at_least_one"
        else evidence.softmax(1) @ logits
    )

    # A bag's other labels are true too, so they must not count as wrong answers.
    own = torch.nn.functional.one_hot(labels, true.shape[1]).bool()
    return merged.masked_fill(true[instance_bags] & ~own, IMPOSSIBLE), own[:, :-1]
