import numpy as np
import pytest

from factsift.evaluation import known_facts as figures
from factsift.evaluation.ranking import rank_metrics


def test_the_best_rivals_give_the_figures_of_all(monkeypatch):
    rng = np.random.default_rng(0)
    hits = rng.random((20_000, 3)) < 0.002
    scores = (rng.normal(size=hits.shape) + 3 * hits).astype(np.float32)
    threshold = rank_metrics(scores.ravel(), hits.ravel(), hits.sum()).best_threshold
    exact = rank_metrics(scores.ravel(), hits.ravel(), hits.sum(), threshold)
    assert figures.rank_known_facts(scores, np.argwhere(hits)) == exact
    monkeypatch.setattr(figures, "MAX_RIVALS", 0)
    bounded = figures.rank_known_facts(scores, np.argwhere(hits)).as_dict()
    assert bounded == exact.as_dict() | {"auc": pytest.approx(exact.auc, abs=1e-3)}
