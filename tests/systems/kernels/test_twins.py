"""Each kernel against its plain torch twin, values and gradients. In float64 a network takes the twins."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit

from factsift.core.arrays import offsets_of
from factsift.core.threads import thread_pool
from factsift.systems.kernels import simd
from factsift.systems.networks import backbone as backbones
from factsift.systems.networks import products
from factsift.systems.networks.encoders import sift
from factsift.systems.networks.segments import Segments
from factsift.systems.training.optimizer import update_rows


def outputs_and_gradients(network, batch):
    words = network.word_vectors(batch).requires_grad_()
    vectors = network.encoder(batch, words)
    (vectors * torch.randn(vectors.shape, generator=torch.Generator().manual_seed(1))).sum().backward()
    return [vectors.detach(), words.grad, *(w.grad for w in network.encoder.parameters())]


def assert_twins_agree(network, batch, tolerance):
    plain = outputs_and_gradients(copy.deepcopy(network).double(), batch)
    for fast, expected in zip(outputs_and_gradients(network, batch), plain, strict=True):
        assert (fast - expected).abs().max() <= tolerance * (expected.abs().max() + 0.01)


@pytest.mark.parametrize(
    "system", ["cnn+att", "pcnn+att", "pcnn+2att", "bigru+att", "bigru+2att", "blstm+2att", "sift"]
)
@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(
    gaps=st.lists(st.tuples(*[st.integers(0, 9)] * 3, st.booleans()), min_size=1, max_size=11),
    hidden_width=st.sampled_from([1, 15, 16, 37]),
    word_width=st.sampled_from([3, 22, 50]),
    threads=st.sampled_from([1, 3]),
)
def test_encoder_matches_its_twin(build, record, system, gaps, hidden_width, word_width, threads):
    records = []
    for number, (*sizes, flipped) in enumerate(gaps):
        before, between, after = (
            " ".join(f"w{(number + 3 * i) % 11}" for i in range(size)) for size in sizes
        )
        first, second = ("{t}", "{h}") if flipped else ("{h}", "{t}")
        records.append(record(f"{before} {first} {between} {second} {after}", head=f"Ada Q{number}"))
    network, packer = build(system, records, hidden_width=hidden_width, word_width=word_width)
    with thread_pool(threads):
        assert_twins_agree(network, packer.pack(np.arange(len(records))), 3e-4)


@pytest.mark.parametrize("window", [1, 5])
def test_other_windows_match_the_twin(build, toy, window):
    network, packer = build("pcnn+att", toy["dev"], window=window, hidden_width=20)
    assert_twins_agree(network, packer.pack(np.arange(30)), 3e-4)


@pytest.mark.parametrize("system", ["bigru+2att", "blstm+2att"])
@pytest.mark.parametrize(("precision", "tolerance"), [("bfloat16", 0.04), ("int16", 0.002)])
def test_rounded_training_stays_near_the_twin(build, toy, system, precision, tolerance, monkeypatch):
    monkeypatch.setattr(products, "FASTEST", precision)
    network, packer = build(system, toy["dev"], hidden_width=20)
    batch = packer.pack(np.arange(30))
    assert not torch.equal(network.encode(batch), network.train().encode(batch))
    for rows in np.arange(30), np.arange(70), np.arange(5):  # the later ones meet used buffers
        network.zero_grad()
        assert_twins_agree(network, packer.pack(rows), tolerance)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 3e-4), ("int16", 0.003)])
def test_a_transformer_in_parts_matches_its_twin(build, toy, backbone, precision, tolerance, monkeypatch):
    network, packer = build("transformer+att", toy["dev"], backbone=backbone, hidden_width=8)
    batch, plain = packer.pack(np.arange(30)), copy.deepcopy(network).double()
    monkeypatch.setattr(products, "FASTEST", precision)
    monkeypatch.setitem(backbones._CALL_SIZES, precision, 100)
    monkeypatch.setattr(backbones, "_REMEMBERED", 200)
    with thread_pool(3):
        for own in network.train(), plain:
            own.encoder._in_context(batch)[1].sin().sum().backward()
    pairs = zip(network.encoder.backbone.parameters(), plain.encoder.backbone.parameters(), strict=True)
    for fast, expected in ((one.grad, other.grad) for one, other in pairs if other.grad is not None):
        assert (fast - expected).abs().max() <= tolerance * (expected.abs().max() + 1)


def test_weighted_sum_matches_its_twin():
    offsets, results = offsets_of([2, 0, 1, 4]), []
    for dtype in torch.float32, torch.float64:
        generator = torch.Generator().manual_seed(0)
        values, weights = (
            torch.randn(shape, generator=generator).to(dtype).requires_grad_() for shape in [(7, 19), (7,)]
        )
        sums = Segments(offsets, values).weighted_sum(values, weights)
        sums.square().sum().backward()
        results.append([sums.detach().float(), values.grad.float(), weights.grad.float()])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_row_update_by_hand(dtype):
    table, squares = torch.zeros(3, 2, dtype=dtype), torch.tensor([0, 0, 3.5], dtype=dtype)
    update_rows(table, squares, np.array([2]), torch.tensor([[3, -4]], dtype=dtype), 0.4)
    # The mean square is 12.5, the sum 16, and so the step 0.4 / 4 of the gradient.
    assert squares.tolist() == [0, 0, 16]
    assert table.ravel().tolist() == pytest.approx([0, 0, 0, 0, -0.3, 0.4])


def test_vector_tanh_is_within_its_stated_error():
    @njit
    def apply(values):
        for i in range(0, len(values), simd.LANES):
            simd.store(values, i, simd.tanh(simd.load(values, i)))
        return values

    values = np.linspace(-30, 30, 64_000, dtype=np.float32)
    assert np.abs(apply(values.copy()) - np.tanh(values)).max() < 1e-5


def test_large_products_in_training_stay_near_float32(monkeypatch):
    monkeypatch.setattr(products, "FASTEST", "bfloat16")
    both = torch.randn(2, 250, 200, generator=torch.Generator().manual_seed(0), requires_grad=True)
    rounded, exact = (products.product(*both, training=training) for training in (True, False))
    assert torch.equal(exact, both[0] @ both[1].T)
    gradients = (torch.autograd.grad(each.square().sum(), both)[0] for each in (rounded, exact))
    for found, expected in (rounded, exact), gradients:
        assert 0 < (found - expected).abs().max() < 0.01 * expected.abs().max()


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(sizes=st.tuples(*[st.sampled_from([1, 2, 5, 16, 33, 67, 400])] * 3), is_parallel=st.booleans())
def test_integer_products_match_at_any_shape_and_scale(sizes, is_parallel):
    """Parallel vectors give the largest sum, which must not overflow."""
    (n_rows, depth, width), rng = sizes, np.random.default_rng(0)
    draw = np.ones if is_parallel else rng.standard_normal
    left = torch.from_numpy(draw((n_rows, depth)) * 10 ** rng.uniform(-12, 6, (n_rows, 1))).float()
    right = torch.from_numpy(draw((depth, width)) * 10 ** rng.uniform(-12, 6, width)).float()
    left[1:2] = 0
    products.times(right, "int16")(left, out := torch.full((n_rows, width), torch.nan))
    bound = 0.001 * left.norm(dim=1, keepdim=True) * right.norm(dim=0)
    for found in out, products.across(left.T, right, "int16"):
        assert ((found - left @ right).abs() <= bound).all()


def test_integer_products_keep_a_nan():
    left, right = torch.ones(4, 16), torch.ones(16, 16)
    left[1, 3] = right[5, 2] = torch.nan
    products.times(right, "int16")(left, out := torch.empty(4, 16))
    assert torch.equal(out.isnan(), (left @ right).isnan())


def test_leaving_out_the_unused_kinds_of_link_changes_nothing(build, record, monkeypatch):
    records = [record("{h} met {t}", f"A{n % 9}", f"B{n % 10}", f"r{n}") for n in range(90)]
    network, packer = build("sift", records, known_facts=True, hidden_width=4, name_width=8)
    batch = packer.pack(np.arange(2))
    assert 0 < batch.links.any(0).sum() < 128 < sift._MANY_LINKS < batch.links.shape[1]
    narrow = outputs_and_gradients(copy.deepcopy(network), batch)
    monkeypatch.setattr(sift, "_MANY_LINKS", 1_000)
    torch.testing.assert_close(narrow, outputs_and_gradients(network, batch))
