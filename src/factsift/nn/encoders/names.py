"""What a pair suggests before its sentence is read."""

import numpy as np
import torch
from torch import Tensor, nn

from factsift.arrays import Array
from factsift.inputs.batch import Background, Batch
from factsift.nn.dropout import Dropout
from factsift.nn.encoders.base import name_vectors
from factsift.nn.products import product
from factsift.nn.tensors import beside
from factsift.settings import Settings

_MANY_LINKS = 512  # kinds. With more, a batch has few of them, and the rest are left out of the product


class NameFeatures(nn.Linear):
    """`(n_rows, name_width)`: one ReLU layer over both names, both types, and both entities' other facts."""

    def __init__(self, settings: Settings, background: Background) -> None:
        n_links = background.facts.width if background.facts else 0
        super().__init__(4 * settings.word_width + n_links, settings.name_width)
        self.link_dropout = Dropout(0.3)

    def of(self, batch: Batch, words: Tensor) -> Tensor:
        types = words.index_select(0, beside(batch.stand_in_ids.ravel(), words)).view(len(batch.cuts), -1)
        parts, weight = [name_vectors(batch, words), types], self.weight
        if (links := batch.links) is not None:
            if links.shape[1] > _MANY_LINKS:
                used, n_others = _columns_in_use(links), self.in_features - links.shape[1]
                columns = beside(np.append(np.arange(n_others), n_others + used), words)
                links, weight = links.take(used, 1), weight.index_select(1, columns)
            parts.append(self.link_dropout(beside(links, words)))
        return (product(torch.cat(parts, 1), weight, training=self.training) + self.bias).relu()


def _columns_in_use(links: Array) -> Array:
    """And a few more, so that the products have few shapes."""
    is_used = links.any(0)
    return np.sort(np.argsort(~is_used, kind="stable")[: -(-is_used.sum() // 128) * 128])
