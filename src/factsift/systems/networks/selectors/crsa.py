"""Cross-relation attention over sentences (Yuan, Eq. 3 to 7)."""

import torch
from torch import Tensor, nn

from factsift.systems.batching.batch import Bags
from factsift.systems.networks.products import product
from factsift.systems.networks.segments import Segments
from factsift.systems.networks.selectors.base import Selector, SentenceAttention
from factsift.systems.networks.tensors import to_device_of
from factsift.systems.settings import Settings


class CrossRelationSelector(Selector):
    """`alpha = softmax_k cos(x_j, r_k)`, `beta_j = alpha_j / sum_j alpha_j`, `b = sum_j beta_j x_j`.

    The relation vectors `r` are apart from the output layer. As in the authors' code, no gradient passes
    through the denominator of `beta`. Scoring uses no attention.
    """

    fixed_denominator = True

    def __init__(self, width: int, n_relations: int, settings: Settings) -> None:
        super().__init__(width, n_relations, settings)
        self.relations = nn.Parameter(torch.randn(n_relations, width) * width**-0.5)

    def logits(self, sentences: Tensor, bags: Bags) -> Tensor:
        return self.classify(self.bag_vectors(sentences, bags))

    def bag_vectors(self, sentences: Tensor, bags: Bags) -> Tensor:
        """`(n_bags, width)`: each bag's vector for its own label."""
        segments = Segments(bags.offsets, sentences)
        labels = segments.repeat(to_device_of(bags.labels, sentences))
        log_alpha = self.similarities(sentences).log_softmax(1).gather(1, labels[:, None])[:, 0]
        # In logarithms, since with the dot product every alpha of a bag can round to zero.
        denominator = segments.logsumexp(log_alpha.detach() if self.fixed_denominator else log_alpha)
        beta = (log_alpha - segments.repeat(denominator)).exp()
        return segments.weighted_sum(sentences, beta)

    def similarities(self, vectors: Tensor) -> Tensor:
        """`(n, n_relations)` cosines."""
        lengths = torch.linalg.vecdot(vectors, vectors).clamp_min(1e-12).sqrt()
        directions = nn.functional.normalize(self.relations)
        return product(vectors, directions, training=self.training) / lengths[:, None]

    def attention(self, sentences: Tensor) -> SentenceAttention:
        similarities = self.similarities(sentences)
        return SentenceAttention(similarities, similarities.log_softmax(1).softmax(0))
