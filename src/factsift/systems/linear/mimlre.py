"""MIML-RE (Surdeanu et al. 2012): sentence classifiers p(z | x) under bag classifiers p(y | z), by hard EM.

Departures: every round is run, where the original stops once no label changes; and a sentence classifier
is refitted from its last weights for a bounded number of iterations.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.special import log_softmax, softmax

from factsift.core.arrays import Array, owners_of
from factsift.core.progress import step
from factsift.core.records import Scores
from factsift.systems.linear import bag_classifiers
from factsift.systems.linear.examples import Examples, Weights, noisy_or
from factsift.systems.linear.logistic import fit_logistic
from factsift.systems.settings import LinearSettings

DEFAULT_ROUNDS = 2  # the fewest in which the learned bag classifiers guide an E step
DEFAULT_SIGMA = 1.0


def train(examples: Examples, settings: LinearSettings, rng: np.random.Generator, threads: int) -> Weights:
    """Start from Mintz++, then alternate. A sentence is relabelled by the classifier that never saw it."""
    rounds, sigma = settings.epochs or DEFAULT_ROUNDS, settings.prior_sigma or DEFAULT_SIGMA
    features, offsets, labels = examples.features, examples.offsets, examples.labels
    n_bags, n_relations = labels.shape
    bag = owners_of(offsets)
    fold = (rng.permutation(n_bags) % settings.n_folds)[bag]
    folds = range(settings.n_folds)
    weights = np.zeros((settings.n_folds, features.shape[1], n_relations), np.float32)
    log_p = np.empty((len(bag), n_relations), np.float32)

    def refit(targets: Array, k: int) -> None:
        weights[k] = fit_logistic(
            features[fold != k],
            targets[fold != k],
            sigma=sigma,
            max_iterations=settings.m_step_iterations,
            start=weights[k],
        )
        log_p[fold == k] = log_softmax(features[fold == k] @ weights[k], axis=1)

    with step("Training mimlre", rounds + 1) as advance, ThreadPoolExecutor(threads) as pool:
        # Mintz++: a sentence is an example of each of its pair's labels, which share a weight of 1.
        list(pool.map(partial(refit, (labels / labels.sum(axis=1, keepdims=True))[bag]), folds))
        z, table = log_p.argmax(axis=1), bag_classifiers.at_least_one_table(n_relations)
        advance(1)
        for _ in range(rounds):
            shuffled = np.lexsort((rng.random(len(bag)), bag))
            bag_classifiers.relabel(z, log_p, table, labels, offsets, shuffled)
            list(pool.map(partial(refit, np.eye(n_relations, dtype=bool)[z]), folds))
            present = bag_classifiers.relations_present(z, offsets, n_relations)
            table = bag_classifiers.fit_table(present, labels, sigma)
            advance(1)
    return {"sentence_weights": weights, "bag_weights": table}


def score(weights: Weights, features: csr_array, offsets: Array) -> Scores:
    """The noisy-or over the sentences that r wins, by the folds' mean probabilities, if p(y_r | z) > 0.5."""
    folds, table = weights["sentence_weights"], weights["bag_weights"]
    mean = np.divide(sum(softmax((features @ fold).astype(float), axis=1) for fold in folds), len(folds))
    rows = mean.astype(np.float32)
    z = rows.argmax(axis=1)
    output = bag_classifiers.accepts(table, bag_classifiers.relations_present(z, offsets, len(table)))
    return Scores(pairs=output * noisy_or(mean, z, offsets), rows=rows)
