"""Training on the sentences that a policy keeps, and its REINFORCE update (Feng et al. 2018)."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from factsift.core.arrays import Array, owners_of
from factsift.core.threads import parallel_map, thread_ranges
from factsift.systems.batching.batch import Bags, Packer
from factsift.systems.kernels.episodes import play_episodes
from factsift.systems.networks.encoders.base import name_vectors
from factsift.systems.networks.network import Network
from factsift.systems.networks.tensors import to_device_of
from factsift.systems.training.strategies.base import Strategy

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
        own, remembered = (
            to_device_of((advantages * slope).sum(0), policy).to(policy.dtype) for slope in slopes
        )
        return torch.cat(
            [own @ self.names, remembered @ self.sentences, own @ self.sentences, own.sum()[None]]
        )

    def _terms(self, policy: Tensor) -> tuple[Array, Array]:
        width = self.sentences.shape[1]
        for_names, for_memory, for_sentence, bias = policy.split([self.names.shape[1], width, width, 1])
        own = self.names @ for_names + self.sentences @ for_sentence + bias
        return own.double().cpu().numpy(), (self.sentences @ for_memory).double().cpu().numpy()


class ReinforcementStrategy(Strategy):
    """Pre-train the classifier on all sentences, then the policy with the classifier frozen, then both.

    In a joint epoch the target networks sample and clean, the working copies learn, and the targets move
    `target_rate` of the way to them. The entity vectors are the names' first word vectors, and stay fixed.
    They and the sentence vectors enter the state less their mean, which the paper does not do.
    """

    has_warmup = True

    def __init__(self, network: Network, packer: Packer, rng: np.random.Generator) -> None:
        super().__init__(network, packer, rng)
        batches = map(packer.pack, np.array_split(self.bags.rows, len(self.bags.rows) // 4096 + 1))
        self._names = torch.cat([name_vectors(batch, network.word_vectors(batch)) for batch in batches])
        self._names -= self._names.mean(0)
        self._labels = self.bags.labels[owners_of(self.bags.offsets)]
        self._target: dict[str, Tensor] = {}

    def batches_of_epoch(self) -> list[tuple[Array, Bags]]:
        if self.warming_up:
            return super().batches_of_epoch()
        environment, settings = self._environment(), self.settings
        target = self.memory["policy"] if self.memory else self._pretrain(environment)
        self.rate_factor = settings.joint_rate_factor
        self.memory["policy"] = target.lerp(self._improve(target, environment), settings.target_rate)
        self._target = self.network.copy_weights()
        kept = environment.clean(target)
        # Dropping a whole relation raises the reward as well, and would leave nothing to learn it from.
        kept |= ~np.isin(self._labels, self._labels[kept])
        return list(self.batches(self.bags.keep(kept).sample(settings.max_bag_size, self.rng)))

    def end_epoch(self) -> None:
        for name, working in self.network.state_dict().items() if self._target else ():
            working.lerp_(self._target[name], 1 - self.settings.target_rate)

    def _environment(self) -> Environment:
        network, rows = self.network, self.bags.rows
        parts = parallel_map(
            lambda share: network.read(self.packer, rows[slice(*share)]), thread_ranges(len(rows))
        )
        sentences = torch.cat(parts)
        labels = to_device_of(self._labels, sentences)
        with torch.no_grad():
            fit = network.selector.output(sentences).log_softmax(1).gather(1, labels[:, None])[:, 0]
        # What all sentences share would otherwise dominate the gradient, and drive the policy to keep all.
        sentences -= sentences.mean(0)
        return Environment(self._names, sentences, fit.double().cpu().numpy(), self.bags.offsets)

    def _pretrain(self, environment: Environment) -> Tensor:
        """From zero, which keeps everything. The policy whose cleaned data fits best is returned."""
        policy = best = environment.new_policy()
        best_fit = environment.fit.mean()
        for _ in range(self.settings.policy_epochs):
            policy = self._improve(policy, environment)
            fits = environment.fit[environment.clean(policy)]
            if len(fits) and fits.mean() > best_fit:
                best, best_fit = policy, fits.mean()
        return best

    def _improve(self, policy: Tensor, environment: Environment) -> Tensor:
        draws = self.rng.random((N_EPISODES, len(environment.fit)))
        return policy + self.settings.policy_rate * self.rate_factor * environment.gradient(policy, draws)
