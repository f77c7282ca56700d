"""Evidence from the word space: does the excerpt speak of what the query does?"""

import numpy as np

from senseir.arrays import Floats, Int8s, Ints
from senseir.compiled import inner_kernel, prefetch, signed, unsigned
from senseir.search.evidence import CONTEXT, RELATED, SUBJECT
from senseir.search.stages.context.excerpts import FIRST_KEY, FIRST_USE, KEY_PLACE, WORD, Excerpt
from senseir.search.stages.context.queries import FORM, KEY, Query
from senseir.search.stages.context.vocabulary import AXES

CONTEXT_WORDS = 7  # either side of a use, without stop words
LEAD_WORDS = 22  # of the text, after the title

_TINY = np.float32(1e-9)


@inner_kernel
def _row(vectors: Int8s, key: int) -> int:
    return unsigned(min(signed(key), len(vectors) - 1))


@inner_kernel
def dot(left: Floats, right: Floats) -> np.float32:
    product = np.float32(0)
    for axis in range(AXES):
        product += left[axis] * right[axis]
    return product


@inner_kernel
def _normalise(vector: Floats) -> None:
    scale = np.float32(1) / np.sqrt(dot(vector, vector) + _TINY)
    for axis in range(AXES):
        vector[axis] *= scale


@inner_kernel
def query_contexts(vectors: Int8s, query: Query, contexts: Floats) -> None:
    """Write for each word the unit sum of the other words' vectors, and after those the unit sum of all."""
    count = len(query.shares)
    for word in range(count + 1):
        for axis in range(AXES):
            contexts[word, axis] = 0
        for other in range(count):
            if other != word and query.shares[other]:
                vector = vectors[_row(vectors, query.forms[query.words[other, FORM], KEY])]
                for axis in range(AXES):
                    contexts[word, axis] += np.float32(vector[axis])
        _normalise(contexts[word])


@inner_kernel
def _nearest(vectors: Int8s, scales: Floats, own: int, keys: Ints) -> np.float32:
    """Return a word's largest cosine with any of these others."""
    nearest, vector = np.float32(0), vectors[own]
    for key in keys:
        row, product = _row(vectors, key), np.int32(0)
        other = vectors[row]
        for axis in range(AXES):
            product = np.int32(product + np.int32(vector[axis]) * np.int32(other[axis]))
        nearest = max(nearest, np.float32(product) * scales[row] * np.float32(row != own))
    return np.float32(nearest * scales[own])


@inner_kernel
def weigh_vectors(
    vectors: Int8s, scales: Floats, query: Query, contexts: Floats, excerpt: Excerpt, count: int,
    sums: Floats, agreements: Floats, direction: Floats, evidence: Floats,
) -> None:  # fmt: skip
    """Fill in this evidence, and the excerpt's unit vector `direction`. `sums` and `agreements` are room."""
    parts, uses, words = excerpt.parts, excerpt.uses, len(query.shares)
    size = parts[count, FIRST_KEY]
    keys = excerpt.keys[:size]
    for key in keys:
        prefetch(vectors, signed(_row(vectors, key)) * AXES)
        prefetch(scales, signed(_row(vectors, key)))
    for axis in range(AXES):
        sums[0, axis] = direction[axis] = 0
    for place in range(unsigned(size)):  # running sums give any window in one subtraction
        vector, running = vectors[_row(vectors, keys[place])], sums[place + unsigned(1)]
        for axis in range(AXES):
            running[axis] = direction[axis] = direction[axis] + np.float32(vector[axis])
    _normalise(direction)
    lead = sums[min(size, parts[1, FIRST_KEY] + LEAD_WORDS)]
    evidence[SUBJECT] = max(dot(lead, contexts[words]) / np.sqrt(dot(lead, lead) + _TINY), 0)

    for word in range(words):
        agreements[word] = -1
    for use in range(parts[count, FIRST_USE]):
        word, place = uses[use, WORD], uses[use, KEY_PLACE]
        before, after = sums[max(place - CONTEXT_WORDS, 0)], sums[min(place + CONTEXT_WORDS + 1, size)]
        vector, context = vectors[_row(vectors, query.forms[query.words[word, FORM], KEY])], contexts[word]
        product, squares = np.float32(0), _TINY
        for axis in range(AXES):
            value = after[axis] - before[axis] - np.float32(vector[axis])
            product, squares = product + value * context[axis], squares + value * value
        agreements[word] = max(agreements[word], product / np.sqrt(squares), 0)
    for word in range(words):
        if agreements[word] >= 0:
            evidence[CONTEXT] += query.shares[word] * agreements[word]
        elif query.shares[word]:
            own = _row(vectors, query.forms[query.words[word, FORM], KEY])
            evidence[RELATED] += query.shares[word] * _nearest(vectors, scales, own, keys) ** 2
