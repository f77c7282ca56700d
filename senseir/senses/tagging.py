"""Giving each use of a word the nearest of its sense vectors."""

import numpy as np

from senseir.arrays import Bytes, Floats, Int8s, Ints, Longs
from senseir.compiled import kernel, vector_kernel
from senseir.senses.corpus import NO_CLUSTER


@vector_kernel
def nearest_clusters(contexts: Int8s, words: Ints, starts: Longs, centroids: Int8s, scales: Floats) -> Bytes:
    """Return each context's closest cluster within its word; ties go to the larger cluster."""
    # Taking the uses in word order keeps a word's centroids in the cache.
    slots = np.zeros(len(starts), np.int32)
    for word in words:
        slots[word + 1] += 1
    for word in range(1, len(slots)):
        slots[word] += slots[word - 1]
    order = np.empty(len(words), np.uint32)
    for use, word in enumerate(words):
        order[slots[word]] = use
        slots[word] += 1
    nearest = np.empty(len(words), np.uint8)
    for use in order:
        first, best, highest, any_product = starts[words[use]], NO_CLUSTER, np.float32(-1e30), np.int32(0)
        for cluster in range(np.uint64(first), np.uint64(starts[words[use] + 1])):
            product = np.int32(0)
            for axis in range(np.uint64(contexts.shape[1])):
                product = np.int32(
                    product + np.int32(contexts[use, axis]) * np.int32(centroids[cluster, axis])
                )
            any_product |= product
            cosine = np.float32(product) * scales[cluster]
            best, highest = (np.int64(cluster) - first, cosine) if cosine > highest else (best, highest)
        nearest[use] = best if any_product else NO_CLUSTER
    return nearest


@kernel
def spread_to_tokens(clusters: Bytes, of_place: Ints, positions: Longs, tags: Bytes) -> None:
    for place in range(len(positions)):
        if of_place[place] >= 0:
            tags[np.uint64(positions[place])] = clusters[np.uint32(of_place[place])]
