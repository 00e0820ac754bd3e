import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_relex.nn.sparse import PooledLinear


@given(st.integers(1, 40), st.integers(1, 12), st.sampled_from([0, 0.02, 0.08, 0.5]))
def test_the_gradients_are_a_linear_layers(n_rows, n_outputs, density):
    torch.manual_seed(0)
    inputs, weights = (torch.randn(n, 5, requires_grad=True) for n in (n_rows, n_outputs))
    gradient = torch.randn(n_rows, n_outputs) * (torch.rand(n_rows, n_outputs) < density)
    ours, theirs = (
        torch.autograd.grad(linear(inputs, weights), (inputs, weights), gradient)
        for linear in (PooledLinear.apply, torch.nn.functional.linear)
    )
    torch.testing.assert_close(ours, theirs)
