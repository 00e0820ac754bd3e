"""The layers of an attention-guided graph convolutional network (Guo et al. 2019)."""

import torch
from torch import Tensor, nn


def tree_adjacency(parents: Tensor) -> Tensor:
    """Undirected arcs. A token whose parent is -1, or itself, has none to it.

    (windows, length) -> (1, windows, length, length)
    """
    steps = torch.arange(parents.shape[1], device=parents.device)
    arcs = (parents.unsqueeze(2) == steps) & (parents != steps).unsqueeze(2)
    return (arcs | arcs.transpose(1, 2)).unsqueeze(0)


class AttentionAdjacency(nn.Module):
    """For each head, a full weighted graph: `softmax(Q K' / sqrt(d))`."""

    def __init__(self, *, width: int, n_heads: int) -> None:
        super().__init__()
        self.n_heads = n_heads
        self.queries = nn.Linear(width, width // n_heads * n_heads)
        # A bias on the keys would add the same to a whole row, which the softmax ignores.
        self.keys = nn.Linear(width, width // n_heads * n_heads, bias=False)

    def forward(self, nodes: Tensor, is_padding: Tensor) -> Tensor:
        """(windows, length, width) -> (heads, windows, length, length)"""
        queries, keys = (
            layer(nodes).unflatten(2, (self.n_heads, -1)).permute(2, 0, 1, 3)
            for layer in (self.queries, self.keys)
        )
        logits = queries @ keys.transpose(2, 3) / queries.shape[3] ** 0.5
        return logits.masked_fill(is_padding.unsqueeze(1), -torch.inf).softmax(3)


class GraphConvolutions(nn.Module):
    """A group of sublayers for each head's graph, and a linear layer that combines the heads.

    A sublayer averages a node with its neighbours, and applies a ReLU. If `dense`, it reads the
    input and all earlier sublayers, and their outputs side by side are added to the input.
    """

    def __init__(self, *, width: int, n_sublayers: int, n_heads: int, dense: bool) -> None:
        super().__init__()
        self.dense = dense
        step = width // n_sublayers if dense else width
        inputs = [width + step * number if dense else width for number in range(n_sublayers)]
        self.weights = nn.ParameterList(
            torch.empty(n_heads, size, step).uniform_(-1, 1) * (3 / size) ** 0.5 for size in inputs
        )
        self.biases = nn.Parameter(torch.zeros(n_sublayers, n_heads, 1, 1, step))
        self.combine = nn.Linear(n_heads * width, width)

    def forward(self, nodes: Tensor, adjacency: Tensor) -> Tensor:
        """(windows, length, width), (heads, windows, length, length) -> like `nodes`"""
        loops = adjacency + torch.eye(nodes.shape[1], device=nodes.device, dtype=nodes.dtype)
        mixing = loops / loops.sum(3, keepdim=True)
        state = nodes.expand(len(adjacency), -1, -1, -1)
        for weight, bias in zip(self.weights, self.biases, strict=True):
            projected = torch.bmm(state.flatten(1, 2), weight).unflatten(1, nodes.shape[:2])
            output = torch.relu(mixing @ projected + bias)
            state = torch.cat([state, output], 3) if self.dense else output
        if self.dense:
            state = state[..., nodes.shape[2] :] + nodes
        return self.combine(state.permute(1, 2, 0, 3).flatten(2))


class BiLSTM(nn.Module):
    """A bidirectional LSTM on padded rows, which on a CPU is far quicker than packing them."""

    def __init__(self, *, input_width: int, width: int) -> None:
        super().__init__()
        self.rightward, self.leftward = (
            nn.LSTM(input_width, width // 2, batch_first=True) for _ in "rl"
        )

    def forward(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        """Encode rows of the given lengths. (n, length, input_width), (n,) -> (n, length, width)"""
        steps = torch.arange(tokens.shape[1], device=tokens.device)
        rows = torch.arange(len(tokens), device=tokens.device).unsqueeze(1) * len(steps)
        mirror = rows + (lengths.unsqueeze(1) - 1 - steps) % len(steps)

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror.flatten()).view_as(values)

        return torch.cat([self.rightward(tokens)[0], reverse(self.leftward(reverse(tokens))[0])], 2)
