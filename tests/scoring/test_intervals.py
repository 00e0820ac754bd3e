import random

import pytest
from spacy.training import Example

from spacy_relex.corpus.docs import record_to_doc
from spacy_relex.scoring.intervals import f_interval
from tests.helpers import record


@pytest.fixture(scope="module")
def kinds(blank):
    true, reverse = (record_to_doc(record("[a] [b]", ("r", n, 1 - n)), blank) for n in (0, 1))
    return {True: Example(true, true), False: Example(reverse, true)}


def test_it_is_the_binomial_interval_where_each_text_is_right_or_wrong(kinds):
    low, high = f_interval([kinds[True]] * 300 + [kinds[False]] * 100)
    assert (low, high) == pytest.approx((0.75 - 0.0424, 0.75 + 0.0424), abs=0.006)


@pytest.mark.parametrize("size", [5, 30])
def test_it_covers_the_true_score_of_small_samples(kinds, size):
    draw = random.Random(0).random
    intervals = [f_interval([kinds[draw() < 0.8] for _ in range(size)]) for _ in range(100)]
    assert sum(low <= 0.8 <= high for low, high in intervals) >= 90


def test_one_long_text_has_an_interval_too(blank):
    markup = "[a] [b] " * 40
    true = record(markup, *(("r", 2 * n, 2 * n + 1) for n in range(40)))
    found = record(markup, *(("r", 2 * n, 2 * n + 1) for n in range(20)))
    low, high = f_interval([Example(record_to_doc(found, blank), record_to_doc(true, blank))])
    assert 0.45 < low < 0.6 and 0.73 < high < 0.85
