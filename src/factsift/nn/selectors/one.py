"""ONE (Zeng et al. 2015): a bag is its likeliest sentence."""

import torch
from torch import Tensor

from factsift.inputs.batch import Bags
from factsift.nn.segments import Segments
from factsift.nn.selectors.base import Selector
from factsift.nn.tensors import beside


class OneSelector(Selector):
    """Trains on `x_j` with `j = argmax_i p(label | x_i)`, the first of equals."""

    def logits(self, sentences: Tensor, bags: Bags) -> Tensor:
        segments = Segments(bags.offsets, sentences)
        with torch.no_grad():
            labels = segments.repeat(beside(bags.labels, sentences))
            fit = self.output(sentences).log_softmax(1).gather(1, labels[:, None])[:, 0]
            rows = torch.arange(len(sentences), device=sentences.device)
            chosen = -segments.max(-rows.masked_fill(fit < segments.repeat(segments.max(fit)), len(rows)))
        return self.classify(sentences.index_select(0, chosen))
