"""k-max pooling that keeps the order of the text, for many ranges with a shared origin at once."""

import torch
from torch import Tensor


def k_max(values: Tensor, origins: Tensor, lengths: Tensor, step: int, k: int) -> Tensor:
    """Each filter's `k` largest values in each range, in text order, then zeros if it is shorter.

    A range has `lengths` tokens, from its origin to the right (step 1) or to the left (-1). The
    contexts of all spans in a sentence start at one of its ends, so one sweep serves them all.

    values: (tokens, filters); origins and lengths: (n,) -> (n, k * filters)
    """
    with torch.no_grad():
        distinct, rows = origins.unique(return_inverse=True)
        longest = max(int(lengths.max()), 1)
        sweep = distinct.unsqueeze(1) + step * torch.arange(longest, device=values.device)
        # The sweep compares ranks instead of values, since a rank leads back to its token.
        order = values[sweep.clamp(0, len(values) - 1)].transpose(1, 2).argsort(dim=2, stable=True)
        steps = torch.arange(longest, device=values.device).expand_as(order)
        ranks = torch.empty_like(order).scatter_(2, order, steps)

        filters = torch.arange(values.shape[1], device=values.device)
        last = (lengths - 1).clamp(min=0)
        places = []
        for nth in range(k):
            best = ranks.cummax(2).values
            chosen = order[rows.unsqueeze(1), filters, best[rows, :, last].clamp(min=0)]
            place = origins.unsqueeze(1) + step * chosen
            places.append(place.masked_fill_(lengths.unsqueeze(1) <= nth, len(values)))
            # Take each prefix's maximum out, so that the next round finds its next largest value.
            ranks = torch.minimum(ranks, torch.nn.functional.pad(best[:, :, :-1], (1, 0), value=-1))

        for end in range(1, k):  # For so few values, this is far quicker than `sort`.
            for at in range(end, 0, -1):
                left, right = places[at - 1 : at + 1]
                places[at - 1 : at + 1] = torch.minimum(left, right), torch.maximum(left, right)
    padded = torch.nn.functional.pad(values, (0, 0, 0, 1))
    return torch.cat([padded.gather(0, place) for place in places], 1)
