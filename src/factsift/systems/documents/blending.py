"""One score from the two stages: a small logistic regression on the known facts."""

import numpy as np
from scipy.special import expit, logit
lazy from scipy.optimize import minimize

from factsift.core.arrays import Array

DEFAULT_WEIGHTS = 0.5, 0.5, 0.0, 1.0, 0.0, 1.0, 0.0
"""Slopes for the log-odds, then an offset: of a pair with both scores, only a table's, or only a bag's."""

LEAST_KNOWN_SHARE = 0.5
"""The share of stated facts that are known is fitted too. Below this, a wrong fit would inflate scores."""

_IS_SLOPE, _LEAST_SLOPE, _PULL = (True, True, False, True, False, True, False), 0.05, 5.0
_EDGE = 1e-6


def blend(weights: list[float], table: Array, sentences: Array) -> Array:
    """Either score is -1 where there is none. A 0 stays 0."""
    w = np.array(weights, np.float32)
    first, second = _log_odds(table), _log_odds(sentences)
    alone = np.where(sentences < 0, w[3] * first + w[4], w[5] * second + w[6])
    odds = np.where((table < 0) | (sentences < 0), alone, w[0] * first + w[1] * second + w[2])
    return expit(odds) * (np.maximum(table, sentences) > 0)


def fit_weights(table: Array, sentences: Array, is_known: Array) -> list[float]:
    """For flat arrays. A fact is known with the chance `share * blend`, so a good new one costs little."""
    first, second = _log_odds(table), _log_odds(sentences)
    is_both, is_distant, is_alone = (table >= 0) & (sentences >= 0), sentences < 0, table < 0
    columns = first * is_both, second * is_both, is_both, first * is_distant, is_distant, second * is_alone
    features = np.column_stack([*columns, is_alone]).astype(float)

    def loss(values: Array) -> tuple[float, Array]:
        share, away = values[-1], values[:-1] - DEFAULT_WEIGHTS
        stated = expit(features @ values[:-1]).clip(_EDGE**2, 1)
        chance = np.where(is_known, share * stated, 1 - share * stated)
        slope = np.where(is_known, -1, 1) * stated / chance
        gradient = np.append(features.T @ (slope * share * (1 - stated)) + _PULL * away, slope.sum())
        return _PULL * away @ away / 2 - np.log(chance).sum(), gradient

    bounds = [(_LEAST_SLOPE if is_slope else None, None) for is_slope in _IS_SLOPE]
    start = np.append(DEFAULT_WEIGHTS, 0.75)
    best = minimize(loss, start, jac=True, bounds=[*bounds, (LEAST_KNOWN_SHARE, 0.99)]).x
    return best[:-1].round(3).tolist()


def _log_odds(scores: Array) -> Array:
    return logit(scores.clip(_EDGE, 1 - _EDGE))
