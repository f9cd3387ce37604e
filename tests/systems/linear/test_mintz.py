import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import softmax

from factsift.systems.linear import mintz
from factsift.systems.linear.logistic import fit_logistic


def test_pooling_keeps_repeats_and_leaves_its_input_alone():
    rows = [[1, 1, 0], [1, 0, 0], [0, 0, 1]]
    features = csr_array(rows, dtype=np.float32)
    assert mintz.pool_features(features, np.array([0, 2, 3])).toarray().tolist() == [[2, 1, 0], [0, 0, 1]]
    assert features.toarray().tolist() == rows


def test_only_the_likeliest_relation_is_output():
    weights = {"weights": np.log([[1, 3, 2]], dtype=np.float32)}
    scores = mintz.score(weights, csr_array([[1], [1]], dtype=np.float32), np.array([0, 2]))
    assert scores.pairs[0] == pytest.approx([0, 9 / 14, 0])
    assert scores.rows[0] == pytest.approx([1 / 6, 3 / 6, 2 / 6])


def test_large_bags_do_not_tie():
    weights = {"weights": np.array([[0, 5]], np.float32)}
    scores = mintz.score(weights, csr_array(np.ones((41, 1), np.float32)), np.array([0, 20, 41]))
    assert 0.99 < scores.pairs[0, 1] < scores.pairs[1, 1] < 1


def test_logistic_regression_with_a_weak_prior_gives_the_observed_shares():
    weights = fit_logistic(
        csr_array([[1]], dtype=np.float32), np.array([[1, 3]]), sigma=100, max_iterations=50
    )
    assert softmax(weights[0]) == pytest.approx([0.25, 0.75], abs=1e-3)


def test_the_prior_balances_the_data():
    # With weights (-w, w) the gradient is zero where 1 - p = w / sigma^2. For p = 3/4, w is log(3) / 2.
    w = np.log(3) / 2
    features = csr_array([[1]], dtype=np.float32)
    weights = fit_logistic(features, np.array([[0, 1]]), sigma=np.sqrt(4 * w), max_iterations=50)
    assert weights[0] == pytest.approx([-w, w], abs=1e-3)
    assert weights.dtype == np.float32
