"""The selector of `sift`: one bag for each pair, and a yes or no for each relation."""

import numpy as np
import torch
from torch import Tensor, nn

from factsift.systems.batching.batch import Bags
from factsift.systems.networks.products import product
from factsift.systems.networks.segments import Segments
from factsift.systems.networks.selectors.base import Selector
from factsift.systems.networks.tensors import to_device_of
from factsift.systems.settings import Settings

# The sentences of a bag share its odds, so one that is judged on its own has too little.
_ROW_LIFT = 1.0


class SiftSelector(Selector):
    """Two judges, each with its own loss: one reads only the wording, the other the names too.

    For each, the odds of a bag are the sum of its sentences' odds: `p = sigmoid(logsumexp_i o_i)`. A score is
    `p_wording ** (1 - name_share) * p_both ** name_share`, so names alone cannot lift a pair to the top.
    """

    judges_wording = True

    def __init__(self, width: int, n_relations: int, settings: Settings) -> None:
        super().__init__(width, n_relations, settings)
        self.settings = settings
        self.wording = nn.Linear(width - settings.name_width, n_relations)
        for judge in self.wording, self.output:
            nn.init.constant_(judge.bias, -4)  # most relations do not hold for most pairs

    def logits(self, sentences: Tensor, bags: Bags) -> Tensor:
        """`(n_bags, 2, n_relations)`."""
        return Segments(bags.offsets, sentences).logsumexp(self.read(self.dropout(sentences)))

    def read(self, sentences: Tensor) -> Tensor:
        # One product for both judges: the first has zeros for the names.
        blind = nn.functional.pad(self.wording.weight, (0, self.settings.name_width))
        logits = product(sentences, torch.cat([blind, self.output.weight]), training=self.training)
        return logits.view(len(sentences), 2, -1) + torch.stack([self.wording.bias, self.output.bias])

    def score_rows(self, readings: Tensor) -> Tensor:
        return _blend(readings + _ROW_LIFT, self.settings.name_share)

    def score_wording(self, readings: Tensor) -> Tensor:
        return _blend(readings + _ROW_LIFT, 0)

    def score_bags(self, readings: Tensor, bags: Segments) -> Tensor:
        logits, sizes = bags.logsumexp(readings), np.diff(bags.offsets)
        if sizes.max() > self.settings.max_bag_size:
            # Training saw samples of large bags. Scaled to a sample's size, sheer number adds no more odds.
            excess = np.log(np.maximum(sizes / self.settings.max_bag_size, 1))
            logits = logits - to_device_of(excess, readings).to(readings.dtype)[:, None, None]
        return _blend(logits, self.settings.name_share)


def _blend(logits: Tensor, name_share: float) -> Tensor:
    wording, both = nn.functional.logsigmoid(logits).unbind(1)
    scores = wording.lerp(both, name_share).exp()
    scores[:, 0] = 1 - scores[:, 1:].amax(1)
    return scores
