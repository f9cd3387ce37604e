import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factsift.evaluation.bootstrap import Difference, bootstrap_aucs, bootstrap_f1s, difference
from factsift.evaluation.ranking import average_precision


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(n_pairs=st.integers(1, 12), hit_rate=st.sampled_from([0, 0.2, 0.6]), seed=st.integers(0, 999))
def test_each_draw_scores_as_its_resampled_pairs_do(n_pairs, hit_rate, seed):
    rng = np.random.default_rng(seed)
    runs = list(rng.random((2, n_pairs, 3), np.float32).round(1))
    hits = rng.random((n_pairs, 3)) < hit_rate
    gold = hits.sum(axis=1) + rng.integers(2, size=n_pairs)
    draws = np.random.default_rng(seed).integers(n_pairs, size=(5, n_pairs))
    expected = [
        [average_precision(run[pairs].ravel(), hits[pairs].ravel(), gold[pairs].sum()) for pairs in draws]
        for run in runs
    ]
    np.testing.assert_allclose(bootstrap_aucs(runs, hits, gold, n_draws=5, seed=seed), expected)


def test_f1s_of_two_pairs_worked_by_hand():
    f1s = bootstrap_f1s(np.array([[2, 0]]), np.array([[2, 1]]), np.array([2, 3]), n_draws=400)
    values, counts = np.unique(f1s, return_counts=True)
    assert values.tolist() == [0, 2 * 2 / (3 + 5), 1]  # the second pair twice, one of each, the first twice
    assert counts / 400 == pytest.approx([0.25, 0.5, 0.25], abs=0.07)


def test_runs_share_their_draws_and_the_seed_chooses_them():
    correct, ones = np.tile(np.arange(50) % 2, (2, 1)), np.ones((2, 50), int)
    first, second = bootstrap_f1s(correct, ones, ones[0], n_draws=100)
    assert difference(first, second) == Difference(0, 0, 1)
    assert (bootstrap_f1s(correct, ones, ones[0], n_draws=100, seed=1)[0] != first).any()


def test_a_difference_worked_by_hand():
    gaps = np.arange(-4.0, 197)  # 201 draws, of which 5 are not above zero
    assert difference(gaps, np.zeros(201)) == Difference(1, 191, 2 * 6 / 202)
    assert difference(np.zeros(201), gaps) == Difference(-191, -1, 2 * 6 / 202)


def test_seeds_are_averaged_within_each_draw():
    assert difference(np.array([[1.0, 3, 1], [3, 1, 3]]), np.ones(3)) == Difference(1, 1, 0.5)
