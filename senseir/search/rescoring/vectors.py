"""Evidence from the word space: how similar an excerpt's words are to the query's."""

import numpy as np

from senseir.arrays import Floats, Ints
from senseir.compiled import inner_kernel, prefetch, signed, unsigned
from senseir.search.evidence import COSINE, RELATED
from senseir.search.rescoring.keys import AXES, KeyedWords
from senseir.search.rescoring.queries import KEY, Query

_TINY = np.float32(1e-9)


@inner_kernel
def _row(keyed: KeyedWords, key: int) -> int:
    return unsigned(min(signed(key), len(keyed.vectors) - 1))


@inner_kernel
def dot(left: Floats, right: Floats) -> np.float32:
    product = np.float32(0)
    for axis in range(AXES):
        product += left[axis] * right[axis]
    return product


@inner_kernel
def prefetch_vectors(keyed: KeyedWords, keys: Ints) -> None:
    for key in keys:
        prefetch(keyed.vectors, signed(_row(keyed, key)) * AXES)


@inner_kernel
def unit_sum(keyed: KeyedWords, keys: Ints, direction: Floats) -> None:
    for axis in range(AXES):
        direction[axis] = 0
    for key in keys:
        vector = keyed.vectors[_row(keyed, key)]
        for axis in range(AXES):
            direction[axis] += np.float32(vector[axis])
    scale = np.float32(1) / np.sqrt(dot(direction, direction) + _TINY)
    for axis in range(AXES):
        direction[axis] *= scale


@inner_kernel
def _nearest(keyed: KeyedWords, own: int, keys: Ints) -> np.float32:
    """Return a word's largest cosine with any of these others."""
    nearest, vector = np.float32(0), keyed.vectors[own]
    for key in keys:
        row, product = _row(keyed, key), np.int32(0)
        other = keyed.vectors[row]
        for axis in range(AXES):
            product = np.int32(product + np.int32(vector[axis]) * np.int32(other[axis]))
        nearest = max(nearest, np.float32(product) * keyed.vector_scales[row] * np.float32(row != own))
    return np.float32(nearest * keyed.vector_scales[own])


@inner_kernel
def weigh_vectors(
    keyed: KeyedWords, query: Query, subject: Floats, keys: Ints, is_used: Ints, direction: Floats,
    evidence: Floats,
) -> None:  # fmt: skip
    """Fill in COSINE and RELATED, and the excerpt's unit vector `direction`, from its keys.

    `subject` is the query's unit vector, and `is_used` marks those of its words that the excerpt has.
    """
    unit_sum(keyed, keys, direction)
    evidence[COSINE] = max(dot(direction, subject), np.float32(0))
    for word in range(len(query.shares)):
        if query.shares[word] and not is_used[word]:
            own = _row(keyed, query.words[word, KEY])
            evidence[RELATED] += query.shares[word] * _nearest(keyed, own, keys) ** 2
