from spacy_relex.inspection.symmetry import find_symmetric
from tests.helpers import linked

TEXT = "[a|Gene=g] [b|Disease=d] [c|Drug=x] [d|Drug=y]"


def corpus(*counts):
    return [linked(TEXT, *facts) for count, *facts in counts for _ in range(count)]


def test_a_label_that_is_listed_both_ways_is_symmetric():
    records = corpus((3, ("mixed_with", "x", "y"), ("mixed_with", "y", "x")), (9, ("r", "x", "y")))
    assert find_symmetric(records) == ["mixed_with"]


def test_pairs_in_no_order_show_in_their_types():
    unordered = [(30, ("tied", "g", "d")), (20, ("tied", "d", "g")), (9, ("compared", "x", "y"))]
    assert find_symmetric(corpus(*unordered)) == ["compared", "tied"]
    assert find_symmetric(corpus(*unordered, (99, ("treats", "x", "d")))) == ["tied"]


def test_a_few_pairs_the_other_way_round_leave_a_label_its_direction():
    assert find_symmetric(corpus((40, ("blocks", "x", "g")), (4, ("blocks", "g", "x")))) == []
