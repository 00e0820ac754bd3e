"""The networks' formulas for one pair at a time, as plainly as they can be written."""

import torch
from hypothesis import strategies as st

from spacy_relex.nn.batch import Batch
from spacy_relex.nn.positions import PathPlace

N_TOKENS = 14


@st.composite
def batches(draw):
    """Pairs in overlapping windows of a random forest. Spans may touch, nest or fill one."""
    spans, windows = [], []
    for _ in range(draw(st.integers(1, 5))):
        start = draw(st.integers(0, N_TOKENS - 1))
        end = draw(st.integers(start + 1, N_TOKENS))
        firsts = sorted(draw(st.integers(start, end - 1)) for _ in range(2))
        spans += [(first, draw(st.integers(first + 1, min(first + 3, end)))) for first in firsts]
        windows.append((start, end))
    order = draw(st.permutations(range(N_TOKENS)))
    heads = {token: order[draw(st.integers(0, rank))] for rank, token in enumerate(order)}
    return Batch(
        spans=torch.tensor(spans),
        span_types=torch.zeros(len(spans), dtype=torch.long),
        args=torch.arange(len(spans)).view(-1, 2),
        windows=torch.tensor(windows),
        allowed=torch.ones(len(windows), 3, dtype=torch.bool),
        heads=torch.tensor([heads[token] for token in range(N_TOKENS)]),
    )


def pairs(batch):
    for window, args in zip(batch.windows.tolist(), batch.arg_ranges.tolist(), strict=True):
        yield range(*window), [range(*arg) for arg in args]


def path_places(window, args, heads):
    def ancestors(token):
        head = heads[token]
        return [token] + (ancestors(head) if head != token and head in window else [])

    first, second = (ancestors(arg[-1]) for arg in args)
    places = {token: PathPlace.FIRST_BRANCH for token in first if token not in second}
    places |= {token: PathPlace.SECOND_BRANCH for token in second if token not in first}
    places |= dict.fromkeys([token for token in first if token in second][:1], PathPlace.TOP)
    return [
        places.get(token, PathPlace.ATTACHED if heads[token] in places else PathPlace.AWAY)
        for token in window
    ]


def convolve(convolution, tokens, window, args, heads):
    """Concatenate each token's inputs, and slide each filter over them. -> (tokens, filters)"""
    limit = convolution.max_distance
    distances = [[min((token - at for at in arg), key=abs) for token in window] for arg in args]
    codes = [[max(-limit, min(limit, each)) + limit for each in row] for row in distances]
    codes.append([int(place) for place in path_places(window, args, heads.tolist())])
    embedded = [table[row] for table, row in zip(convolution.embeddings, codes, strict=False)]
    inputs = torch.cat([tokens[list(window)], *embedded], 1)
    outputs = []
    for words, places in zip(convolution.word_filters, convolution.position_filters, strict=True):
        filters = torch.cat([words.permute(2, 1, 0), places], 1)
        width = len(filters)
        padded = torch.nn.functional.pad(inputs, (0, 0, (width - 1) // 2, width // 2))
        grams = [padded[i : i + width].flatten() for i in range(len(window))]
        outputs.append(torch.stack(grams) @ filters.flatten(0, 1))
    return torch.cat(outputs, 1)


def assert_same(network, batch, formula):
    """Hold outputs and gradients to `formula(tokens, class_vectors, cells, window, args)`."""
    network = network.double().eval()
    with torch.no_grad():
        for weight in network.parameters():
            weight.normal_(std=0.3)
    tokens = torch.randn(N_TOKENS, 5, dtype=torch.double, requires_grad=True)
    classes = torch.randn(3, network.output_width, dtype=torch.double, requires_grad=True)
    found = network(tokens, batch, classes)
    expected = torch.stack(
        [
            formula(
                tokens, classes, convolve(network.convolution, tokens, *pair, batch.heads), *pair
            )
            for pair in pairs(batch)
        ]
    )
    torch.testing.assert_close(found, expected)
    direction = torch.randn_like(found)
    inputs = [tokens, classes, *network.parameters()]
    gradients = [
        torch.autograd.grad(output, inputs, direction, materialize_grads=True)
        for output in (found, expected)
    ]
    torch.testing.assert_close(*gradients)
