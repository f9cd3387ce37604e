"""MultiR (Hoffmann et al. 2011): an averaged perceptron with one hidden label for each sentence.

s(i, r) = w_r . f(x_i), and a pair has relation r exactly if one of its sentences is labelled r.
"""

import numpy as np
from scipy.sparse import csr_array

from factsift.core.arrays import Array
from factsift.core.progress import step
from factsift.core.records import Scores
from factsift.systems.kernels.compiler import kernel
from factsift.systems.linear.examples import Examples, Weights, pool_winners
from factsift.systems.settings import LinearSettings

DEFAULT_PASSES = 50
SQUASH_SCALE = 20.0
FREE = -1


def train(examples: Examples, settings: LinearSettings, rng: np.random.Generator, threads: int) -> Weights:
    """Passes over the shuffled bags from w = 0. The result is the mean of w after each visit to a bag."""
    passes = settings.epochs or DEFAULT_PASSES
    features, (n_bags, n_relations) = examples.features, examples.labels.shape
    weights = np.zeros((features.shape[1], n_relations), np.float32)  # whole numbers, so float32 is exact
    missed = np.zeros(weights.shape)
    bags = features.indptr, features.indices, examples.offsets, examples.labels
    with step("Training multir", passes) as advance:
        for done in range(passes):
            _perceptron_pass(*bags, rng.permutation(n_bags), done * n_bags, weights, missed)
            advance(1)
    return {"weights": (weights - missed / (passes * n_bags)).astype(np.float32)}


def score(weights: Weights, features: csr_array, offsets: Array) -> Scores:
    """score(r) = max of s(i, r) over the sentences that r wins, squashed."""
    rows = squash(features @ weights["weights"])
    return Scores(pairs=pool_winners(np.maximum, rows, rows.argmax(axis=1), offsets), rows=rows)


def squash(raw: Array) -> Array:
    """Raw scores into (0, 1), in the same order. A sigmoid would round all above 17 to 1 in float32."""
    raw = raw.astype(float)
    return (0.5 + 0.5 * raw / (np.abs(raw) + SQUASH_SCALE)).astype(np.float32)


@kernel
def cover_edges(scores: Array, relations: Array) -> Array:
    """z*: high-scoring labels for a bag's sentences that express its known `relations`, and no others.

    `scores` is `(n_sentences, n_relations)`. The cover is greedy, as in the authors' code: each relation
    in turn takes its best free sentence, and the rest take their best label among `relations` and NA.
    With too few sentences for that, edges are taken by falling score, each end at most once.
    """
    n_sentences = len(scores)
    labels = np.full(n_sentences, FREE)
    if n_sentences < len(relations):
        edges = scores[:, relations]
        for _ in range(n_sentences):
            sentence, place = divmod(int(edges.argmax()), len(relations))
            labels[sentence] = relations[place]
            edges[sentence, :] = edges[:, place] = -np.inf
        return labels
    for relation in relations:
        labels[np.where(labels == FREE, scores[:, relation], -np.inf).argmax()] = relation
    for sentence in range(n_sentences):
        if labels[sentence] == FREE:
            labels[sentence] = 0
            for relation in relations:
                if scores[sentence, relation] > scores[sentence, labels[sentence]]:
                    labels[sentence] = relation
    return labels


@kernel
def _perceptron_pass(
    indptr: Array,
    indices: Array,
    offsets: Array,
    labels: Array,
    order: Array,
    n_visits: int,
    weights: Array,
    missed: Array,
) -> None:
    """Visit the bags in `order`, moving `weights` from each sentence's free label towards that of z*.

    `missed` sums each update times the number of visits before it, which is all that averaging needs.
    """
    for bag in order:
        first = offsets[bag]
        scores = np.zeros((offsets[bag + 1] - first, weights.shape[1]), np.float32)
        for sentence in range(len(scores)):
            for feature in indices[indptr[first + sentence] : indptr[first + sentence + 1]]:
                for relation in range(weights.shape[1]):
                    scores[sentence, relation] += weights[feature, relation]
        for sentence, wanted in enumerate(cover_edges(scores, np.flatnonzero(labels[bag, 1:]) + 1)):
            predicted = scores[sentence].argmax()
            if predicted != wanted:
                for feature in indices[indptr[first + sentence] : indptr[first + sentence + 1]]:
                    weights[feature, wanted] += 1
                    weights[feature, predicted] -= 1
                    missed[feature, wanted] += n_visits
                    missed[feature, predicted] -= n_visits
        n_visits += 1
