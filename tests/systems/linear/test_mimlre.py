import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import log_expit

from factsift.core.arrays import offsets_of, owners_of
from factsift.systems.linear import mimlre
from factsift.systems.linear.bag_classifiers import (
    accepts,
    at_least_one_table,
    fit_table,
    relabel,
    relations_present,
    y_features,
)
from factsift.systems.linear.examples import noisy_or


def test_noisy_or_counts_only_the_sentences_that_a_relation_wins():
    probabilities = np.array([[0.1, 0.6, 0.3], [0.2, 0.5, 0.3], [0.7, 0.2, 0.1], [0.1, 0.1, 0.8]])
    scores = noisy_or(probabilities, probabilities.argmax(axis=1), np.array([0, 3, 4]))
    assert scores == pytest.approx(np.array([[0.7, 1 - 0.4 * 0.5, 0], [0, 0, 0.8]]))


def test_noisy_or_keeps_large_bags_apart():
    scores = noisy_or(np.tile([0.1, 0.9], (41, 1)), np.ones(41, int), np.array([0, 20, 41]))
    assert 0.99 < scores[0, 1] < scores[1, 1] < 1


def test_y_features():
    present = relations_present(np.array([0, 1, 3, 3, 2, 3, 0]), np.array([0, 4, 6, 7]), 4)
    # Columns: no sentence has 1; some sentence has 1; 1 occurs with 2; 1 occurs with 3.
    assert y_features(present, 1).tolist() == [[0, 1, 0, 1], [1, 0, 0, 0], [1, 0, 0, 0]]


def test_the_e_step_covers_known_relations_once_and_clears_the_others():
    log_p = np.log([[0.7, 0.2, 0.1], [0.3, 0.1, 0.6], [0.1, 0.8, 0.1]], dtype=np.float32)
    labels = np.array([[False, True, False], [True, False, False]])
    z = np.array([0, 2, 1])
    relabel(z, log_p, at_least_one_table(3), labels, np.array([0, 2, 3]), np.arange(3))
    # The first sentence gains 10 for supplying relation 1. The second then need not, and loses 10 for 2.
    assert z.tolist() == [1, 0, 0]


def test_the_e_step_agrees_with_the_formula_written_out():
    rng, n_relations = np.random.default_rng(0), 5
    offsets = offsets_of(rng.integers(1, 6, 30))
    bag = owners_of(offsets)
    log_p = np.log(rng.dirichlet(np.ones(n_relations), len(bag)), dtype=np.float32)
    table = rng.normal(0, 2, (n_relations, n_relations)).astype(np.float32)
    labels = rng.random((30, n_relations)) < 0.4
    z, order = rng.integers(0, n_relations, len(bag)), np.lexsort((rng.random(len(bag)), bag))
    expected = z.copy()

    def objective(row, candidate):
        expected[row] = candidate
        present = relations_present(expected, offsets, n_relations)[[bag[row]]]
        odds = np.array([y_features(present, r)[0] @ table[r] for r in range(1, n_relations)])
        return log_p[row, candidate] + log_expit(np.where(labels[bag[row], 1:], odds, -odds)).sum()

    for row in order:
        expected[row] = np.argmax([objective(row, candidate) for candidate in range(n_relations)])
    relabel(z, log_p, table, labels, offsets, order)
    assert z.tolist() == expected.tolist()


def test_a_bag_classifier_learns_that_one_relation_rules_out_another():
    present = np.array([[0, 1, 0], [0, 1, 1], [1, 0, 0]], bool)
    labels = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]], bool)
    table = fit_table(np.repeat(present, 20, axis=0), np.repeat(labels, 20, axis=0), sigma=1)
    assert accepts(table, present).tolist() == labels.tolist()


def test_scoring_averages_the_folds_and_the_bag_classifier_only_gates():
    folds = np.log([[[0.1, 0.7, 0.2], [0.1, 0.1, 0.8]], [[0.3, 0.5, 0.2], [0.1, 0.3, 0.6]]], dtype=np.float32)
    table = np.array([[0, 0, 0], [-1, 0.1, 0], [-1, -2, 1]], np.float32)
    features = csr_array([[1, 0], [0, 1], [0, 1]], dtype=np.float32)
    scores = mimlre.score({"sentence_weights": folds, "bag_weights": table}, features, np.array([0, 2, 3]))
    assert scores.pairs == pytest.approx(np.array([[0, 0.6, 0], [0, 0, 0.7]]))
