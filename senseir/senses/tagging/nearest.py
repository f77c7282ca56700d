"""Giving each use of a word the nearest of its sense vectors."""

import numpy as np

from senseir.arrays import Bytes, Floats, Int8s, Ints, Longs
from senseir.compiled import inner_kernel, kernel, prefetch, unsigned, vector_kernel
from senseir.senses.corpus import NO_CLUSTER

_BLOCK = 64  # a loop of constant length compiles to a few vector instructions
_AHEAD = 8  # uses between asking for a context and needing it


@inner_kernel
def _product(left: Int8s, row: int, right: Int8s, other: int) -> np.int32:
    total, size = np.int32(0), left.shape[1]
    for block in range(size // _BLOCK):
        for axis in range(_BLOCK):
            at = unsigned(block * _BLOCK + axis)
            total = np.int32(total + np.int32(left[unsigned(row), at]) * np.int32(right[unsigned(other), at]))
    for at in range(unsigned(size - size % _BLOCK), unsigned(size)):
        total = np.int32(total + np.int32(left[unsigned(row), at]) * np.int32(right[unsigned(other), at]))
    return total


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
    for place, word in enumerate(words):
        order[slots[word]] = place
        slots[word] += 1
    nearest = np.empty(len(words), np.uint8)
    for turn, use in enumerate(order):
        coming = order[min(turn + _AHEAD, len(order) - 1)]
        prefetch(contexts, coming * contexts.shape[1])
        prefetch(contexts, (coming + 1) * contexts.shape[1] - 1)
        prefetch(words, coming)
        first, best, highest, any_product = starts[words[use]], NO_CLUSTER, np.float32(-1e30), np.int32(0)
        for cluster in range(first, starts[words[use] + 1]):
            product = _product(contexts, int(use), centroids, cluster)
            any_product |= product
            cosine = np.float32(product) * scales[unsigned(cluster)]
            best, highest = (cluster - first, cosine) if cosine > highest else (best, highest)
        nearest[use] = best if any_product else NO_CLUSTER
    return nearest


@kernel
def spread_to_tokens(clusters: Bytes, of_place: Ints, positions: Longs, tags: Bytes) -> None:
    for place in range(len(positions)):
        if of_place[place] >= 0:
            tags[np.uint64(positions[place])] = clusters[np.uint32(of_place[place])]
