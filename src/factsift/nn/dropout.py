"""Dropout from a generator of its own, so that a seed fixes it whatever else the process draws."""

import numpy as np
import torch
from torch import Tensor, nn

from factsift.nn.segments import beside


class Dropout(nn.Module):
    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share
        self._bits = np.random.SFC64(int(torch.randint(2**62, ())))

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.share:
            return values
        # Four draws from each random word: several times faster than torch's Bernoulli sampler.
        draws = self._bits.random_raw(-(-values.numel() // 4)).view(np.uint16)[: values.numel()]
        mask = (draws >= round(self.share * 2**16)) * np.float32(1 / (1 - self.share))
        return values * beside(mask, values).view_as(values)
