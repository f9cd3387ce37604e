"""MIML-RE's y classifiers: for each relation r, p(y_r | z) from the labels z of a bag's sentences.

Their weights form one `(n_relations, n_relations)` table of log odds. In row r, column r is the feature
"some z_i = r", NA's column is "no z_i = r", and any other column r2 is "r occurs with r2". Row 0 is unused.
"""

import numpy as np
from scipy.sparse import csr_array

from factsift.core.arrays import Array, owners_of
from factsift.systems.kernels.compiler import kernel
from factsift.systems.linear.logistic import fit_logistic

START_WEIGHT = 10.0
MAX_ITERATIONS = 100


def at_least_one_table(n_relations: int) -> Array:
    """The starting table: a pair has r exactly if one of its sentences does."""
    table = START_WEIGHT * np.eye(n_relations, dtype=np.float32)
    table[1:, 0] = -START_WEIGHT
    return table


def relations_present(z: Array, offsets: Array, n_relations: int) -> Array:
    """`(n_bags, n_relations)` bool, from the `(n_rows,)` sentence labels."""
    present = np.zeros((len(offsets) - 1, n_relations), bool)
    present[owners_of(offsets), z] = True
    return present


def y_features(present: Array, relation: int) -> Array:
    """`(n_bags, n_relations)` bool: the features of one relation's classifier, in the table's columns."""
    features = present & present[:, [relation]]
    features[:, 0] = ~present[:, relation]
    return features


def fit_table(present: Array, labels: Array, sigma: float) -> Array:
    """A two-class logistic regression for each relation, on all bags."""
    # Most bags share their set of sentence labels, so each distinct set is one weighted example.
    patterns, pattern = np.unique(present, axis=0, return_inverse=True)
    table = at_least_one_table(labels.shape[1])
    for relation in range(1, len(table)):
        counts = np.bincount(2 * pattern + labels[:, relation], minlength=2 * len(patterns)).reshape(-1, 2)
        features = csr_array(y_features(patterns, relation), dtype=np.float32)
        weights = fit_logistic(features, counts, sigma=sigma, max_iterations=MAX_ITERATIONS)
        table[relation] = weights[:, 1] - weights[:, 0]
    return table


def accepts(table: Array, present: Array) -> Array:
    """`(n_bags, n_relations)` bool: r is present and p(y_r | z) > 0.5. NA only has to be present."""
    accepted = present & (present[:, 1:] @ table[:, 1:].T.astype(float) > 0)
    accepted[:, 0] = present[:, 0]
    return accepted


@kernel
def relabel(z: Array, log_p: Array, table: Array, labels: Array, offsets: Array, order: Array) -> None:
    """The hard E step, in place: z_i = argmax_c log p(c | x_i) + sum_r log p(y_r | z with z_i = c).

    `log_p` is `(n_rows, n_relations)`. `order` lists the rows bag by bag, in the order of their visits.
    """
    n_relations = len(table)
    counts, present = np.zeros(n_relations, np.int64), np.empty(n_relations, np.int64)
    for bag in range(len(labels)):
        rows = order[offsets[bag] : offsets[bag + 1]]
        counts[:] = 0
        for row in rows:
            counts[z[row]] += 1
        for row in rows:
            counts[z[row]] -= 1
            n_present = 0
            for relation in range(1, n_relations):
                if counts[relation]:
                    present[n_present] = relation
                    n_present += 1
            best = -np.inf
            for candidate in range(n_relations):
                value = log_p[row, candidate]
                # NA, or a label that another sentence has too, leaves every y feature as it is.
                if candidate and not counts[candidate]:
                    value += _gain_of_adding(candidate, present[:n_present], table, labels[bag])
                if value > best:
                    best, z[row] = value, candidate
            counts[z[row]] += 1


@kernel
def _gain_of_adding(new: int, present: Array, table: Array, known: Array) -> float:
    """The change in sum_r log p(y_r | z) when `new` joins `present`. Other absent relations see none."""
    gain, new_odds = 0.0, table[new, new]
    for relation in present:
        new_odds += table[new, relation]
        odds = 0.0
        for other in present:
            odds += table[relation, other]
        gain += _log_p(odds + table[relation, new], known[relation]) - _log_p(odds, known[relation])
    return gain + _log_p(new_odds, known[new]) - _log_p(table[new, 0], known[new])


@kernel
def _log_p(log_odds: float, outcome: bool) -> float:
    return -np.logaddexp(0.0, -log_odds if outcome else log_odds)
