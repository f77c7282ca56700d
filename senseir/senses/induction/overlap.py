"""How much the uses of one cluster have in common with those of another, in each of several views.

Every figure is a sum over pairs of different uses. So it does not overstate a cluster's similarity to
itself, and a group's figures are the sums of its clusters'.
"""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Int8s, Ints, Longs, UInt16s, kernel_input
from senseir.compiled import inner_kernel, kernel, signed, simd, unsigned
from senseir.compiled.simd import AXES, LANES, load, padded, store, zero_rows
from senseir.senses.corpus import Vocabulary
from senseir.senses.induction.clustering import sum_contexts
from senseir.senses.induction.cue_counts import RecurringCues, cue_rates
from senseir.senses.tagging.cues import COLUMNS, CUE_BITS, FIRST_NEARBY, NO_CUE, WRITTEN

VIEWS = 8
TOPIC, NEIGHBOUR_TOPIC, CLOSE_TOPIC, INFLECTION, CASE, ADJACENT, SECOND, NEARBY = range(VIEWS)
"""The views. The first three compare vectors, and the others count the cues that two uses share."""

_VIEW_OF_COLUMN = (INFLECTION, CASE, ADJACENT, ADJACENT, SECOND, SECOND, *[NEARBY] * (COLUMNS - FIRST_NEARBY))

# In nats. "The" says next to nothing, and all words rarer than one in 8,000 say as much as each other.
_LEAST_SURPRISE, _FULL_SURPRISE = 2.0, 9.0
_SET_PHRASE = 0.02  # of the uses; a commoner collocation is damped, or it would outweigh all others
_OWN_CLOSENESS = 0.35  # a cluster's squared cosine with itself, once sampling noise is taken out


class CueViews(NamedTuple):
    weights: Floats  # by 16-bit cue: how much it says, from 0 to 1, that two uses share it as a neighbour
    word_vectors: Int8s
    vector_scales: Floats  # a word's vector times its scale has unit length


def cue_views(vocabulary: Vocabulary, word_vectors: Int8s) -> CueViews:
    surprise = np.interp(-np.log(cue_rates(vocabulary)), [_LEAST_SURPRISE, _FULL_SURPRISE], [0, 1]) ** 4
    lengths = np.sqrt(np.einsum("wd,wd->w", word_vectors, word_vectors, dtype=np.float32))
    return CueViews(surprise.astype(np.float32), kernel_input(padded(word_vectors)), 1 / lengths.clip(1))


class Groups(NamedTuple):
    """One word's clusters, or groups of them. The last axis of each array is padded for SIMD."""

    overlap: Floats  # (VIEWS, groups, groups)
    own: Floats  # (VIEWS, groups): the diagonals of `overlap`
    sizes: Floats  # in uses; 0 for a group that was merged into another


@inner_kernel
def _set_products(sums: Floats, sizes: Longs, overlap: Floats) -> None:
    """Write the dot products of sums of unit vectors, leaving out each vector's product with itself."""
    for one in range(len(sums)):
        for first in range(0, len(sums), LANES):
            is_inside = simd.numbers_from(first) < len(sums)
            store(overlap, (one, first), simd.products(sums, one, sums, first, len(sums)) * is_inside)
        overlap[one, one] -= sizes[one]


@inner_kernel
def _add_neighbour_topic(cues: UInt16s, use: int, tables: CueViews, topics: Floats, cluster: int) -> bool:
    """Add the unit sum of the two closest content words' unit vectors to a cluster's. Say if there is one."""
    vectors, last = tables.word_vectors, len(tables.word_vectors) - 1
    left = last if cues[use, FIRST_NEARBY] == NO_CUE else min(cues[use, FIRST_NEARBY], last)
    right = last if cues[use, FIRST_NEARBY + 1] == NO_CUE else min(cues[use, FIRST_NEARBY + 1], last)
    spare = len(topics) - 1
    for axis in range(0, vectors.shape[1], AXES):
        topic = load(vectors, (left, axis), AXES) * tables.vector_scales[unsigned(left)]
        store(
            topics,
            (spare, axis),
            topic + load(vectors, (right, axis), AXES) * tables.vector_scales[unsigned(right)],
        )
    length = simd.length(topics, spare)
    for axis in range(0, vectors.shape[1], AXES):
        topic = load(topics, (spare, axis), AXES) * (np.float32(1) / max(length, np.float32(1e-10)))
        store(topics, (cluster, axis), load(topics, (cluster, axis), AXES) + topic)
    return bool(length > 0)


@inner_kernel
def _add_shared_cues(
    cues: RecurringCues, weights: Floats, clusters: Ints, counts: Floats, overlap: Floats
) -> None:
    """For each cue of each use, add the other occurrences of that cue to the row of the use's cluster."""
    for use, cluster in enumerate(clusters):
        for first in range(0, counts.shape[1], LANES):
            itself = simd.numbers_from(first) == cluster
            for column in range(COLUMNS):
                cue, cell = cues.numbers[unsigned(use), column], (_VIEW_OF_COLUMN[column], cluster, first)
                others = load(counts, (cue, first), LANES) - itself
                store(overlap, cell, load(overlap, cell, LANES) + weights[unsigned(cue)] * others)


@kernel
def overlaps(
    contexts: Floats, cues: UInt16s, recurring: RecurringCues, clusters: Ints, counts: Floats, count: int,
    tables: CueViews,
) -> Groups:  # fmt: skip
    """Compare the `count` clusters of one word's uses. `counts` is the result of count_cues."""
    sums, sizes = sum_contexts(contexts, clusters, count)
    overlap = zero_rows(VIEWS * count, count).reshape(VIEWS, count, counts.shape[1])
    _set_products(sums, sizes, overlap[TOPIC])
    for one in range(count):
        for other in range(count):
            # With squared cosines, a few close clusters join two groups more than many faint likenesses do.
            squares = (overlap[TOPIC, one, one] + sizes[one]) * (overlap[TOPIC, other, other] + sizes[other])
            closeness = max(overlap[TOPIC, one, other], 0) ** 2 / (squares + 1e-9)
            closeness = _OWN_CLOSENESS if one == other else closeness
            overlap[CLOSE_TOPIC, one, other] = closeness * sizes[one] * sizes[other]
    topics, topic_sizes = zero_rows(count + 1, sums.shape[1]), np.zeros(count, np.int64)  # one row is scratch
    for use, cluster in enumerate(clusters):
        topic_sizes[cluster] += _add_neighbour_topic(cues, use, tables, topics, cluster)
    _set_products(topics[:count], topic_sizes, overlap[NEIGHBOUR_TOPIC])
    (_, keys, totals), surprises, weights = recurring, tables.weights, np.zeros(len(counts), np.float32)
    for cue in range(1, len(counts)):
        damping = np.sqrt(1 + totals[cue] / (len(clusters) * _SET_PHRASE))
        weights[cue] = 1 if keys[cue] >> CUE_BITS == WRITTEN else surprises[keys[cue] & NO_CUE] / damping
    _add_shared_cues(recurring, weights, clusters, counts, overlap)
    own, group_sizes = zero_rows(signed(VIEWS), count), np.zeros(counts.shape[1], np.float32)
    for group in range(count):
        group_sizes[group] = sizes[group]
        for view in range(VIEWS):
            own[view, group] = overlap[view, group, group]
    return Groups(overlap, own, group_sizes)
