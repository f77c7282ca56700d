import numpy as np
import pytest

from senseir.compiled import kernel, simd
from senseir.compiled.simd import LANES, NEVER, load, padded, store, zero_rows

CHANCE = np.random.default_rng(0)


@kernel
def lane_functions(values, picks, out):
    lanes = load(values, 0, LANES)
    store(out, (0, 0), simd.rint(2 - lanes * 3) / simd.sqrt(simd.absolute(lanes)))
    store(
        out, (1, 0), simd.minimum(simd.maximum(lanes, -1), lanes * lanes) + (lanes < 0) - (lanes == values[2])
    )
    store(out, (2, 0), simd.take(load(values, 0, 8), load(picks, 0, LANES)))
    store(out, (3, 0), simd.log(simd.absolute(lanes)))
    store(out, (4, 0), simd.rough_log(simd.absolute(lanes)))
    return simd.total(lanes), simd.largest(lanes), simd.argmax(lanes)


@kernel
def all_products(left, right, out):
    for row in range(len(left)):
        simd.write_products(left, row, right, out[row])


@pytest.mark.parametrize("scale", [1e-3, 1, 100])
def test_lanes_compute_as_numpy_does(scale):
    values, picks = CHANCE.standard_normal(LANES, np.float32) * scale, CHANCE.integers(0, 8, LANES, np.uint8)
    values[-1], out = values.max(), np.zeros((5, LANES), np.float32)
    reduced = lane_functions(values, picks, out)
    assert reduced == (pytest.approx(values.sum(), abs=1e-5 * scale), values.max(), values.argmax())
    expected = [
        np.rint(2 - values * 3) / np.sqrt(np.abs(values)),
        np.minimum(values.clip(-1), values**2) + (values < 0) - (values == values[2]),
        values[picks],
        np.log(np.abs(values)),
    ]
    np.testing.assert_allclose(out[:4], expected, rtol=1e-6, atol=4e-6)
    np.testing.assert_allclose(out[4], expected[3], atol=0.06)


@pytest.mark.parametrize("dtype", [np.int8, np.float32])
@pytest.mark.parametrize(("count", "dimensions"), [(1, 3), (16, 64), (37, 130)])
def test_products_are_exact_for_bytes_and_never_beyond_the_last_row(dtype, count, dimensions):
    left, right = (CHANCE.integers(-128, 128, (rows, dimensions)) for rows in (5, count))
    out = zero_rows(5, count)
    all_products(padded(left.astype(dtype)), padded(right.astype(dtype)), out)
    np.testing.assert_array_equal(out[:, :count], left @ right.T)
    assert (out[:, count:] == NEVER).all() and out.ctypes.data % 64 == 0
