from math import exp, log

import pytest
import torch

from spacy_relex.nn.objectives import IMPOSSIBLE, Distance, Ranking, Sigmoid, Softmax

FEATURES = torch.tensor([[3.0, 4.0]])


def make(kind, *vectors):
    objective = kind(width=2, n_classes=2)
    objective.class_vectors.data = torch.tensor(vectors)
    return objective


def loss(objective, *gold):
    return objective.loss(objective(FEATURES), torch.tensor([gold]).bool()).item()


def softplus(value):
    return log(1 + exp(value))


def test_ranking_has_no_vector_for_no_relation():
    objective = make(Ranking, [1.0, 0.0], [0.0, -0.25])  # The scores are 3 and -1.
    assert Ranking(width=2, n_classes=2).class_vectors.shape == (2, 2)
    assert loss(objective, 1, 0) == pytest.approx(softplus(-1) + softplus(-1))
    assert loss(objective, 0, 1) == pytest.approx(softplus(7) + softplus(7))
    assert loss(objective, 0, 0) == pytest.approx(softplus(7))
    assert loss(objective, 1, 1) == pytest.approx(softplus(-1) + softplus(7))


def test_sigmoid():
    objective = make(Sigmoid, [1.0, 0.0], [0.0, -0.25])
    assert loss(objective, 1, 0) == pytest.approx(softplus(-3) + softplus(-1))
    assert objective.scores(objective(FEATURES))[0, 1].item() == pytest.approx(1 / (1 + exp(1)))


def test_softmax():
    objective = make(Softmax, [1.0, 0.0], [0.0, -0.25], [0.0, 0.0])
    total = exp(3) + exp(-1) + 1
    assert loss(objective, 0, 1) == pytest.approx(log(total) + 1)
    assert loss(objective, 0, 0) == pytest.approx(log(total))


def test_distance():
    # The features are normalised to (0.6, 0.8), so the distances are 0.5, 2 and 0.8.
    objective = make(Distance, [0.6, 0.3], [-0.6, -0.8], [0.6, 0.0])
    assert loss(objective, 1, 0) == pytest.approx(1 + 0.5 - 0.8)
    assert loss(objective, 0, 1) == pytest.approx(1 + 2 - 0.5)
    assert loss(objective, 0, 0) == pytest.approx(1 + 0.8 - 0.5)


@pytest.mark.parametrize("kind", [Softmax, Sigmoid, Ranking, Distance])
def test_an_impossible_class_has_no_score_and_no_gradient(kind):
    objective = kind(width=2, n_classes=2)
    logits = torch.tensor([[0.3, IMPOSSIBLE, 0.0]], requires_grad=True)
    objective.loss(logits, torch.tensor([[True, False]])).backward()
    assert objective.scores(logits)[0, 1] == 0
    assert logits.grad[0, 1] == 0
    assert logits.grad[0, 0] < 0
