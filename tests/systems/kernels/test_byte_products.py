import numpy as np
import pytest

from factsift.systems.kernels.byte_products import PANEL, multiply_bytes, pack_weights
from factsift.systems.kernels.quantized import ZERO
from factsift.systems.kernels.simd import HAS_AVX2_ALONE

pytestmark = pytest.mark.skipif(not HAS_AVX2_ALONE, reason="not on this CPU")


@pytest.mark.parametrize(("n_rows", "depth"), [(1, 32), (7, 96), (53, 800)])
@pytest.mark.parametrize("spread", [8, 40, 1000], ids=["as in a transformer", "some overflow", "extreme"])
def test_the_products_are_exact(n_rows, depth, spread):
    rng = np.random.default_rng(0)
    rows = rng.normal(0, spread, (n_rows, depth)).clip(-127, 127).astype(int)
    weights = rng.normal(0, spread, (2 * PANEL, depth)).clip(-63, 63).astype(np.int8)
    # The largest sums there are, and two overflows that would cancel in a plain checksum.
    rows[-1], weights[0], weights[1] = 127, 63, -63
    packed = pack_weights(weights, rng.integers(2**31, size=len(weights), dtype=np.int32))
    products = np.empty((n_rows, len(weights)), np.float32)
    multiply_bytes((rows + ZERO).astype(np.uint8), packed, products)
    assert np.array_equal(products, rows @ weights.T)
