"""The selector of `sift`: one bag for each pair, and a yes or no for each relation."""

import torch
from torch import Tensor, nn

from factsift.inputs.batch import Bags
from factsift.nn.segments import Segments
from factsift.nn.selectors.base import Selector
from factsift.settings import Settings


class SiftSelector(Selector):
    """`p(r) = sigmoid(logsumexp_i o_ir)`: the odds of a bag are the sum of its sentences' odds."""

    def __init__(self, width: int, n_relations: int, settings: Settings) -> None:
        super().__init__(width, n_relations, settings)
        nn.init.constant_(self.output.bias, -4)  # most relations do not hold for most pairs

    def logits(self, sentences: Tensor, bags: Bags) -> Tensor:
        return Segments(bags.offsets, sentences).logsumexp(self.classify(sentences))

    def score_rows(self, readings: Tensor) -> Tensor:
        return _with_na(readings.sigmoid())

    def score_bags(self, readings: Tensor, bags: Segments) -> Tensor:
        return _with_na(bags.logsumexp(readings).sigmoid())


def _with_na(scores: Tensor) -> Tensor:
    return torch.cat([1 - scores[:, 1:].amax(1, keepdim=True), scores[:, 1:]], 1)
