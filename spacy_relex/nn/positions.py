"""A token's place relative to a pair of arguments, as small integer codes to look up."""

from enum import IntEnum

import torch
from torch import Tensor


def distance_codes(positions: Tensor, args: Tensor, max_distance: int) -> Tensor:
    """The clipped, signed distance to each argument, which is 0 all through that argument.

    (n, tokens), (n, arity, 2) -> (n, tokens, arity), with codes from 0 to 2 * max_distance.
    """
    positions = positions.unsqueeze(2)
    starts, ends = args.unsqueeze(1).unbind(3)
    distances = positions - positions.clamp(starts, ends - 1)
    return distances.clamp_(-max_distance, max_distance).add_(max_distance)


class PathPlace(IntEnum):
    """Where a token stands to the dependency path between two arguments."""

    AWAY = 0
    FIRST_BRANCH = 1
    SECOND_BRANCH = 2
    TOP = 3
    ATTACHED = 4


def path_codes(positions: Tensor, args: Tensor, heads: Tensor, ends: Tensor) -> Tensor:
    """Each token's `PathPlace`. The path joins the arguments' last tokens.

    Arguments that have no common ancestor in the window have a branch each, and no top.

    positions: (n, tokens) Consecutive positions from the start of each window.
    args: (n, 2, 2); heads: (all tokens,); ends: (n, 1) The end of each window.
    """
    length = positions.shape[1]
    starts = positions[:, :1]
    # One more column stands for everything outside the window.
    parents = heads[positions.clamp(max=len(heads) - 1)]
    parents = torch.where((parents >= starts) & (parents < ends), parents - starts, length)
    parents = torch.nn.functional.pad(parents, (0, 1), value=length)

    # Climb from both arguments at once. `height` is the number of steps taken to a token.
    height = torch.full((len(args), length + 1, 2), length, device=heads.device)
    current = args[:, :, 1] - 1 - starts
    for step in range(length):
        place = current.unsqueeze(1)
        height.scatter_reduce_(1, place, torch.full_like(place, step), "amin")
        current, previous = parents.gather(1, current), current
        if torch.equal(current, previous):
            break
    height[:, length] = length

    above_first, above_second = (height < length).unbind(2)
    shared = above_first & above_second
    shared_height = height[:, :, 0].masked_fill(~shared, length)
    codes = (above_first & ~shared) * int(PathPlace.FIRST_BRANCH)
    codes[above_second & ~shared] = PathPlace.SECOND_BRANCH
    codes[shared & (shared_height == shared_height.amin(1, keepdim=True))] = PathPlace.TOP
    codes[(codes == PathPlace.AWAY) & (codes.gather(1, parents) > 0)] = PathPlace.ATTACHED
    return codes[:, :length]


def is_on_path(codes: Tensor) -> Tensor:
    """Which of these `path_codes` lie on the path itself."""
    return (codes != PathPlace.AWAY) & (codes != PathPlace.ATTACHED)
