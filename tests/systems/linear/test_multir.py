import numpy as np
import pytest
from scipy.sparse import csr_array

from factsift.systems.linear import multir
from factsift.systems.linear.examples import Examples
from factsift.systems.settings import LinearSettings


@pytest.mark.parametrize(
    ("scores", "relations", "expected"),
    [
        pytest.param([[0, 5, 5, 5], [0, 1, 1, 1]], [], [0, 0], id="no known relation"),
        pytest.param([[9, 1, 0, 0], [9, 2, 0, 0]], [1], [0, 1], id="one sentence has to express it"),
        pytest.param([[0, 5, 9, 0], [0, 4, 1, 0]], [1, 2], [1, 2], id="relations choose in turn"),
        pytest.param([[0, 5, 0, 0], [1, 2, 0, 9], [3, 2, 0, 9]], [1], [1, 1, 0], id="sentences left over"),
        pytest.param([[0, 1, 7, 6], [0, 2, 8, 3]], [1, 2, 3], [3, 2], id="too few sentences"),
    ],
)
def test_the_greedy_edge_cover(scores, relations, expected):
    labels = multir.cover_edges(np.array(scores, np.float32), np.array(relations, np.int64))
    assert labels.tolist() == expected


def test_updates_and_their_average():
    # One bag of relation 1. Pass 1 moves the first sentence's feature from NA to 1. That makes the
    # second sentence 1 too, which the bag allows, so nothing moves again.
    features = csr_array([[1, 0], [1, 1]], dtype=np.float32)
    one_bag = Examples(features, np.array([0, 2]), np.array([[False, True]]))
    weights = multir.train(one_bag, LinearSettings(epochs=3), np.random.default_rng(0), 1)["weights"]
    assert weights.tolist() == [[-1, 1], [0, 0]]

    # As two bags, the second of NA, visited in order. The weights of relation 1 after each visit are
    # (1, 0), (0, -1), (1, -1) and (1, -1); NA has their negatives.
    class InOrder:
        permutation = staticmethod(np.arange)

    two_bags = Examples(features, np.array([0, 1, 2]), np.array([[False, True], [True, False]]))
    weights = multir.train(two_bags, LinearSettings(epochs=2), InOrder(), 1)["weights"]
    assert weights.tolist() == [[-0.75, 0.75], [0.75, -0.75]]


def test_a_relation_scores_its_best_winning_sentence():
    weights = {"weights": np.array([[0, 5, 4], [0, 20, 0], [90, 60, 0]], np.float32)}
    scores = multir.score(weights, csr_array(np.eye(3, dtype=np.float32)), np.array([0, 3]))
    assert scores.pairs[0, 1:].tolist() == [0.75, 0]


def test_squashing_keeps_large_scores_apart():
    squashed = multir.squash(np.array([-1000, -1, 0, 500, 500.1, 1000]))
    assert np.all(np.diff([0, *squashed, 1]) > 0)
