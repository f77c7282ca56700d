"""Names for the array types that pass between layers, and arrays as kernels want them."""

import math
from typing import Any, NamedTuple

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

ELEMENT_TYPES: dict[Any, type[np.generic]] = {
    NDArray[kind]: kind  # type: ignore[valid-type]
    for kind in (np.uint8, np.uint16, np.int32, np.uint32, np.uint64, np.float32)
}
"""The element type of each name above that a stored record uses."""

_CACHE_LINE = 64  # bytes


def check_types(record: NamedTuple) -> None:
    """Raise ValueError unless each field is a flat array of the type that the record's class declares."""
    for name, declared in type(record).__annotations__.items():
        array = getattr(record, name)
        if array.dtype != ELEMENT_TYPES[declared] or array.ndim != 1:
            raise ValueError(f"the array {name} has the wrong type")


def kernel_input(array: NDArray[Any], dtype: type[np.generic] | None = None) -> NDArray[Any]:
    """Return a contiguous, read-only view. Mapped arrays are such, so a kernel compiles once for both."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def on_cache_lines(shape: tuple[int, ...], dtype: type[np.generic]) -> NDArray[Any]:
    """Return an empty array that starts on a cache line. A vector that straddles two lines is slower."""
    buffer = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, buffer, -buffer.ctypes.data % _CACHE_LINE)
