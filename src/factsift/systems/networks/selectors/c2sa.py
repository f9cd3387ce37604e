"""Cross-bag attention over the bags of a superbag (Yuan, Eq. 8)."""

from torch import Tensor

from factsift.systems.batching.batch import Bags
from factsift.systems.networks.segments import Segments
from factsift.systems.networks.selectors.crsa import CrossRelationSelector
from factsift.systems.networks.tensors import to_device_of
from factsift.systems.settings import Settings


class CrossBagSelector(CrossRelationSelector):
    """`gamma = softmax_i cos(b_i, r_k)`, `f = sum_i gamma_i b_i`, with the `r` of the sentence attention."""

    def logits(self, sentences: Tensor, bags: Bags) -> Tensor:
        vectors = self.bag_vectors(sentences, bags)
        superbags, gamma = self.bag_weights(vectors, bags)
        return self.classify(superbags.weighted_sum(vectors, gamma))

    def bag_weights(self, vectors: Tensor, bags: Bags) -> tuple[Segments, Tensor]:
        assert bags.superbags is not None
        superbags, labels = Segments(bags.superbags, vectors), to_device_of(bags.labels, vectors)
        return superbags, superbags.softmax(self.similarities(vectors).gather(1, labels[:, None])[:, 0])


class CrossBagDotSelector(CrossBagSelector):
    """The dot product in place of the cosine, in Eq. 3 and in Eq. 8.

    Here the gradient does pass through the denominator of Eq. 6. Without that it pushes the similarities
    ever outwards, which a cosine bounds and a dot product does not, and training collapses.
    """

    fixed_denominator = False

    def __init__(self, width: int, n_relations: int, settings: Settings) -> None:
        super().__init__(width, n_relations, settings)
        # The same vectors as for the cosine, stored larger, so that a step moves a product only a little.
        self._scale = width**0.5
        self.relations.data *= self._scale

    def similarities(self, vectors: Tensor) -> Tensor:
        return vectors @ self.relations.T / self._scale
