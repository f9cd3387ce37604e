"""Each selector's formula on a case worked by hand. The output layer is the identity."""

from math import e, log

import numpy as np
import pytest
import torch

from factsift.systems.batching.batch import Bags
from factsift.systems.catalogue import neural_systems
from factsift.systems.networks.dropout import Dropout
from factsift.systems.networks.segments import Segments
from factsift.systems.settings import Settings


def selector_of(system, **weights):
    selector = neural_systems()[system].method.selector(2, 2, Settings()).eval()
    weights = {"output.weight": torch.eye(2), "output.bias": torch.zeros(2), **weights}
    selector.load_state_dict(weights)
    return selector


def one_bag(selector, sentences, label):
    """The training logits, and the scores."""
    sentences, offsets = torch.tensor(sentences, dtype=torch.float32), np.array([0, len(sentences)])
    logits = selector.logits(sentences, Bags(offsets, np.array([label])))
    return logits[0].tolist(), selector.score_bags(selector.read(sentences), Segments(offsets, sentences))[
        0
    ].tolist()


def test_one_trains_on_the_likeliest_sentence_and_scores_each_relation_by_its_best():
    # The first sentence has the larger logit for relation 1, the second the larger probability.
    logits, scores = one_bag(selector_of("pcnn+one"), [[5 + log(4), 5], [0, log(3)]], 1)
    assert logits == pytest.approx([0, log(3)])
    assert scores == pytest.approx([4 / 5, 3 / 4])


def test_avg_is_the_mean_in_training_and_scoring():
    logits, scores = one_bag(selector_of("pcnn+avg"), [[2, 0], [0, 4]], 1)
    assert logits == [1, 2]
    assert scores == pytest.approx([1 / (1 + e), e / (1 + e)])


def test_att_asks_with_the_label_in_training_and_with_each_relation_in_scoring():
    selector = selector_of("pcnn+att", diagonal=torch.tensor([log(2) / 3, log(3) / 4]))
    # Query 1 weighs the sentences 1:3, giving (0.75, 3). Query 0 weighs them 2:1, giving (2, 4/3).
    logits, scores = one_bag(selector, [[3, 0], [0, 4]], 1)
    assert logits == pytest.approx([0.75, 3])
    assert scores == pytest.approx([1 / (1 + e ** (4 / 3 - 2)), 1 / (1 + e ** (0.75 - 3))])


def test_crsa_normalises_over_relations_and_then_over_sentences():
    selector = selector_of("pcnn+crsa", relations=torch.tensor([[5.0, 0], [0, 7]]))
    # The cosines are (1, 0) and (0.6, 0.8).
    first, second = 1 / (1 + e), 1 / (1 + e**-0.2)
    beta = first / (first + second)
    logits, scores = one_bag(selector, [[2, 0], [3, 4]], 1)
    assert logits == pytest.approx([2 * beta + 3 * (1 - beta), 4 * (1 - beta)])
    assert scores == pytest.approx([1 / (1 + e**-2), 1 / (1 + e**-1)])
    assert selector.attention(torch.tensor([[2.0, 0], [3, 4]])).weights[0, 1].item() == pytest.approx(beta)


@pytest.mark.parametrize(("system", "slope"), [("pcnn+crsa", 0.5), ("pcnn+c2sa-dot", 0)])
def test_only_the_dot_product_passes_a_gradient_through_the_denominator(system, slope):
    selector = selector_of(system, relations=torch.tensor([[0.0, 1], [0, 1]]))
    # With one sentence beta is 1, so the full gradient is zero. Otherwise it is that of log alpha.
    selector.bag_vectors(torch.tensor([[1.0, 0]]), Bags(np.array([0, 1]), np.array([1]))).sum().backward()
    assert selector.relations.grad.tolist() == [[-slope, 0], [slope, 0]]


@pytest.mark.parametrize(("system", "gap"), [("pcnn+c2sa", 0.8), ("pcnn+c2sa-dot", 4)])
def test_c2sa_weighs_bags_by_their_similarity_to_the_label(system, gap):
    selector = selector_of(system, relations=torch.eye(2) * 2**0.5)  # stored times the root of the width
    bags = Bags(np.array([0, 1, 2, 3]), np.array([1, 1, 0]), superbags=np.array([0, 2, 3]))
    gamma = 1 / (1 + e**gap)
    logits = selector.logits(torch.tensor([[2.0, 0], [3, 4], [5, 6]]), bags)
    assert logits.ravel().tolist() == pytest.approx([2 * gamma + 3 * (1 - gamma), 4 * (1 - gamma), 5, 6])


def test_dropout_drops_its_share_and_keeps_the_mean():
    dropout, ones = Dropout(0.3), torch.ones(200, 501)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean().item() == pytest.approx(0.3, abs=0.01)
    assert dropped.max().item() == pytest.approx(1 / 0.7)
    assert torch.equal(dropout.eval()(ones), ones)
