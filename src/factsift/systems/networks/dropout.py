"""Dropout from a generator of its own, so that a seed fixes it whatever else the process draws."""

import numpy as np
import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share
        self.seed(0)

    def seed(self, seed: int) -> None:
        self._bits = np.random.SFC64(seed)
        self._generator: torch.Generator | None = None

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.share:
            return values
        if values.is_cuda:
            if self._generator is None:
                self._generator = torch.Generator(values.device).manual_seed(int(self._bits.random_raw()))
            return (
                values
                * torch.empty_like(values).bernoulli_(1 - self.share, generator=self._generator)
                / (1 - self.share)
            )
        # Four draws from each random word: several times faster than torch's Bernoulli sampler.
        draws = self._bits.random_raw(-(-values.numel() // 4)).view(np.uint16)[: values.numel()]
        mask = (draws >= round(self.share * 2**16)) * np.float32(1 / (1 - self.share))
        return values * torch.from_numpy(mask).view_as(values)
