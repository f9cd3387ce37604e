"""The strategy of `sift`."""

from collections.abc import Iterator

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from factsift.core.arrays import Array, owners_of, take_parts
from factsift.core.records import Dataset
from factsift.systems.batching.batch import Bags
from factsift.systems.networks.tensors import to_device_of
from factsift.systems.training.strategies.base import Strategy, TrainingBags

TRUST = 3  # the weight of a verdict, where a distant label has 1


class PairStrategy(Strategy):
    """One bag for each pair, with all its relations, and a binary loss for each relation.

    An epoch has every labelled pair, and a new sample of at most `na_ratio` times as many other pairs.
    A pair with a verdict is in every epoch, and its judged relation weighs more.
    """

    samples_na = True

    def make_bags(self, dataset: Dataset) -> TrainingBags:
        n_pairs = len(dataset.pairs)
        self._relations = dataset.labels[:, 1]
        self._label_offsets = np.searchsorted(dataset.labels[:, 0], np.arange(n_pairs + 1))
        self._labelled = np.diff(self._label_offsets) > 0
        self._judged = dataset.locate(dataset.verdicts[:, :3])
        self._labelled[self._judged[:, 0]] = True
        n_labelled = int(self._labelled.sum())
        self._n_sampled = min(n_pairs - n_labelled, round(n_labelled * self.settings.na_ratio))
        # A bag's label here is its pair, which `batches` turns into the pair's relations.
        return TrainingBags(np.arange(len(dataset.rows)), dataset.pairs.offsets, np.arange(n_pairs))

    @property
    def bags_per_epoch(self) -> int:
        return int(self._labelled.sum()) + self._n_sampled

    def batches(self, bags: TrainingBags) -> Iterator[tuple[Array, Bags]]:
        sampled = self.rng.choice(np.flatnonzero(~self._labelled), self._n_sampled, replace=False)
        for rows, batch in super().batches(bags.take(np.append(np.flatnonzero(self._labelled), sampled))):
            places, offsets = take_parts(self._label_offsets, batch.labels)
            targets = np.zeros((len(batch.labels), len(self.network.relations)), np.float32)
            targets[owners_of(offsets), self._relations[places]] = 1
            weights = np.ones_like(targets)
            judged, verdicts = np.nonzero(batch.labels[:, None] == self._judged[:, 0])
            weights[judged, self._judged[verdicts, 1]] = TRUST
            yield rows, Bags(batch.offsets, targets, weights=weights)

    def loss(self, logits: Tensor, bags: Bags) -> Tensor:
        assert bags.weights is not None
        logits = logits[:, :, 1:]
        targets, weights = (
            to_device_of(part, logits)[:, None, 1:].to(logits.dtype).expand_as(logits)
            for part in (bags.labels, bags.weights)
        )
        return binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum") / (2 * len(logits))
