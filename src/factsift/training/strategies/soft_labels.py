"""Soft labels (Liu et al. 2017)."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from factsift.inputs.batch import Bags
from factsift.nn.segments import beside
from factsift.records import Array
from factsift.training.strategies.base import Strategy


class SoftLabelStrategy(Strategy):
    """After the warm-up, the target is `argmax_r [p_r + c max(p) 1(r = label)]`, anew at every step."""

    warmed_up = False

    def start_epoch(self, epoch: int, n_epochs: int) -> list[tuple[Array, Bags]]:
        self.warmed_up = epoch >= self.warmup_epochs(n_epochs)
        return super().start_epoch(epoch, n_epochs)

    def loss(self, logits: Tensor, bags: Bags) -> Tensor:
        labels = beside(bags.labels, logits)
        if self.warmed_up:
            confidence = torch.where(
                labels == 0, self.settings.na_confidence, self.settings.relation_confidence
            )
            labels = soft_labels(logits.detach().softmax(1), labels, confidence)
        return cross_entropy(logits, labels)


def soft_labels(probabilities: Tensor, labels: Tensor, confidence: Tensor) -> Tensor:
    bonus = confidence * probabilities.amax(1)
    return probabilities.scatter_add(1, labels[:, None], bonus[:, None]).argmax(1)
