"""From a word's fine clusters to the few senses that people see."""

import numpy as np

from senseir.arrays import Bytes, Floats, Int8s, Longs
from senseir.compiled import vector_kernel

_SAME_SENSE = 0.4


@vector_kernel
def group_clusters(centroids: Int8s, scales: Floats, sizes: Floats, starts: Longs) -> Bytes:
    """Return each cluster's sense, numbered from 1 within its word.

    A cluster joins the closest larger one if their cosine is high, and otherwise founds a sense.
    """
    senses = np.zeros(len(sizes), np.uint8)
    for word in range(len(starts) - 1):
        count = 0
        for cluster in range(starts[word], starts[word + 1]):
            best = _SAME_SENSE
            for larger in range(starts[word], cluster):
                product = np.float32(0)
                for axis in range(np.uint64(centroids.shape[1])):
                    product += np.float32(centroids[cluster, axis]) * np.float32(centroids[larger, axis])
                if product * scales[cluster] * scales[larger] > best:
                    best, senses[cluster] = product * scales[cluster] * scales[larger], senses[larger]
            if not senses[cluster]:
                count += 1
                senses[cluster] = count
    return senses
