"""From the probabilities of BIO tags to entities."""

import numpy as np

from ..doc.layout import Bools


def decode_tags(
    probabilities: np.ndarray, may_go_on: Bools | bool = True
) -> list[tuple[int, int, int]]:
    """The start, the end and the type of each entity, from (tokens, tags).

    The tags are O, then B for each type, then I for each. `may_go_on` is false for a
    token that starts a sentence.

    Boundaries are found first, over all types together, so that doubt about a name's type neither
    loses the name nor cuts it in two.
    """
    outside = probabilities[:, 0]
    begins, continues = np.split(probabilities[:, 1:], 2, axis=1)
    is_inside = outside < 0.5
    goes_on = is_inside & np.append(False, is_inside)[:-1] & (continues.sum(1) > begins.sum(1))
    goes_on &= may_go_on
    starts = np.flatnonzero(is_inside & ~goes_on).tolist()
    ends = (np.flatnonzero(is_inside & ~np.append(goes_on, False)[1:]) + 1).tolist()
    by_type = begins + continues
    return [
        (start, end, int(by_type[start:end].sum(0).argmax()))
        for start, end in zip(starts, ends, strict=True)
    ]
