"""Documents that are alike should score alike (Diaz 2005). Only the first results serve as neighbours."""

import numpy as np

from senseir.arrays import Floats, Longs, UInt16s
from senseir.compiled import vector_kernel

_SLOTS = 4_096
_MOST_ALIKE = 1.4  # so that one near copy does not outweigh all other neighbours


@vector_kernel
def support(
    found: Longs, vectors: Floats, words: UInt16s, strengths: Floats,
    first: Longs, first_vectors: Floats, first_words: UInt16s, first_strengths: Floats,
    scores: Floats, shared_words: float, loneliness: float,
) -> Floats:  # fmt: skip
    """Return for each found document the mean of the other first results' scores, weighted by likeness."""
    count, width = np.uint64(len(first)), first_words.shape[1]
    # A chained hash table from a word to the places where the first results list it.
    heads, links = np.full(_SLOTS, -1, np.int32), np.empty(first_words.size, np.int32)
    listed, listed_strengths = first_words.ravel(), first_strengths.ravel()
    owners = np.arange(len(listed)) // width
    for entry, word in enumerate(listed):
        if listed_strengths[entry]:
            links[entry], heads[word % _SLOTS] = heads[word % _SLOTS], entry
    by_axis = np.ascontiguousarray(first_vectors.T)
    means, likeness = np.empty(len(found), np.float32), np.empty(count, np.float32)
    for hit in range(len(found)):
        for other in range(count):
            likeness[other] = 0
        for place in range(width):
            word, strength = words[hit, place], np.float32(shared_words) * strengths[hit, place]
            entry = heads[word % _SLOTS] if strength else -1
            while entry >= 0:
                at = np.uint32(entry)
                likeness[np.uint64(owners[at])] += strength * listed_strengths[at] * (listed[at] == word)
                entry = links[at]
        for axis in range(np.uint64(len(by_axis))):
            value = vectors[hit, axis]
            for other in range(count):
                likeness[other] += value * by_axis[axis, other]
        total, weighted = np.float32(loneliness), np.float32(0)
        for other in range(count):
            alike = min(max(likeness[other], np.float32(0)), np.float32(_MOST_ALIKE))
            weight = (alike * alike) * (alike * alike) * np.float32(first[other] != found[hit])
            total += weight
            weighted += weight * scores[other]
        means[hit] = weighted / total
    return means
