"""Soft labels (Liu et al. 2017)."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from factsift.systems.batching.batch import Bags
from factsift.systems.networks.tensors import to_device_of
from factsift.systems.training.strategies.base import Strategy


class SoftLabelStrategy(Strategy):
    """After the warm-up, the target is `argmax_r [p_r + c max(p) 1(r = label)]`, anew at every step."""

    has_warmup = True

    def loss(self, logits: Tensor, bags: Bags) -> Tensor:
        labels = to_device_of(bags.labels, logits)
        if not self.warming_up:
            confidence = torch.where(
                labels == 0, self.settings.na_confidence, self.settings.relation_confidence
            )
            labels = soft_labels(logits.detach().softmax(1), labels, confidence)
        return cross_entropy(logits, labels)


def soft_labels(probabilities: Tensor, labels: Tensor, confidence: Tensor) -> Tensor:
    bonus = confidence * probabilities.amax(1)
    return probabilities.scatter_add(1, labels[:, None], bonus[:, None]).argmax(1)
