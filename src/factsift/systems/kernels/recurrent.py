"""The gates of one GRU or LSTM step, fused, and their gradients.

Tokens lie step by step, longest sentence first, so step `t` is the tokens `start:start + n` and belongs to
the first `n` sentences. All cells take the same arrays, whose width is a whole number of vectors:

- `gates` `(n_tokens, n_gates * width)`: the input's share of each gate. The forward step overwrites it
  with the gates, and the backward step with their gradient.
- `product` `(n, ...)`: this step's matrix product: the state's share of each gate, or the state's gradient.
- `entering` `(n_tokens, width)`: the state that a token meets.
- `memory` `(n_tokens, width)`: the one further thing that the backward step needs.
- `carried` `(n_rows, width)`: what passes from step to step outside the product, always in float32.
- `states` `(n_tokens, width)`: the output, or its gradient, in sentence order; `places` leads there.
"""

from factsift.core.arrays import Array
from factsift.systems.kernels.compiler import kernel
from factsift.systems.kernels.simd import LANES, fill, load, sigmoid, store, tanh


@kernel
def gru_step(
    start: int,
    n: int,
    n_next: int,
    gates: Array,
    product: Array,
    entering: Array,
    memory: Array,
    carried: Array,
    states: Array,
    places: Array,
) -> None:
    width = carried.shape[1]
    for row in range(n):
        token, place = start + row, places[start + row]
        for i in range(0, width, LANES):
            own, shared = token * 3 * width + i, row * 3 * width + i
            reset = sigmoid(load(gates, own) + load(product, shared))
            update = sigmoid(load(gates, own + width) + load(product, shared + width))
            recalled = load(product, shared + 2 * width)
            new = tanh(load(gates, own + 2 * width) + reset * recalled)
            state = new + update * (load(carried, row * width + i) - new)
            store(gates, own, reset)
            store(gates, own + width, update)
            store(gates, own + 2 * width, new)
            store(memory, token * width + i, recalled)
            store(carried, row * width + i, state)
            store(states, place * width + i, state)
            if row < n_next:
                store(entering, (token + n) * width + i, state)


@kernel
def gru_step_back(
    start: int,
    n: int,
    n_next: int,
    gates: Array,
    product: Array,
    entering: Array,
    memory: Array,
    carried: Array,
    states: Array,
    places: Array,
    recurrent_gates: Array,
) -> None:
    """`recurrent_gates` gets the gradient of the state's share, which the reset gate makes differ."""
    width = carried.shape[1]
    for row in range(n):
        token, place = start + row, places[start + row]
        for i in range(0, width, LANES):
            own = token * 3 * width + i
            reset, update, new = load(gates, own), load(gates, own + width), load(gates, own + 2 * width)
            slope = load(states, place * width + i) + load(carried, row * width + i)
            slope += load(product, row * width + i) if row < n_next else fill(0)
            new_slope = slope * (1 - update) * (1 - new * new)
            update_slope = slope * (load(entering, token * width + i) - new) * update * (1 - update)
            reset_slope = new_slope * load(memory, token * width + i) * reset * (1 - reset)
            store(carried, row * width + i, slope * update)
            store(gates, own, reset_slope)
            store(gates, own + width, update_slope)
            store(gates, own + 2 * width, new_slope)
            store(recurrent_gates, own, reset_slope)
            store(recurrent_gates, own + width, update_slope)
            store(recurrent_gates, own + 2 * width, new_slope * reset)


@kernel
def lstm_step(
    start: int,
    n: int,
    n_next: int,
    gates: Array,
    product: Array,
    entering: Array,
    memory: Array,
    carried: Array,
    states: Array,
    places: Array,
) -> None:
    width = carried.shape[1]
    for row in range(n):
        token, place = start + row, places[start + row]
        for i in range(0, width, LANES):
            own, shared = token * 4 * width + i, row * 4 * width + i
            admit = sigmoid(load(gates, own) + load(product, shared))
            keep = sigmoid(load(gates, own + width) + load(product, shared + width))
            new = tanh(load(gates, own + 2 * width) + load(product, shared + 2 * width))
            emit = sigmoid(load(gates, own + 3 * width) + load(product, shared + 3 * width))
            old_cell = load(carried, row * width + i)
            cell = keep * old_cell + admit * new
            state = emit * tanh(cell)
            store(gates, own, admit)
            store(gates, own + width, keep)
            store(gates, own + 2 * width, new)
            store(gates, own + 3 * width, emit)
            store(memory, token * width + i, old_cell)
            store(carried, row * width + i, cell)
            store(states, place * width + i, state)
            if row < n_next:
                store(entering, (token + n) * width + i, state)


@kernel
def lstm_step_back(
    start: int,
    n: int,
    n_next: int,
    gates: Array,
    product: Array,
    entering: Array,
    memory: Array,
    carried: Array,
    states: Array,
    places: Array,
    recurrent_gates: Array,
) -> None:
    """Both shares of a gate have the same gradient, so `recurrent_gates` is `gates` itself."""
    width = carried.shape[1]
    for row in range(n):
        token, place = start + row, places[start + row]
        for i in range(0, width, LANES):
            own = token * 4 * width + i
            admit, keep = load(gates, own), load(gates, own + width)
            new, emit = load(gates, own + 2 * width), load(gates, own + 3 * width)
            old_cell = load(memory, token * width + i)
            squashed = tanh(keep * old_cell + admit * new)
            slope = load(states, place * width + i)
            slope += load(product, row * width + i) if row < n_next else fill(0)
            cell_slope = load(carried, row * width + i) + slope * emit * (1 - squashed * squashed)
            store(carried, row * width + i, cell_slope * keep)
            store(gates, own, cell_slope * new * admit * (1 - admit))
            store(gates, own + width, cell_slope * old_cell * keep * (1 - keep))
            store(gates, own + 2 * width, cell_slope * admit * (1 - new * new))
            store(gates, own + 3 * width, slope * squashed * emit * (1 - emit))
