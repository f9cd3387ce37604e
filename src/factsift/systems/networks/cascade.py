"""`sift-deep`: a slow network as a second pass over a quick one's candidates."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from factsift.core.arrays import Array, take_parts
from factsift.core.records import Dataset, Scores
from factsift.systems.networks.network import Network

CANDIDATE = 0.01  # the first pass's score, for some relation, that earns a pair the second


@dataclass(frozen=True)
class Cascade:
    """A candidate's score is a geometric mean of the two. The wording's is the first's, which is blind."""

    first: Network
    second: Network

    @property
    def relations(self) -> list[str]:
        return self.first.relations

    def score(self, dataset: Dataset) -> Scores:
        scores = self.first.score(dataset)
        candidates = np.flatnonzero(scores.pairs[:, 1:].max(1) >= CANDIDATE)
        if len(candidates):
            deep, share = self.second.score(dataset.select(candidates)), self.second.settings.deep_share
            rows, _ = take_parts(dataset.pairs.offsets, candidates)
            for own, chosen, other in (scores.pairs, candidates, deep.pairs), (scores.rows, rows, deep.rows):
                own[chosen] = own[chosen] ** (1 - share) * other**share
                own[:, 0] = 1 - own[:, 1:].max(1)
        return scores

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        states = {name: network.state() for name, network in vars(self).items()}
        arrays = {f"{name}/{key}": array for name, (_, own) in states.items() for key, array in own.items()}
        return {name: description for name, (description, _) in states.items()}, arrays
