from itertools import product

import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_relex.nn.crf import ChainCRF
from spacy_relex.nn.kmax import k_max

seeds = st.integers(0, 2**16)


@given(seeds, st.integers(1, 4), st.integers(1, 3), st.booleans())
def test_the_crf_equals_enumeration(seed, n_types, n_classes, transitions):
    torch.manual_seed(seed)
    crf = ChainCRF(width=1, n_classes=n_classes, n_types=n_types, transitions=transitions).double()
    crf.transitions.data.normal_(std=2.0 * transitions)
    type_logits, logits = torch.randn(3, n_types).double(), torch.randn(3, n_classes + 1).double()
    args, types = torch.tensor([[0, 1], [0, 2], [2, 1]]), torch.randint(n_types, (3,))
    classes = torch.randint(n_classes + 1, (3,))
    gold = torch.nn.functional.one_hot(classes, n_classes + 1)[:, :-1].bool()

    chain = crf.chain(type_logits)
    summed, losses = (
        crf.summed(chain, logits, args),
        crf.path_loss(chain, logits, args, gold, types),
    )
    best_relations, best_types = crf.best_path(chain, logits, args)
    before, after = crf.transitions
    for pair, (head, tail) in enumerate(args):
        paths = torch.empty(n_types, n_classes + 1, n_types).double()
        for a, r, b in product(*map(range, paths.shape)):
            emissions = type_logits[head, a] + logits[pair, r] + type_logits[tail, b]
            paths[a, r, b] = before[a, -1] + before[a, r] + after[b, r] + after[b, -1] + emissions
        partition = paths.flatten().logsumexp(0)
        torch.testing.assert_close(summed[pair].logsumexp(0), partition)
        marginals = (paths - partition).exp().sum((0, 2))
        torch.testing.assert_close(crf.scores(summed)[pair], marginals[:-1])
        true = paths[types[head], classes[pair], types[tail]]
        torch.testing.assert_close(losses[pair], partition - true)
        assert paths[best_types[pair, 0], best_relations[pair], best_types[pair, 1]] == paths.max()


@given(seeds, st.integers(1, 4), st.sampled_from([1, -1]))
def test_k_max_keeps_the_order_of_the_text(seed, k, step):
    torch.manual_seed(seed)
    values = torch.randn(12, 3, requires_grad=True)
    origins = torch.randint(12, (6,))
    lengths = torch.randint(100, (6,)) % ((12 - origins if step == 1 else origins + 1) + 1)
    expected = []
    for origin, length in zip(origins.tolist(), lengths.tolist(), strict=True):
        inside = values[sorted(origin + step * i for i in range(length))]
        best = inside.gather(0, inside.topk(min(k, length), 0).indices.sort(0).values)
        expected.append(torch.nn.functional.pad(best, (0, 0, 0, k - len(best))).flatten())
    outputs = k_max(values, origins, lengths, step, k), torch.stack(expected)
    torch.testing.assert_close(*outputs)
    direction = torch.randn(6, k * 3)
    torch.testing.assert_close(*(torch.autograd.grad(each, values, direction) for each in outputs))
