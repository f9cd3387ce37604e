"""Selective attention over sentences (Lin et al. 2016; Yang, Eq. 9 to 13)."""

import numpy as np
import torch
from torch import Tensor, nn

from factsift.core.arrays import blocks
from factsift.systems.batching.batch import Bags
from factsift.systems.networks.products import product
from factsift.systems.networks.segments import Segments
from factsift.systems.networks.selectors.base import Selector, SentenceAttention
from factsift.systems.networks.tensors import to_device_of
from factsift.systems.settings import Settings

_MAX_CELLS = 1 << 18  # of the (bags, query, relation) logits that scoring holds at once, in the cache


class AttentionSelector(Selector):
    """`a = softmax_i(x_i A r)`, `v = sum_i a_i x_i`, `p = softmax(R v + b)`.

    `A` is diagonal, and `r` is a row of `R`. The query `r` is the bag's label in training. In scoring each
    relation is the query in turn, and keeps only its own probability.
    """

    def __init__(self, width: int, n_relations: int, settings: Settings) -> None:
        super().__init__(width, n_relations, settings)
        # Attention that starts sharp settles on arbitrary sentences, and on small data never recovers.
        self.diagonal = nn.Parameter(torch.full((width,), 0.1))

    def logits(self, sentences: Tensor, bags: Bags) -> Tensor:
        segments = Segments(bags.offsets, sentences)
        labels = segments.repeat(to_device_of(bags.labels, sentences))
        weights = segments.softmax(self._match(sentences).gather(1, labels[:, None])[:, 0])
        return self.classify(segments.weighted_sum(sentences, weights))

    def read(self, sentences: Tensor) -> Tensor:
        weights = torch.cat([self.output.weight, self._queries()])  # one product reads the sentences once
        readings = (sentences @ weights.T).view(len(sentences), 2, -1)
        readings[:, 0] += self.output.bias
        return readings

    def score_rows(self, readings: Tensor) -> Tensor:
        return readings[:, 0].softmax(1)

    def score_bags(self, readings: Tensor, bags: Segments) -> Tensor:
        # The output layer is affine, so the weights can mix the sentences' logits in place of their vectors.
        # Bags of one size go through one batched product.
        sizes, n_relations = np.diff(bags.offsets), readings.shape[2]
        scores = readings.new_empty(len(bags), n_relations)
        for size in np.unique(sizes):
            alike = np.flatnonzero(sizes == size)
            for block in blocks(len(alike), _MAX_CELLS // n_relations**2 + 1):
                chosen = alike[block]
                rows = to_device_of(bags.offsets[chosen, None] + np.arange(size), scores)
                logits, matches = readings[rows].unbind(2)
                if size == 1:
                    own = logits[:, 0].softmax(1)
                else:
                    own = (matches.softmax(1).mT @ logits).softmax(2).diagonal(dim1=1, dim2=2)
                scores[to_device_of(chosen, scores)] = own
        return scores

    def attention(self, sentences: Tensor) -> SentenceAttention:
        matches = self._match(sentences)
        return SentenceAttention(matches, matches.softmax(0))

    def _match(self, sentences: Tensor) -> Tensor:
        return product(sentences, self._queries(), training=self.training)

    def _queries(self) -> Tensor:
        return self.output.weight * self.diagonal
