import sys

import numpy as np
import pytest

from senseir.compiled import inner_kernel, kernel, vector_kernel, view_kernel


def total(values):
    result = np.float32(0)
    for place in range(np.uint64(len(values))):
        result += values[place]
    return result


inner_total, kernel_total = inner_kernel(total), kernel(total)


@vector_kernel
def reordered_totals(values):
    return inner_total(values), kernel_total(values)


@kernel
def ordered_totals(values):
    return inner_total(values), kernel_total(values)


def test_a_sum_keeps_its_order_though_another_caller_lets_it_be_reordered():
    values = np.random.default_rng(0).random(10_000, np.float32)
    assert reordered_totals(values) == pytest.approx((values.sum(), values.sum()), rel=1e-4)
    assert ordered_totals(values) == (values.cumsum()[-1], values.cumsum()[-1])


@view_kernel
def longer(left, right):
    return right if len(right) > len(left) else left


@kernel
def longest(first, second, size):
    return longer(longer(first, np.zeros(size, np.int64)), second)


@pytest.mark.parametrize("sizes", [(3, 1, 2), (1, 3, 2), (1, 2, 3)])
def test_an_array_that_an_inner_kernel_returns_is_neither_freed_nor_leaked(sizes):
    arrays = np.zeros(sizes[0], np.int64), np.zeros(sizes[1], np.int64)
    references = [*map(sys.getrefcount, arrays)]
    assert longest(*arrays, sizes[2]).tolist() == [0, 0, 0]
    assert [*map(sys.getrefcount, arrays)] == references
