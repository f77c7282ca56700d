"""Names for the array types that pass between layers, and aligned arrays."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Int8s = NDArray[np.int8]
UInt16s = NDArray[np.uint16]
Ints = NDArray[np.int32]
UInts = NDArray[np.uint32]
Longs = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

Arrays = dict[str, NDArray[Any]]
"""Named arrays: what a file holds, and what passes between the steps of a build."""

_CACHE_LINE = 64  # bytes


def on_cache_lines(shape: tuple[int, ...], dtype: type[np.generic]) -> NDArray[Any]:
    """Return an empty array that starts on a cache line. A vector that straddles two lines is slower."""
    room = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % _CACHE_LINE)
