"""The plain strategy, which the others change."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from torch import Tensor
from torch.nn.functional import cross_entropy

from factsift.core.arrays import Array, distinct, offsets_of, owners_of, sample_parts, take_parts
from factsift.core.devices import place_among_processes
from factsift.core.errors import warn
from factsift.core.records import Dataset
from factsift.systems.batching.batch import Bags, Packer
from factsift.systems.networks.network import Network
from factsift.systems.networks.tensors import to_device_of

_SMALLEST_BATCH, _FULL_BATCH = 16, 160


@dataclass(frozen=True)
class TrainingBags:
    """Labelled bags of a dataset's rows. Several may share a row."""

    rows: Array
    offsets: Array  # (n_bags + 1,) into `rows`
    labels: Array  # (n_bags,)

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, bags: Array) -> TrainingBags:
        places, offsets = take_parts(self.offsets, bags)
        return TrainingBags(self.rows[places], offsets, self.labels[bags])

    def keep(self, kept: Array) -> TrainingBags:
        """Only the marked rows. A bag with none of them goes."""
        sizes = np.bincount(owners_of(self.offsets)[kept], minlength=len(self))
        return TrainingBags(self.rows[kept], offsets_of(sizes[sizes > 0]), self.labels[sizes > 0])

    def sample(self, max_size: int, rng: np.random.Generator) -> TrainingBags:
        """With `max_size` random rows of each larger bag."""
        places, offsets = sample_parts(self.offsets, np.arange(len(self)), max_size, rng)
        return TrainingBags(self.rows[places], offsets, self.labels)


def bags_by_fact(dataset: Dataset) -> TrainingBags:
    """A bag for each (head, tail, relation), as in both papers. A pair with no fact has one, labelled NA."""
    pairs = dataset.pairs
    if len(dataset.records):
        rows, labels = dataset.records[:, 1:].astype(np.int64).T
        n_relations, n_rows = len(dataset.relations), len(dataset.rows)
        keys = distinct((owners_of(pairs.offsets)[rows] * n_relations + labels) * n_rows + rows)
        bags, sizes = np.unique(keys // n_rows, return_counts=True)
        return TrainingBags(keys % n_rows, offsets_of(sizes), bags % n_relations)
    unlabelled = np.setdiff1d(np.arange(len(pairs)), dataset.labels[:, 0])
    labelled = np.concatenate([dataset.labels, np.column_stack([unlabelled, np.zeros_like(unlabelled)])])
    return TrainingBags(*take_parts(pairs.offsets, labelled[:, 0]), labelled[:, 1])


class Strategy:
    """Every bag once in each epoch, in a new order, with cross-entropy to its distant label."""

    has_warmup = False  # whether it first trains the plain way. Those epochs give no checkpoint
    samples_na = False  # whether it can do with a sample of the NA pairs
    warming_up = False
    rate_factor = 1.0

    def __init__(self, network: Network, packer: Packer, rng: np.random.Generator) -> None:
        self.network, self.packer, self.rng, self.settings = network, packer, rng, network.settings
        self.bags = self.make_bags(packer.dataset)
        # Small data gets small batches, or an epoch would be only a few steps. Their gradients are noisier,
        # so the layers' rate shrinks with the root of the size.
        fitting = int(np.clip(self.bags_per_epoch // 50, _SMALLEST_BATCH, _FULL_BATCH))
        self.batch_size = self.settings.batch_size or fitting
        self.rate_share = 1.0 if self.settings.batch_size else (fitting / _FULL_BATCH) ** 0.5
        self.memory: dict[str, Tensor] = {}  # what it carries from one epoch to the next

    @property
    def bags_per_process(self) -> int:
        """A process's part of a batch."""
        return max(1, self.batch_size // place_among_processes()[1])

    def make_bags(self, dataset: Dataset) -> TrainingBags:
        return bags_by_fact(dataset)

    @property
    def bags_per_epoch(self) -> int:
        return len(self.bags)

    def start_epoch(self, epoch: int, n_epochs: int) -> list[tuple[Array, Bags]]:
        """The epoch's batches: for each, its rows and how they are grouped."""
        n_warmup = max(1, min(n_epochs - 1, round(n_epochs * self.settings.warmup_share)))
        self.warming_up = self.has_warmup and epoch < n_warmup
        if self.has_warmup and n_epochs == 1:
            warn("A single epoch is all warm-up, so this system trains as plain att does.")
        return self.batches_of_epoch()

    def batches_of_epoch(self) -> list[tuple[Array, Bags]]:
        return list(self.batches(self.bags.sample(self.settings.max_bag_size, self.rng)))

    def batches(self, bags: TrainingBags) -> Iterator[tuple[Array, Bags]]:
        order, size = self.rng.permutation(len(bags)), self.bags_per_process
        if self.network.encoder.has_backbone:
            # Bags that share a sentence lie together, since it is read once for a whole batch.
            sentences, starts = self.packer.dataset.rows.sentence, bags.offsets[order]
            picked = sentences[bags.rows[self.rng.integers(starts, bags.offsets[order + 1])]]
            order = order[np.argsort(self.rng.permutation(picked.max() + 1)[picked], kind="stable")]
        for start in range(0, len(order), size):
            batch = bags.take(order[start : start + size])
            yield batch.rows, Bags(batch.offsets, batch.labels)

    def loss(self, logits: Tensor, bags: Bags) -> Tensor:
        """The negative log likelihood (Yang, Eq. 14, with its missing sign)."""
        return cross_entropy(logits, to_device_of(bags.labels, logits))

    def end_epoch(self) -> None:
        """Called before the network is judged on dev."""
