"""The pair table: its batches, its network and its training."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from factsift.core.arrays import joined_keys
from factsift.core.tally import Tally
from factsift.core.work.scratch import Scratch
from factsift.dataset.sources import align_sources
from factsift.systems.documents import sample, training
from factsift.systems.documents.blending import DEFAULT_WEIGHTS, blend, fit_weights
from factsift.systems.documents.chunks import ChunkCutter
from factsift.systems.documents.network import PairTable
from factsift.systems.documents.optimizer import orthogonalize
from factsift.systems.documents.packing import TablePacker
from factsift.systems.documents.scoring import BestPairs

FACTS = [("Ada", "born_in", "Ys"), ("Bo", "saw", "Oz"), ("Cy", "saw", "Ys"), ("Cy", "born_in", "Oz")]
CORPUS = [
    "Ada sang. Bo saw Oz. The tour of Bo ended in Ys.",
    "Cy sang a very long song about all the things that one can see on the way to Ys. Oz is home.",
    "Ada left. Cy stayed.",
]


@pytest.fixture(scope="module")
def dataset():
    return align_sources(CORPUS, FACTS, None, with_windows=True)


@pytest.fixture(scope="module")
def cutter(dataset):
    return ChunkCutter(dataset, 2, Scratch())


@pytest.fixture(scope="module")
def chunk(cutter):
    return cutter.cut(np.arange(3))


def vectors_of(chunk):
    return torch.randn(len(chunk.windows.sentences.words), 8, generator=torch.Generator().manual_seed(0))


def test_a_table_by_hand(chunk):
    batch = TablePacker(chunk, [], 3).pack(np.array([0]))
    assert [chunk.entities.ids[entity] for entity in batch.entities[0]] == ["Ada", "Bo", "Oz", "Ys"]
    assert batch.closest[0, 1].tolist() == [1, 0, 1, 3]  # Bo's second mention is the one beside Ys
    assert batch.bag_cells.tolist() == [6, 7, 9, 13]
    # "saw" lies between Bo and Oz, and "ended in" between Bo and Ys.
    assert batch.stretches.tolist() == [[6, 4, 5], [7, 11, 13], [9, 4, 5], [13, 11, 13]]
    assert batch.facts.tolist() == [[3, 0], [6, 1]]
    assert (batch.folds[0] == batch.folds[0].T).all()


def test_a_window_scores_alike_in_any_batch(chunk):
    packer, table, vectors = TablePacker(chunk, [], 3), PairTable(8, 0, 2, seed=0), vectors_of(chunk)
    batches = [packer.pack(np.array(chosen)) for chosen in ([0, 1, 2], [0], [1], [2])]
    together, *apart = (table(batch, vectors, np.flatnonzero(batch.is_pair)) for batch in batches)
    torch.testing.assert_close(together, torch.cat(apart))


def test_only_the_labels_of_other_folds_reach_a_table(chunk):
    def weights(facts, fold):
        table, batch = (
            PairTable(8, 0, 2, seed=0),
            TablePacker(replace(chunk, facts=facts), [], 3).pack(np.arange(3)),
        )
        training.train_table(
            table, [batch], vectors_of(chunk), fold, [0], training.Course(2), None, lambda _: None
        )
        return torch.nn.utils.parameters_to_vector(table.parameters())

    changed = [not weights(chunk.facts, fold).equal(weights(chunk.facts[1:], fold)) for fold in range(3)]
    batch = TablePacker(replace(chunk, facts=chunk.facts[:1]), [], 3).pack(np.arange(3))
    assert changed == [fold != batch.folds.flat[batch.facts[0, 0]] for fold in range(3)]


def test_the_gradient_is_that_of_the_likelihood():
    logits = torch.tensor([[-2.0, 0.5], [3.0, 0.0]], requires_grad=True)
    labels, is_trusted = torch.tensor([[0.0, 1.0], [0.0, 1.0]]), torch.tensor([[False, False], [True, True]])
    shares = torch.tensor([[0.6], [0.1]])
    chances = torch.where(is_trusted, 1, shares) * logits.sigmoid()
    torch.nn.functional.binary_cross_entropy(
        chances, labels, 1 + 2.0 * is_trusted, reduction="sum"
    ).backward()
    gradient = training.loss_gradient(logits.detach(), shares, labels.nonzero(), is_trusted.nonzero())
    torch.testing.assert_close(gradient, logits.grad)


def test_a_step_keeps_the_singular_vectors_and_evens_out_their_values():
    generator = torch.Generator().manual_seed(0)
    matrices = [
        scale * torch.randn(shape, generator=generator) for scale, shape in ((1e-3, (64, 320)), (9, (24, 64)))
    ]
    steps = [matrix.clone() for matrix in matrices]
    orthogonalize(steps)
    for matrix, step in zip(matrices, steps, strict=True):
        left, _, right = torch.linalg.svd(matrix, full_matrices=False)
        torch.testing.assert_close(left.T @ step @ right.T, 0.9 * torch.eye(len(left)), atol=0.25, rtol=0)


def test_training_needs_distant_facts_and_prefers_their_windows(dataset, cutter, monkeypatch):
    monkeypatch.setattr(sample, "MIN_DISTANT_FACTS", 3)
    assert sample.training_windows(cutter, dataset.facts, 0) is None
    with monkeypatch.context() as patch:
        patch.setattr(sample, "MIN_FACTS", 4)
        assert sample.training_windows(cutter, dataset.facts, 0) is not None
    monkeypatch.setattr(sample, "MIN_DISTANT_FACTS", 2)
    assert sample.training_windows(cutter, dataset.facts, 0).tolist() == [0, 1, 2]
    monkeypatch.setattr(sample, "MAX_COST", 12 + 8 * 5 + 6 + 8 * 3)
    monkeypatch.setattr(sample, "_SHARE_WITHOUT_FACTS", 0)
    assert sample.training_windows(cutter, dataset.facts, 0).tolist() == [0, 1]


def test_the_best_distant_pairs_and_the_known_ones_are_kept():
    entities, tally = np.array([0, 1, 2, 3, 1, 1]), Tally()
    kept = BestPairs(entities, 1, limit=1, tally=tally)
    kept.add(np.array([[0, 1], [0, 3]]), np.array([[0.2], [0.1]]), np.array([False, True]))
    kept.add(np.array([[0, 4], [0, 2], [0, 5]]), np.array([[0.9], [0.8], [0.3]]), np.zeros(3, bool))
    assert kept.mentions.tolist() == [[0, 4], [0, 5], [0, 3]]
    assert joined_keys(*entities[kept.mentions[kept.starts]].T).tolist() == [1, 3]
    assert kept.floor == 0.8
    assert tally.dropped == {"distant pairs beyond the limit": 1}


def test_a_blend_by_hand():
    found = blend(DEFAULT_WEIGHTS, np.array([0.9, -1, 0.8, 0]), np.array([0.5, 0.1, -1, -1]))
    np.testing.assert_allclose(found, [0.75, 0.1, 0.8, 0], rtol=1e-6)


def test_the_blend_finds_the_weights_that_made_the_facts():
    rng, weights = np.random.default_rng(0), [0.2, 0.9, 0.5, 0.6, -1.0, 1.2, 0.3]
    table, sentences = 1 / (1 + np.exp(rng.normal(0, 4, (2, 60_000))))
    table[::3], sentences[1::3] = -1, -1
    is_known = rng.random(len(table)) < 0.7 * blend(weights, table, sentences)
    np.testing.assert_allclose(fit_weights(table, sentences, is_known), weights, atol=0.15)
