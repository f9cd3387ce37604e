"""ONE (Zeng et al. 2015): a bag is its likeliest sentence."""

import torch
from torch import Tensor

from factsift.systems.batching.batch import Bags
from factsift.systems.networks.segments import Segments
from factsift.systems.networks.selectors.base import Selector
from factsift.systems.networks.tensors import to_device_of


class OneSelector(Selector):
    """Trains on `x_j` with `j = argmax_i p(label | x_i)`, the first of equals."""

    def logits(self, sentences: Tensor, bags: Bags) -> Tensor:
        segments = Segments(bags.offsets, sentences)
        with torch.no_grad():
            labels = segments.repeat(to_device_of(bags.labels, sentences))
            fit = self.output(sentences).log_softmax(1).gather(1, labels[:, None])[:, 0]
            rows = torch.arange(len(sentences), device=sentences.device)
            chosen = -segments.max(-rows.masked_fill(fit < segments.repeat(segments.max(fit)), len(rows)))
        return self.classify(sentences.index_select(0, chosen))
