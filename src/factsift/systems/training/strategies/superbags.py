"""Superbags (Yuan, Eq. 8 and 9)."""

from collections.abc import Iterator

import numpy as np
from torch import Tensor
from torch.nn.functional import cross_entropy

from factsift.core.arrays import Array, take_parts
from factsift.systems.batching.batch import Bags
from factsift.systems.networks.tensors import to_device_of
from factsift.systems.training.strategies.base import Strategy, TrainingBags


class SuperbagStrategy(Strategy):
    """Bags of one relation are grouped anew in each epoch. As in the authors' code, NA bags stay alone.

    A batch is `batch_size` superbags. A relation's last superbag may be smaller than the rest.
    """

    def batches(self, bags: TrainingBags) -> Iterator[tuple[Array, Bags]]:
        members = self.rng.permutation(len(bags))
        members = members[np.argsort(bags.labels[members], kind="stable")]
        labels = bags.labels[members]
        ranks = np.arange(len(labels)) - np.searchsorted(labels, labels)
        offsets = np.append(
            np.flatnonzero((labels == 0) | (ranks % self.settings.superbag_size == 0)), len(bags)
        )
        order = self.rng.permutation(len(offsets) - 1)
        for start in range(0, len(order), self.bags_per_process):
            places, superbags = take_parts(offsets, order[start : start + self.bags_per_process])
            batch = bags.take(members[places])
            yield batch.rows, Bags(batch.offsets, batch.labels, superbags)

    def loss(self, logits: Tensor, bags: Bags) -> Tensor:
        assert bags.superbags is not None
        return cross_entropy(logits, to_device_of(bags.labels[bags.superbags[:-1]], logits))
