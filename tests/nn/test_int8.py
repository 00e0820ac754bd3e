import pickle

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from spacy_relex.nn.int8 import Int8Copy, Int8Linear, has_int8, quantise

pytestmark = pytest.mark.skipif(not has_int8(torch.device("cpu")), reason="this is no x86 CPU")


@given(st.integers(0, 99), st.integers(1, 40), st.sampled_from([1e-3, 1.0, 300.0]), st.booleans())
@torch.no_grad()
def test_a_row_is_near_its_exact_product_whatever_its_neighbours(seed, n_rows, scale, has_bias):
    torch.manual_seed(seed)
    layer, rows = nn.Linear(64, 48, has_bias), torch.randn(n_rows + 20, 64) * scale
    rows[:, 7] += 40 * scale  # Real encoders have such an input.
    rounded = Int8Linear(layer, rows[n_rows:])
    found = rounded(rows[:n_rows])
    assert (found - layer(rows[:n_rows])).abs().max() < 0.08 * scale
    assert torch.equal(rounded(torch.cat([rows[:1], 1000 * rows]))[0], found[0])


@torch.no_grad()
def test_the_largest_products_dont_overflow_and_zeros_stay_finite():
    layer = nn.Linear(64, 16, bias=False)
    layer.weight.fill_(1.0)[0] = 0.0
    rounded = Int8Linear(layer, torch.zeros(2, 64))
    rows = torch.tensor([[1.0], [-1.0], [0.0]]).expand(3, 64)
    torch.testing.assert_close(rounded(rows), layer(rows))


def test_only_layers_that_read_tokens_are_replaced_and_only_in_the_copy():
    model = nn.ModuleList(nn.Linear(8, 8) for _ in range(3))
    kept = Int8Copy()
    copied = kept(lambda: quantise(model, lambda each: each[1](each[0](torch.randn(5, 8))[:1])))
    assert [type(layer) for layer in copied] == [Int8Linear, nn.Linear, nn.Linear]
    assert {type(layer) for layer in model} == {nn.Linear}
    assert kept(None) is copied
    assert pickle.loads(pickle.dumps(kept))(lambda: model) is model
