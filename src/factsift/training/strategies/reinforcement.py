"""Training on the sentences that a learnt selector keeps (Feng et al. 2018)."""

import numpy as np
import torch
from torch import Tensor

from factsift.arrays import Array, owners_of
from factsift.inputs.batch import Bags, Packer
from factsift.nn.encoders.base import name_vectors
from factsift.nn.network import Network
from factsift.nn.tensors import beside
from factsift.threads import shares, spread
from factsift.training.strategies.base import Strategy
from factsift.training.strategies.policy import N_EPISODES, Environment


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
        parts = spread(lambda share: network.read(self.packer, rows[slice(*share)]), shares(len(rows)))
        sentences = torch.cat(parts)
        labels = beside(self._labels, sentences)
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
