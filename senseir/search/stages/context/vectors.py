"""Evidence from the word space: does the excerpt speak of what the query does?"""

import numpy as np

from senseir.arrays import Floats, Int8s
from senseir.compiled import inner_kernel, prefetch, unsigned
from senseir.search.evidence import CONTEXT, LEAD, RELATED, SUBJECT
from senseir.search.stages.context.excerpts import FIRST_KEY, FIRST_USE, KEY_PLACE, WORD, Excerpt
from senseir.search.stages.context.queries import FORM, KEY, Query

CONTEXT_WORDS = 7  # either side of a use, without stop words

_TINY = np.float32(1e-9)


@inner_kernel
def _row(vectors: Int8s, key: int) -> int:
    return unsigned(min(np.int64(key), len(vectors) - 1))


@inner_kernel
def _normalise(vector: Floats) -> None:
    squares = _TINY
    for axis in range(unsigned(len(vector))):
        squares += vector[axis] * vector[axis]
    scale = np.float32(1) / np.sqrt(squares)
    for axis in range(unsigned(len(vector))):
        vector[axis] *= scale


@inner_kernel
def dot(left: Floats, right: Floats) -> np.float32:
    product = np.float32(0)
    for axis in range(unsigned(len(left))):
        product += left[axis] * right[axis]
    return product


@inner_kernel
def query_contexts(vectors: Int8s, query: Query, contexts: Floats) -> None:
    """Write for each word the unit sum of the other words' vectors, and after those the unit sum of all."""
    count, axes = len(query.shares), unsigned(vectors.shape[1])
    for axis in range(axes):
        contexts[count, axis] = 0
    for word in range(count):
        row = _row(vectors, query.forms[query.words[word, FORM], KEY])
        for axis in range(axes):
            contexts[word, axis] = np.float32(vectors[row, axis]) * (query.shares[word] > 0)
            contexts[count, axis] += contexts[word, axis]
    for word in range(count + 1):
        for axis in range(axes if word < count else unsigned(0)):
            contexts[word, axis] = contexts[count, axis] - contexts[word, axis]
        _normalise(contexts[word])


@inner_kernel
def weigh_vectors(
    vectors: Int8s, scales: Floats, query: Query, contexts: Floats, excerpt: Excerpt, count: int,
    sums: Floats, agreements: Floats, direction: Floats, evidence: Floats,
) -> None:  # fmt: skip
    """Fill in this evidence, and the excerpt's unit vector `direction`. `sums` and `agreements` are room."""
    parts, keys, uses, axes = excerpt.parts, excerpt.keys, excerpt.uses, unsigned(vectors.shape[1])
    size, words = parts[count, FIRST_KEY], len(query.shares)
    for axis in range(axes):
        sums[0, axis] = 0
    for place in range(size):
        prefetch(vectors, np.int64(_row(vectors, keys[place])) * vectors.shape[1])
    for place in range(unsigned(size)):  # running sums give any window in one subtraction
        row = _row(vectors, keys[place])
        for axis in range(axes):
            sums[place + unsigned(1), axis] = sums[place, axis] + np.float32(vectors[row, axis])
    for axis in range(axes):
        direction[axis] = sums[min(size, parts[1, FIRST_KEY] + 22), axis]
    _normalise(direction)
    evidence[LEAD] = max(dot(direction, contexts[words]), np.float32(0))
    for axis in range(axes):
        direction[axis] = sums[size, axis]
    _normalise(direction)
    evidence[SUBJECT] = max(dot(direction, contexts[words]), np.float32(0))

    for word in range(words):
        agreements[word] = -1
    for use in range(parts[count, FIRST_USE]):
        word, place = uses[use, WORD], uses[use, KEY_PLACE]
        before, after = (
            unsigned(max(place - CONTEXT_WORDS, 0)),
            unsigned(min(place + CONTEXT_WORDS + 1, size)),
        )
        row, product, squares = _row(vectors, query.forms[query.words[word, FORM], KEY]), np.float32(0), _TINY
        for axis in range(axes):
            value = sums[after, axis] - sums[before, axis] - np.float32(vectors[row, axis])
            product, squares = product + value * contexts[word, axis], squares + value * value
        agreements[word] = max(agreements[word], product / np.sqrt(squares), 0)
    for word in range(words):
        if agreements[word] >= 0:
            evidence[CONTEXT] += query.shares[word] * agreements[word]
        elif query.shares[word]:
            own, nearest = _row(vectors, query.forms[query.words[word, FORM], KEY]), np.float32(0)
            for place in range(unsigned(size)):
                row, whole = _row(vectors, keys[place]), np.int32(0)
                for axis in range(axes):
                    whole = np.int32(whole + np.int32(vectors[own, axis]) * np.int32(vectors[row, axis]))
                nearest = max(nearest, np.float32(whole) * scales[row] * (row != own))
            evidence[RELATED] += query.shares[word] * (nearest * scales[own]) ** 2
