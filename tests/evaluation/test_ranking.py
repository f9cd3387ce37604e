import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factsift.evaluation.ranking import CURVE_POINTS, Curve, average_precision, rank_metrics

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
candidates = st.lists(st.tuples(st.sampled_from([0, 0.1, 0.3, 0.5, 0.7, 1]), st.booleans()), max_size=30)


def arrays(ranked):
    return np.array([score for score, _ in ranked], np.float32), np.array([hit for _, hit in ranked], bool)


def test_figures_worked_by_hand():
    scores, hits = arrays([(0.25, False), (1, True), (0.5, True), (0.75, False), (0.125, False)])
    metrics = rank_metrics(scores, hits, 3, 0.75)
    assert metrics.auc == pytest.approx((1 + 2 / 3 + 0) / 3)
    assert (metrics.max_f1, metrics.best_threshold) == pytest.approx((2 / 3, 0.5))
    assert (metrics.precision, metrics.recall, metrics.f1) == pytest.approx((1 / 2, 1 / 3, 2 / 5))
    assert metrics.curve == Curve([1 / 3, 2 / 3], [1, 2 / 3], [1, 0.5])


def test_tied_scores_enter_together():
    assert average_precision(*arrays([(0.5, True), (0.5, False), (0.5, False), (0.5, True)]), 2) == 0.5


def test_a_tie_across_a_cut_is_shared_and_long_cuts_are_left_out():
    ranked = [(0.9, True)] * 60 + [(0.5, True)] * 20 + [(0.5, False)] * 60 + [(0, False)] * 60
    assert rank_metrics(*arrays(ranked), 80).precision_at == pytest.approx({100: 0.7, 200: 0.4})


def test_a_threshold_keeps_the_score_that_prints_as_it():
    assert rank_metrics(*arrays([(0.7, True)]), 1, 0.7).recall == 1


@pytest.mark.parametrize(("ranked", "n_gold"), [([], 0), ([], 4), ([(0.5, False)], 0)])
def test_nothing_to_find_or_nothing_ranked_gives_zeros(ranked, n_gold):
    metrics = rank_metrics(*arrays(ranked), n_gold, 0.5)
    assert (metrics.auc, metrics.max_f1, metrics.precision, metrics.recall, metrics.f1) == (0, 0, 0, 0, 0)
    assert metrics.curve == Curve([], [], [])


def test_figures_are_plain_json():
    metrics = rank_metrics(*arrays([(0.5, True)] * 100), np.int64(200))
    assert json.loads(json.dumps(metrics.as_dict())) == {
        "auc": 0.5,
        "p@100": 1,
        "f1": None,
        "precision": None,
        "recall": None,
        "threshold": None,
        "max_f1": 2 / 3,
        "gold": 200,
        "candidates": 100,
    }


def test_a_long_curve_is_thinned_evenly_and_keeps_its_ends():
    curve = rank_metrics(np.linspace(0, 1, 4000, dtype=np.float32), np.arange(4000) % 2 == 1, 4000).curve
    assert len(curve.recall) == CURVE_POINTS
    assert (curve.recall[0], curve.recall[-1]) == (1 / 4000, 0.5)
    assert np.diff(curve.recall) == pytest.approx(0.5 / CURVE_POINTS, abs=1 / 3000)


@quick
@given(candidates, st.integers(1, 5))
def test_auc_is_the_mean_precision_at_each_gold_fact(ranked, n_unranked):
    scores, hits = arrays(ranked)
    n_gold = hits.sum() + n_unranked
    expected = sum(hits[scores >= score].mean() for score in scores[hits]) / n_gold
    assert average_precision(scores, hits, n_gold) == pytest.approx(expected)


@quick
@given(candidates)
def test_the_best_threshold_gives_the_best_f1(ranked):
    scores, hits = arrays(ranked)
    best = rank_metrics(scores, hits, hits.sum())
    assert rank_metrics(scores, hits, hits.sum(), best.best_threshold).f1 == best.max_f1
    assert all(rank_metrics(scores, hits, hits.sum(), score).f1 <= best.max_f1 for score in set(scores))
