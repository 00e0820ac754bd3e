import math

import torch
from torch import tensor
from torch.testing import assert_close

from spacy_relex.nn.aggcn import AGGCN
from spacy_relex.nn.batch import Batch
from spacy_relex.nn.graph import AttentionAdjacency, BiLSTM, GraphConvolutions, tree_adjacency

# Token 1 is the root, with the children 0 and 2.
TREE = tree_adjacency(tensor([[1, 1, 1]])).float()


def set_weights(layer, **values):
    layer.load_state_dict(layer.state_dict() | values)
    return layer


def test_the_tree_is_undirected_and_has_no_loops():
    assert TREE[0, 0].tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert not tree_adjacency(tensor([[-1, 1]])).any()


def test_a_plain_sublayer_averages_a_node_with_its_neighbours():
    layer = GraphConvolutions(width=1, n_sublayers=1, n_heads=1, dense=False)
    weights = {"weights.0": torch.ones(1, 1, 1), "combine.weight": torch.ones(1, 1)}
    set_weights(layer, **weights, **{"combine.bias": torch.zeros(1)})
    assert_close(layer(tensor([[[2.0], [4], [-12]]]), TREE), tensor([[[3.0], [0], [0]]]))


def test_a_dense_sublayer_reads_the_input_and_the_sublayers_before_it():
    layer = GraphConvolutions(width=2, n_sublayers=2, n_heads=1, dense=True)
    weights = {"weights.0": tensor([[[1.0], [0]]]), "weights.1": tensor([[[0.0], [1], [2]]])}
    set_weights(
        layer, **weights, **{"combine.weight": torch.eye(2), "combine.bias": torch.zeros(2)}
    )
    # The first gives 3, 4, 5. The second averages 1 + 6, 1 + 8 and 4 + 10 to 8, 10, 11.5.
    nodes = tensor([[[2.0, 1], [4, 1], [6, 4]]])
    assert_close(layer(nodes, TREE), nodes + tensor([[3, 8], [4, 10], [5, 11.5]]))


def test_attention_is_a_softmax_of_scaled_products_that_leaves_padding_out():
    weights = {"queries.weight": torch.eye(4), "keys.weight": torch.eye(4)}
    layer = AttentionAdjacency(width=4, n_heads=1)
    set_weights(layer, **weights, **{"queries.bias": torch.zeros(4)})
    nodes = tensor([[[math.sqrt(2 * math.log(3)), 0, 0, 0], [0, 0, 0, 0], [9, 9, 9, 9]]])
    adjacency = layer(nodes, tensor([[False, False, True]]))
    assert_close(adjacency[0, 0, :2], tensor([[0.75, 0.25, 0], [0.5, 0.5, 0]]))


def test_the_leftward_lstm_starts_at_the_last_real_token():
    layer, tokens = BiLSTM(input_width=3, width=4), torch.randn(1, 5, 3)
    expected = layer.leftward(tokens[:, :3].flip(1))[0].flip(1)
    assert_close(layer(tokens, tensor([3]))[:, :3, 2:], expected)


def test_a_window_is_encoded_once_with_its_roots_joined_and_candidates_pool_from_it():
    seen = []

    def encoder(tokens, lengths, parents):
        seen.extend(parents.tolist())
        return tokens

    network = AGGCN(
        token_width=1,
        arity=2,
        width=1,
        graph="tree",
        path_pooling=True,
        encoder=lambda **_: encoder,
    )
    network.output = torch.nn.Identity()
    batch = Batch(
        spans=tensor([[0, 1], [3, 5], [5, 6]]),
        span_types=torch.zeros(3),
        args=tensor([[0, 1], [1, 2]]),
        windows=tensor([[0, 6], [0, 6]]),
        allowed=torch.ones(2, 1),
        heads=tensor([1, 1, 1, 4, 5, 5]),
    )
    features = network(tensor([[1.0], [7], [9], [3], [2], [4]]), batch, None)
    assert seen == [[1, 1, 1, 4, 5, 1]]
    # The rest of the window, each argument, the path, and the words between.
    assert features.tolist() == [[9, 1, 3, 7, 9], [9, 3, 4, 4, 0]]
