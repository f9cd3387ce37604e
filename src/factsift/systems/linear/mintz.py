"""Mintz et al. (2009): logistic regression on the pooled features of all the sentences of a pair."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from factsift.core.arrays import Array
from factsift.core.progress import step
from factsift.core.records import Scores
from factsift.systems.linear.examples import Examples, Weights, unsaturated_probability
from factsift.systems.linear.logistic import fit_logistic
from factsift.systems.settings import LinearSettings

DEFAULT_ITERATIONS = 100
DEFAULT_SIGMA = 0.5


def train(examples: Examples, settings: LinearSettings, rng: np.random.Generator, threads: int) -> Weights:
    """One example for each label of each pair."""
    iterations, sigma = settings.epochs or DEFAULT_ITERATIONS, settings.prior_sigma or DEFAULT_SIGMA
    pooled = pool_features(examples.features, examples.offsets)
    with step("Training mintz", iterations) as advance:
        weights = fit_logistic(
            pooled, examples.labels, sigma=sigma, max_iterations=iterations, advance=advance
        )
    return {"weights": weights}


def score(weights: Weights, features: csr_array, offsets: Array) -> Scores:
    """Only a pair's likeliest relation is output, with its probability as the score."""
    logits = pool_features(features, offsets) @ weights["weights"]
    bags, winners, pairs = np.arange(len(logits)), logits.argmax(axis=1), np.zeros_like(logits)
    best, logits[bags, winners] = logits[bags, winners].astype(float), -np.inf
    second = logits.max(axis=1)
    others = second + np.log(np.exp(logits - second[:, None]).sum(axis=1, dtype=float))
    # -log(1 - p) from the logits, since p itself rounds to 1 for a large bag.
    pairs[bags, winners] = unsaturated_probability(np.logaddexp(0, best - others))
    return Scores(pairs=pairs, rows=softmax(features @ weights["weights"], axis=1))


def pool_features(features: csr_array, offsets: Array) -> csr_array:
    """`(n_bags, n_features)`: how many of a bag's rows have each feature."""
    shape = len(offsets) - 1, features.shape[1]
    pooled = csr_array((features.data, features.indices, features.indptr[offsets]), shape=shape, copy=True)
    pooled.sum_duplicates()
    return pooled
