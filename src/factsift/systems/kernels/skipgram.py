"""Skip-gram with negative sampling (Mikolov et al. 2013). The caller draws everything that is random."""

import numpy as np

from factsift.core.arrays import Array
from factsift.systems.kernels.compiler import kernel
from factsift.systems.kernels.simd import LANES, fill, load, store, total


@kernel
def skipgram_steps(
    vectors: Array, outputs: Array, tokens: Array, windows: Array, noise: Array, rates: Array
) -> None:
    """One step of gradient ascent, in place, for each token and each other token in its window.

    With v the neighbour's vector, it raises log s(u_token . v) + sum over noise of log s(-u_noise . v),
    where s is the sigmoid and u a row of `outputs`. Noise that is the token itself is skipped.

    `vectors` and `outputs` are `(n_words, width)`, with a width that is a multiple of `LANES`.
    `windows` is `(n_tokens, 2)`, a start and an end among the `tokens`. `noise` is `(n_steps, n_noise)`
    words, and `rates` is `(n_tokens,)`.
    """
    width, n_steps = vectors.shape[1], 0
    change = np.zeros(width, np.float32)
    for place in range(len(tokens)):
        token, rate = tokens[place], np.float32(rates[place])
        for neighbour in range(windows[place, 0], windows[place, 1]):
            if neighbour == place:
                continue
            vector = tokens[neighbour] * width
            for draw in range(-1, noise.shape[1]):
                word = token if draw < 0 else noise[n_steps, draw]
                if draw >= 0 and word == token:
                    continue
                output, products = word * width, fill(0)
                for i in range(0, width, LANES):
                    products = products + load(vectors, vector + i) * load(outputs, output + i)
                chance = np.float32(1) / (np.float32(1) + np.exp(-total(products)))
                size = fill(rate * (np.float32(draw < 0) - chance))
                for i in range(0, width, LANES):
                    before = load(outputs, output + i)
                    store(change, i, load(change, i) + size * before)
                    store(outputs, output + i, before + size * load(vectors, vector + i))
            for i in range(0, width, LANES):
                store(vectors, vector + i, load(vectors, vector + i) + load(change, i))
                store(change, i, fill(0))
            n_steps += 1
