"""Each encoder's formula on a case worked by hand."""

from math import e, log, tanh

import numpy as np
import pytest
import torch

from factsift.systems.networks.encoders.word_attention import attention_pool, attention_weights

TINY = {"hidden_width": 1, "word_width": 1, "position_width": 1}


def encode(network, packer, values):
    """The sentence's vector, when its distinct words have these values."""
    return network.encoder(packer.pack(np.array([0])), torch.tensor(values)[:, None])[0].tolist()


def zeroed(build, system, line):
    network, packer = build(system, [line], **TINY)
    for weight in network.parameters():
        weight.data.zero_()
    return network, packer


@pytest.mark.parametrize(
    ("system", "sentence", "pooled"),
    [
        ("cnn+att", "a {h} b {t} c", [0.8]),
        ("pcnn+att", "a {h} b {t} c", [0.2, 0.8, -0.3]),
        ("pcnn+att", "a {t} b c {h}", [0.2, 0.8, 0]),
    ],
)
def test_convolution_and_pooling(build, record, system, sentence, pooled):
    network, packer = zeroed(build, system, record(sentence, head="Ada"))
    network.encoder.filters.data[0, :, 0] = torch.tensor([-1, 0, 1])
    # Next word less previous word, with zeros beyond the ends: 0.2, -0.5, 0.1, 0.8, -0.3.
    assert encode(network, packer, [0.1, 0.2, -0.4, 0.3, 0.4]) == pytest.approx(np.tanh(pooled), abs=1e-6)


def test_gru_adds_its_directions_and_takes_the_largest(build, record):
    network, packer = zeroed(build, "bigru+att", record("{h} {t}", head="Ada"))
    for by_input, by_state, _, _ in network.encoder.rnn.all_weights:
        by_input.data[2, 0], by_state.data[2, 0] = 1, 2

    def states(first, second):
        # Both gates are 1/2, so h = h_before / 2 + tanh(x + 2 h_before / 2) / 2.
        before = tanh(first) / 2
        return np.array([before, before / 2 + tanh(second + before) / 2])

    assert encode(network, packer, [0.5, -1.0]) == pytest.approx(
        [max(states(0.5, -1) + states(-1, 0.5)[::-1])], abs=1e-4
    )


def test_lstm_carries_its_cell(build, record):
    network, packer = zeroed(build, "blstm+2att", record("{h} {t}", head="Ada"))
    network.encoder.rnn.weight_ih_l0.data[2, 0] = 1
    # The gates are 1/2, so c = c_before / 2 + tanh(x) / 2 and h = tanh(c) / 2. Backwards all is zero.
    # With a query of zero, word attention is the mean.
    first = tanh(0.5) / 2
    second = first / 2 + tanh(-1) / 2
    assert encode(network, packer, [0.5, -1.0]) == pytest.approx([(tanh(first) + tanh(second)) / 4], abs=1e-4)


def test_word_attention():
    states, offsets = torch.tensor([[0.0, 8], [log(3) / 2, 4], [1, 1]]), np.array([0, 2, 2, 3])
    query = torch.tensor([2.0, 0])  # tanh(log(3) / 2) is 1/2, so the first two tokens match by 0 and 1
    share = e / (1 + e)
    assert attention_weights(states, offsets, query).tolist() == pytest.approx([1 - share, share, 1])
    expected = [share * log(3) / 2, 8 - 4 * share, 0, 0, 1, 1]
    assert attention_pool(states, offsets, query).ravel().tolist() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("system", "attends"),
    [
        ("bigru+att", False),
        ("bigru+2att", True),
        ("blstm+crsa", True),
        ("blstm+c2sa-dot", True),
        ("pcnn+c2sa", False),
    ],
)
def test_which_systems_have_word_attention(build, record, system, attends):
    network, packer = build(system, [record("{h} left {t}")], hidden_width=4)
    batch = packer.pack(np.array([0]))
    assert (network.encoder.word_weights(batch, network.word_vectors(batch)) is not None) == attends
