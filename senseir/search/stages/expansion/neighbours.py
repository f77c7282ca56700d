"""Documents that are alike should score alike. Only the first results serve as neighbours."""

import numpy as np

from senseir.arrays import Floats, Longs
from senseir.compiled import vector_kernel

_LONELINESS = np.float32(0.4)  # the weight of an imagined neighbour without merit; a real one has at most 1


@vector_kernel
def support(found: Longs, vectors: Floats, first: Longs, first_vectors: Floats, merits: Floats) -> Floats:
    """Return for each found document the mean merit of the other first results, weighted by cosine ** 4."""
    count, axes = np.uint64(len(first)), np.uint64(vectors.shape[1])
    means, cosines = np.empty(len(found), np.float32), np.empty(count, np.float32)
    by_axis = np.ascontiguousarray(first_vectors.T)
    for hit in range(len(found)):
        for other in range(count):
            cosines[other] = 0
        for axis in range(axes):
            value = vectors[hit, axis]
            for other in range(count):
                cosines[other] += value * by_axis[axis, other]
        total, weighted = _LONELINESS, np.float32(0)
        for other in range(count):
            square = cosines[other] ** 2 * np.float32((cosines[other] > 0) & (first[other] != found[hit]))
            total += square * square
            weighted += square * square * merits[other]
        means[hit] = weighted / total
    return means
