"""Names for the array types that pass between layers."""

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
