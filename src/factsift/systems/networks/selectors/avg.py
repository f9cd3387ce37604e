"""AVE (Lin et al. 2016): a bag is the mean of its sentences."""

from torch import Tensor

from factsift.systems.batching.batch import Bags
from factsift.systems.networks.segments import Segments
from factsift.systems.networks.selectors.base import Selector


class AverageSelector(Selector):
    def logits(self, sentences: Tensor, bags: Bags) -> Tensor:
        return self.classify(Segments(bags.offsets, sentences).mean(sentences))

    def score_bags(self, readings: Tensor, bags: Segments) -> Tensor:
        # The output layer is affine, so the mean of the logits is the logit of the mean.
        return bags.mean(readings).softmax(1)
