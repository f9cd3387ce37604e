"""The policy that keeps or drops each sentence of a bag, and its REINFORCE update (Feng et al. 2018)."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from factsift.arrays import Array, owners_of
from factsift.kernels.episodes import play_episodes
from factsift.nn.tensors import beside

N_EPISODES = 3


@dataclass(frozen=True)
class Environment:
    """The training bags as one classifier sees them.

    The state of sentence `i` is `[head vector, tail vector, mean x of those kept so far, x_i, 1]`, and
    `P(keep) = sigmoid(policy . state)`. An episode's reward is the mean of `fit` over what it kept, or over
    all sentences if it kept nothing.
    """

    names: Tensor  # (n_rows, 2 * word_width)
    sentences: Tensor  # (n_rows, width)
    fit: Array  # (n_rows,) log p(the bag's label | x_i)
    offsets: Array  # (n_bags + 1,)

    def new_policy(self) -> Tensor:
        return self.sentences.new_zeros(self.names.shape[1] + 2 * self.sentences.shape[1] + 1)

    def clean(self, policy: Tensor) -> Array:
        """`(n_rows,)` bool: the choice without sampling, which keeps where `P(keep) >= 0.5`."""
        return play_episodes(*self._terms(policy), self.offsets, np.full(len(self.fit), 0.5))[0]

    def gradient(self, policy: Tensor, draws: Array) -> Tensor:
        """The mean over bags of `sum_episodes (R - mean R) sum_i (a_i - P_i) state_i`.

        `draws` is `(n_episodes, n_rows)`, uniform from 0 to 1.
        """
        terms, starts = self._terms(policy), self.offsets[:-1]
        episodes = [play_episodes(*terms, self.offsets, episode) for episode in draws]
        kept, *slopes = (np.stack(parts) for parts in zip(*episodes, strict=True))
        n_kept, fits = (np.add.reduceat(values, starts, 1) for values in (kept.astype(int), kept * self.fit))
        rewards = np.where(n_kept > 0, fits / np.maximum(n_kept, 1), self.fit.mean())
        advantages = (rewards - rewards.mean(0))[:, owners_of(self.offsets)] / len(starts)
        own, remembered = (beside((advantages * slope).sum(0), policy).to(policy.dtype) for slope in slopes)
        return torch.cat(
            [own @ self.names, remembered @ self.sentences, own @ self.sentences, own.sum()[None]]
        )

    def _terms(self, policy: Tensor) -> tuple[Array, Array]:
        width = self.sentences.shape[1]
        for_names, for_memory, for_sentence, bias = policy.split([self.names.shape[1], width, width, 1])
        own = self.names @ for_names + self.sentences @ for_sentence + bias
        return own.double().cpu().numpy(), (self.sentences @ for_memory).double().cpu().numpy()
