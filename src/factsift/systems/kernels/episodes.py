"""Episodes of the sentence selector of Feng et al. 2018. They are sequential, so they run on the host."""

import numpy as np

from factsift.core.arrays import Array
from factsift.systems.kernels.compiler import kernel


@kernel
def play_episodes(own: Array, remembered: Array, offsets: Array, draws: Array) -> tuple[Array, Array, Array]:
    """Go through each bag, keeping row `i` if `draws[i] <= P(keep)`.

    The policy is linear: `P(keep i) = sigmoid(own[i] + mean of remembered[j] over the j kept so far)`.
    Returns which rows were kept, and the gradient of each episode's log probability for `own` and
    for `remembered`.
    """
    kept, own_gradient, remembered_gradient = (
        np.zeros(len(own), np.bool_),
        np.zeros(len(own)),
        np.zeros(len(own)),
    )
    for bag in range(len(offsets) - 1):
        n_kept, memory = 0, 0.0
        for row in range(offsets[bag], offsets[bag + 1]):
            chance = 1 / (1 + np.exp(-own[row] - memory / max(n_kept, 1)))
            kept[row] = draws[row] <= chance
            own_gradient[row] = kept[row] - chance
            if kept[row]:
                n_kept, memory = n_kept + 1, memory + remembered[row]
        later = 0.0
        for row in range(offsets[bag + 1] - 1, offsets[bag] - 1, -1):
            if kept[row]:
                remembered_gradient[row] = later
                n_kept -= 1
            later += own_gradient[row] / max(n_kept, 1)
    return kept, own_gradient, remembered_gradient
