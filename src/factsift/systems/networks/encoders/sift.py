"""The encoders of `sift` and `sift-deep`: what the sentence says and, apart, what the names suggest."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from factsift.core.arrays import Array
from factsift.systems.batching.batch import Batch, InputTables
from factsift.systems.networks.dropout import Dropout
from factsift.systems.networks.encoders.base import name_vectors
from factsift.systems.networks.encoders.cnn import PCNNEncoder
from factsift.systems.networks.encoders.transformer import TransformerEncoder
from factsift.systems.networks.products import product
from factsift.systems.networks.tensors import to_device_of
from factsift.systems.settings import Settings

_MANY_LINKS = 512  # kinds. With more, a batch has few of them, and the rest are left out of the product


class NameFeatures(nn.Linear):
    """`(n_rows, name_width)`: one ReLU layer over both names, both types, and both entities' other facts."""

    def __init__(self, settings: Settings, input_tables: InputTables) -> None:
        n_links = input_tables.facts.width if input_tables.facts else 0
        super().__init__(4 * settings.word_width + n_links, settings.name_width)
        self.link_dropout = Dropout(0.3)

    def of(self, batch: Batch, words: Tensor) -> Tensor:
        types = words.index_select(0, to_device_of(batch.stand_in_ids.ravel(), words)).view(
            len(batch.cuts), -1
        )
        parts, weight = [name_vectors(batch, words), types], self.weight
        if (links := batch.links) is not None:
            if links.shape[1] > _MANY_LINKS:
                used, n_others = _columns_in_use(links), self.in_features - links.shape[1]
                columns = to_device_of(np.append(np.arange(n_others), n_others + used), words)
                links, weight = links.take(used, 1), weight.index_select(1, columns)
            parts.append(self.link_dropout(to_device_of(links, words)))
        return (product(torch.cat(parts, 1), weight, training=self.training) + self.bias).relu()


def _columns_in_use(links: Array) -> Array:
    """And a few more, so that the products have few shapes."""
    is_used = links.any(0)
    return np.sort(np.argsort(~is_used, kind="stable")[: -(-is_used.sum() // 128) * 128])


class _WithNames(PCNNEncoder):
    """Follows the vector of a PCNN, or of an encoder built on one, with the features of the names."""

    def __init__(self, settings: Settings, input_tables: InputTables, *, word_attention: bool) -> None:
        super().__init__(settings, input_tables, word_attention=word_attention)
        self.width += settings.name_width
        self.names = NameFeatures(settings, input_tables)

    def forward(self, batch: Batch, words: Tensor) -> Tensor:
        return torch.cat([super().forward(batch, words), self.names.of(batch, words)], 1)


class SiftEncoder(_WithNames):
    """A PCNN that sees each name's type in its place, followed by the features of the names."""

    defaults = Settings(
        word_width=96,
        names="hidden",
        case_marks=True,
        corpus_vectors="counts",
        known_facts=True,
        dropout=0.35,
        word_dropout=0.05,
        adversarial_step=0.4,
        fewest_epochs=5,
        max_bag_size=16,
        table_epochs=12,
    )


class DeepEncoder(_WithNames, TransformerEncoder):
    """The transformer's vector, followed by the features of the names."""

    defaults = replace(
        TransformerEncoder.defaults,
        names="typed",
        corpus_vectors="counts",
        known_facts=True,
        table_epochs=SiftEncoder.defaults.table_epochs,
    )
