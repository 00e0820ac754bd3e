import pytest
import torch

from spacy_relex.nn.bags import Bags, merge_bags
from spacy_relex.nn.objectives import IMPOSSIBLE, Softmax

# Two classes and "no relation". Bag 0 has class 0, and bag 1 has class 1.
LOGITS = [[1.0, 5, 0], [2, 0, 0], [9, 1, 0], [0, 0.5, 0]]
GOLD = [[True, False], [True, False], [False, True], [False, True]]


def merge(strategy, logits=LOGITS, gold=GOLD, ids=(0, 0, 1, 1), columns=None):
    logits = torch.tensor(logits, requires_grad=True)
    bags = Bags(torch.tensor(ids), torch.tensor(columns or [[0, 1]] * len(ids)), strategy)
    return logits, *merge_bags(logits, torch.tensor(gold), bags)


def test_at_least_one_trains_only_the_best_sentence_under_the_bags_own_label():
    logits, merged, gold = merge("at_least_one")
    Softmax(width=1, n_classes=2).loss(merged, gold).sum().backward()
    assert logits.grad.any(1).tolist() == [False, True, False, True]
    assert (logits.grad < 0).nonzero().tolist() == [[1, 0], [3, 1]]


def test_attention_weights_sentences_by_the_bags_label():
    logits, merged, _ = merge("attention")
    weights = torch.tensor([1.0, 2]).softmax(0)
    torch.testing.assert_close(merged[0], weights @ logits[:2])


def test_mean():
    assert merge("mean")[1].tolist() == [[1.5, 2.5, 0], [4.5, 0.75, 0]]


def test_a_sentence_in_the_other_order_has_its_classes_swapped():
    _, merged, gold = merge("mean", LOGITS[:2], GOLD[1:3], (0, 0), [[0, 1], [1, 0]])
    assert (merged.tolist(), gold.tolist()) == ([[0.5, 3.5, 0]], [[True, False]])


@pytest.mark.parametrize("strategy", ["at_least_one", "attention", "mean"])
def test_each_label_of_a_bag_is_an_instance_that_ignores_the_others(strategy):
    _, merged, gold = merge(strategy, LOGITS[:2], GOLD[1:3], (0, 0))
    assert gold.tolist() == GOLD[1:3]
    assert merged[0, 1] == merged[1, 0] == IMPOSSIBLE
