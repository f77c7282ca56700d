"""The compiler's shortcuts, checked against what numba and numpy do without them."""

import gc
import sys
from typing import NamedTuple

import numba
import numpy as np
import pytest

from senseir.compiled import inner_kernel, kernel, vector_kernel


class Pair(NamedTuple):
    values: np.ndarray
    is_negated: bool


Pair.__module__ = "senseir.compiled"  # only the engine's own named tuples are passed whole


def extremes(byte, integer, single):
    return min(byte, integer), max(byte, 3), min(single, integer), max(single, np.float32(2), single * 2)


def test_min_and_max_give_the_values_and_types_that_numba_gives():
    ours, plain = kernel(extremes), numba.njit(extremes)
    for single in (-1.5, 7.25, np.nan):
        arguments = np.uint8(200), -4, np.float32(single)
        np.testing.assert_equal(ours(*arguments), plain(*arguments))
    assert ours.nopython_signatures == plain.nopython_signatures


@kernel
def allocated(rows):
    np.empty((rows, 3), np.int16)[:] = 7  # memory that the next array is likely to get
    return np.zeros((rows, 3), np.int16)


def test_new_arrays_are_zeroed_and_a_negative_size_is_refused():
    np.testing.assert_array_equal(allocated(5), np.zeros((5, 3), np.int16), strict=True)
    with pytest.raises(ValueError, match="negative"):
        allocated(-1)


def test_arithmetic_on_whole_arrays_works():
    assert kernel(lambda values: -values * 2 + np.array([1, 5]))(np.arange(2)).tolist() == [1, 3]


@kernel
def longer(left, right):
    if len(right) > len(left):
        left = right
    return left


@kernel
def longest(first, second, size):
    return longer(longer(first, np.zeros(size, np.int64)), second)


@pytest.mark.parametrize("sizes", [(3, 1, 2), (1, 3, 2), (1, 2, 3)])
def test_a_returned_argument_is_neither_freed_nor_leaked(sizes):
    arrays = np.zeros(sizes[0], np.int64), np.zeros(sizes[1], np.int64)
    references = [*map(sys.getrefcount, arrays)]
    assert longest(*arrays, sizes[2]).tolist() == [0, 0, 0]
    assert [*map(sys.getrefcount, arrays)] == references


@inner_kernel
def total(values):
    result = np.float32(0)
    for place in range(np.uint64(len(values))):
        result += values[place]
    return result


def test_a_sum_keeps_its_order_though_another_caller_lets_it_be_reordered():
    values = np.random.default_rng(0).random(10_000, np.float32)
    assert vector_kernel(lambda values: total(values))(values) == pytest.approx(values.sum())
    assert kernel(lambda values: 0 + total(values))(values) == values.cumsum()[-1]


@inner_kernel
def entry(pair, place):
    return -pair.values[place] if pair.is_negated else pair.values[place]


@kernel
def checked_entry(values, is_negated, place):
    if place >= len(values):
        raise IndexError("No such place", place)
    return entry(Pair(values, is_negated), place)


def test_an_error_in_a_called_kernel_reaches_python():
    with pytest.raises(IndexError, match="No such place', 5"):
        kernel(lambda values: checked_entry(values, True, len(values) + 3))(np.ones(2))


def test_a_program_can_still_compile_its_own_functions_and_call_kernels_from_them():
    own = numba.njit(lambda size: checked_entry(np.full(size, 2.0), True, 1))
    assert checked_entry(np.full(2, 3.0), False, 1) == 3 and own(2) == -2
    assert gc.isenabled()
