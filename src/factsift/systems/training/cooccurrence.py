"""Word vectors from counts of neighbouring words: the SVD of their positive PMI (Levy et al. 2015)."""

import numpy as np
lazy from scipy.sparse import csr_array

from factsift.core.arrays import Array, distinct, owners_of, sizes_of, take_parts
from factsift.core.records import Dataset, Vectors

_REACH = 3  # words to either side. A neighbour weighs one over its distance, and its side matters
_MOST_WORDS, _MOST_TOKENS = 50_000, 3_000_000


def count_vectors(dataset: Dataset, width: int, min_count: int) -> Vectors:
    """Unit vectors for the lower-case words of the pairs' sentences, the commonest first."""
    sentences, used = dataset.sentences, distinct(dataset.rows.sentence)
    n_tokens = sizes_of(sentences.offsets, used).sum()
    places, offsets = take_parts(sentences.offsets, used[:: n_tokens // _MOST_TOKENS + 1])
    numbers: dict[str, int] = {}
    lower = np.array([numbers.setdefault(word.lower(), len(numbers)) for word in sentences.words])
    tokens = lower[sentences.tokens[places]]
    counts = np.bincount(tokens)
    kept = np.argsort(-counts, kind="stable")[: min(_MOST_WORDS, np.sum(counts >= min_count))]
    ranks = np.full(len(counts), -1, np.int32)
    ranks[kept] = np.arange(len(kept))
    tokens, sentence, n = ranks[tokens], owners_of(offsets), len(kept)

    together = csr_array((n, 2 * n), dtype=np.float32)
    for distance in range(1, _REACH + 1):
        left, right = tokens[:-distance], tokens[distance:]
        near = (sentence[:-distance] == sentence[distance:]) & (left >= 0) & (right >= 0)
        cells = np.append(left[near], right[near]), np.append(right[near], left[near] + n)
        together += csr_array((np.full(len(cells[0]), 1 / distance, np.float32), cells), together.shape)
    # The power lifts rare neighbours' share, which would otherwise have the highest PMI of all.
    own, neighbours = together.sum(1), together.sum(0) ** 0.75
    expected = own[owners_of(together.indptr)] * neighbours[together.indices] / neighbours.sum()
    together.data = np.log(together.data / expected).clip(0)

    basis = np.random.default_rng(0).standard_normal((n, width + 10), np.float32)
    for _ in range(3):
        basis = _orthonormal(together @ (together.T @ basis))
    projected = together.T @ basis
    squares, axes = np.linalg.eigh(projected.T @ projected)
    found = basis @ (axes * squares.clip(0) ** 0.25)[:, -width:]
    table = np.zeros((n, width), np.float32)
    table[:, : found.shape[1]] = found / np.linalg.norm(found, axis=1, keepdims=True).clip(1e-4)
    words = list(numbers)
    return Vectors([words[word] for word in kept.tolist()], table)


def _orthonormal(columns: Array) -> Array:
    """A basis of their span, by two products. A QR of so tall a matrix takes seconds."""
    exact = columns.astype(float)
    squares, axes = np.linalg.eigh(exact.T @ exact)
    spans = squares > 1e-12 * squares.max(initial=0)
    return (exact @ (axes[:, spans] / np.sqrt(squares[spans]))).astype(np.float32)
