"""Each network on the split convolution equals its plain formula, in outputs and gradients."""

from unittest.mock import patch

import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_relex.models.architectures import convolution
from spacy_relex.nn.attention_cnn import AttentionCNN
from spacy_relex.nn.cnn import CNN
from spacy_relex.nn.convolution import convolve, find_repeats
from spacy_relex.nn.pcnn import PCNN
from spacy_relex.nn.positions import PathPlace
from tests.nn.plain import assert_same, batches, path_places

convolutions = st.builds(
    convolution,
    n_filters=st.just(4),
    widths=st.lists(st.integers(1, 5), min_size=1, max_size=3),
    position_width=st.just(3),
    max_distance=st.sampled_from([1, 3, 20]),
    path_width=st.sampled_from([0, 2]),
    activation=st.sampled_from(["tanh", "relu"]),
)


def activate(network, cells):
    return network.convolution.activation(cells + network.bias)


@given(batches(), convolutions, st.sampled_from([1, 100, 10**6]))
def test_crcnn_in_chunks_of_any_size(batch, make_convolution, chunk_values):
    network = CNN(token_width=5, convolution=make_convolution)

    def formula(tokens, classes, cells, window, args):
        return activate(network, cells).amax(0)

    with patch("spacy_relex.nn.convolution.CHUNK_VALUES", chunk_values):
        assert_same(network, batch, formula)


@given(batches(), convolutions)
def test_cnn_with_lexical_features(batch, make_convolution):
    network = CNN(
        token_width=5, convolution=make_convolution, hidden_width=6, lexical_features=True
    )

    def formula(tokens, classes, cells, window, args):
        def word(token):
            return tokens[token] if token in window else tokens.new_zeros(5)

        parts = [network.hidden(activate(network, cells).amax(0))]
        for arg in args:
            parts += [word(arg.start - 1), tokens[list(arg)].mean(0), word(arg.stop)]
        return torch.cat(parts)

    assert_same(network, batch, formula)


@given(batches(), convolutions)
def test_pcnn(batch, make_convolution):
    network = PCNN(token_width=5, convolution=make_convolution)

    def formula(tokens, classes, cells, window, args):
        cuts = sorted(arg.stop - window.start for arg in args)
        pieces = activate(network, cells).tensor_split(cuts)
        return torch.cat([piece.amax(0) if len(piece) else piece.sum(0) for piece in pieces])

    assert_same(network, batch, formula)


@given(
    batches(),
    convolutions,
    st.sampled_from([None, "mean", "concatenation", "difference"]),
    st.booleans(),
)
def test_attention_cnn(batch, make_convolution, fusion, pooling):
    network = AttentionCNN(
        token_width=5,
        convolution=make_convolution,
        input_attention=fusion,
        attentive_pooling=pooling,
    )

    def formula(tokens, classes, cells, window, args):
        if fusion:
            first, second = (
                len(window)
                * (tokens[list(window)] * weights @ tokens[list(arg)].mean(0) / 5**0.5).softmax(0)[
                    :, None
                ]
                for arg, weights in zip(args, network.similarity, strict=True)
            )
            if fusion == "concatenation":
                cells = first * cells[:, 0::2] + second * cells[:, 1::2]
            else:
                cells = cells * (
                    (first + second) / 2 if fusion == "mean" else 1 + (first - second) / 2
                )
        cells = activate(network, cells)
        if not pooling:
            return cells.amax(0)
        attention = (cells @ torch.diag(network.correlation) @ classes.T).softmax(0)
        return cells.amax(0) + network.gain * (cells.T @ attention).amax(1)

    assert_same(network, batch, formula)


@given(batches(), convolutions)
def test_path_attention_weights_the_cells_and_is_held_to_the_path(batch, make_convolution):
    network = AttentionCNN(
        token_width=5,
        convolution=make_convolution,
        input_attention=None,
        attentive_pooling=False,
        path_attention=True,
        path_supervision=2.0,
    )
    losses, seen = [], []

    def formula(tokens, classes, cells, window, args):
        cells, further = cells.tensor_split([network.output_width], 1)
        on_path = network.path_attention.output(further.relu()).sigmoid()
        places = path_places(window, args, batch.heads.tolist())
        is_off = torch.tensor([place in (PathPlace.AWAY, PathPlace.ATTACHED) for place in places])
        losses.extend(-torch.where(is_off, 1 - on_path[:, 0], on_path[:, 0]).log())
        seen[:] = tokens, batch, classes
        return (activate(network, cells) * (0.2 + 0.8 * on_path)).amax(0)

    assert_same(network, batch, formula)
    assert network.take_side_loss() == 0
    network.train()(*seen)
    torch.testing.assert_close(network.take_side_loss(), 2 * torch.stack(losses).mean())
    assert network.take_side_loss() == 0


def test_rounding_in_training_stays_close_to_the_exact_convolution():
    text, filters = torch.randn(300, 40), torch.randn(8, 40, 4) / 12
    exact = torch.nn.functional.conv1d(text.T, filters, padding=2).T[1:]
    torch.testing.assert_close(convolve(text, filters), exact, atol=0.05, rtol=0)
    with torch.no_grad():
        torch.testing.assert_close(convolve(text, filters), exact, atol=1e-5, rtol=0)


@given(st.integers(1, 5), st.integers(1, 100))
def test_repeated_words_are_projected_once_to_the_same_effect(width, n_words):
    torch.manual_seed(n_words)
    text, filters = (
        torch.randn(n_words, 40)[torch.randint(n_words, [300])],
        torch.randn(8, 40, width),
    )
    exact = torch.nn.functional.conv1d(text.T, filters, padding=width // 2).T[1 - width % 2 :]
    assert find_repeats(text)
    with torch.no_grad():
        torch.testing.assert_close(convolve(text, filters), exact, atol=1e-4, rtol=0)


def test_rows_that_only_share_a_checksum_are_no_repeats():
    assert find_repeats(torch.tensor([[1e9, 0.0], [1e9, 1e-3]] * 9)) is None
