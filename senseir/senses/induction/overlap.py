"""How much the uses of one cluster have in common with those of another, in each of several views.

Every figure is a sum over pairs of different uses. So it does not favour a cluster's likeness to itself, and
a group's figures are the sums of its clusters'.
"""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Doubles, Floats, Int8s, Longs, UInt16s
from senseir.compiled import inner_kernel, signed, unsigned, vector_kernel
from senseir.senses.corpus import Vocabulary
from senseir.senses.induction.clustering import add_row, dot_products
from senseir.senses.induction.cue_counts import RecurringCues, cue_rates
from senseir.senses.tagging import cues as columns
from senseir.senses.tagging.cues import FIRST_NEARBY

VIEWS = 8
TOPIC, NEIGHBOUR_TOPIC, CLOSE_TOPIC, INFLECTION, CASE, ADJACENT, SECOND, NEARBY = range(VIEWS)
"""The views. The first three compare vectors, and the others count the cues that two uses share."""

# In nats. "The" says next to nothing, and all words under one in 8,000 say as much as each other.
_LEAST_SURPRISE, _FULL_SURPRISE = 2.0, 9.0
_SET_PHRASE = 0.02  # of the uses; beyond this, one collocation must not drown out the rest
_OWN_CLOSENESS = 0.35  # a cluster's with itself; the rest is the chance of its few contexts


class CueViews(NamedTuple):
    views: Bytes  # by key
    weights: Floats  # by key: how much it says, from 0 to 1, that two uses share the cue
    word_vectors: Int8s
    vector_scales: Floats  # a word's vector times its scale has unit length


def cue_views(vocabulary: Vocabulary, word_vectors: Int8s) -> CueViews:
    rates = cue_rates(vocabulary)
    views = np.full((columns.NEARBY + 1, len(rates)), SECOND, np.uint8)
    views[columns.WRITTEN] = np.where(np.arange(len(rates)) < columns.FIRST_CASE, INFLECTION, CASE)
    views[[columns.LEFT, columns.RIGHT]] = ADJACENT
    views[columns.NEARBY] = NEARBY
    surprise = np.interp(-np.log(rates), [_LEAST_SURPRISE, _FULL_SURPRISE], [0, 1]) ** 4
    weights = np.where(views < ADJACENT, 1, surprise).astype(np.float32)
    lengths = np.sqrt(np.einsum("wd,wd->w", word_vectors, word_vectors, dtype=np.float32))
    return CueViews(views.ravel(), weights.ravel(), word_vectors, 1 / np.maximum(lengths, np.float32(1)))


@vector_kernel
def _add_products(sums: Floats, own_pairs: Longs, overlap: Doubles) -> None:
    products = np.empty(len(sums), np.float32)
    for one in range(len(sums)):
        dot_products(sums, one, sums, len(sums), products)
        for other in range(len(sums)):
            overlap[one, other] = products[other] - own_pairs[one] * (one == other)


@inner_kernel
def _neighbour_topic(cues: UInt16s, use: int, tables: CueViews, topic: Floats) -> bool:
    """Fill topic[0] with the unit sum of the closest content words' unit vectors; say if there is one."""
    vectors, squares = tables.word_vectors, np.float32(0)
    last = len(vectors) - 1
    left = last if cues[use, FIRST_NEARBY] == columns.NO_CUE else min(cues[use, FIRST_NEARBY], last)
    right = last if cues[use, FIRST_NEARBY + 1] == columns.NO_CUE else min(cues[use, FIRST_NEARBY + 1], last)
    left_scale, right_scale = tables.vector_scales[left], tables.vector_scales[right]
    for axis in range(unsigned(vectors.shape[1])):
        value = left_scale * np.float32(vectors[unsigned(left), axis])
        value += right_scale * np.float32(vectors[unsigned(right), axis])
        topic[0, axis] = value
        squares += value * value
    scale = np.float32(1) / np.sqrt(squares + np.float32(1e-20))
    for axis in range(unsigned(vectors.shape[1])):
        topic[0, axis] *= scale
    return bool(squares > 0)


@vector_kernel
def overlaps(
    sums: Floats, sizes: Longs, clusters: Longs, cues: UInt16s, recurring: RecurringCues, counts: Floats,
    tables: CueViews,
) -> Doubles:  # fmt: skip
    """Return a (VIEWS, clusters, clusters) array, from each cluster's summed contexts and counts of cues."""
    count = len(sizes)
    overlap = np.zeros((VIEWS, count, count))
    _add_products(sums, sizes, overlap[TOPIC])
    for one in range(count):
        for other in range(count):
            # Squared, a few close clusters join two groups more than a faint likeness of them all does.
            squares = (overlap[TOPIC, one, one] + sizes[one]) * (overlap[TOPIC, other, other] + sizes[other])
            closeness = max(overlap[TOPIC, one, other], 0) ** 2 / (squares + 1e-9)
            closeness = _OWN_CLOSENESS if one == other else closeness
            overlap[CLOSE_TOPIC, one, other] = closeness * sizes[one] * sizes[other]
    topic, topics = np.empty((1, sums.shape[1]), np.float32), np.zeros(sums.shape, np.float32)
    own_pairs = np.zeros(count, np.int64)
    for use in range(len(clusters)):
        own_pairs[clusters[use]] += _neighbour_topic(cues, use, tables, topic)
        add_row(topics, clusters[use], topic, signed(0))
    _add_products(topics, own_pairs, overlap[NEIGHBOUR_TOPIC])
    for cue, key in enumerate(recurring.keys):
        view, weight = unsigned(tables.views[key]), tables.weights[key] + 0.0
        if view >= ADJACENT:
            weight /= np.sqrt(1 + recurring.totals[cue] / len(clusters) / _SET_PHRASE)
        for one in range(unsigned(count)):
            if counts[unsigned(cue), one]:
                part = weight * counts[unsigned(cue), one]
                overlap[view, one, one] -= part
                for other in range(unsigned(count)):
                    overlap[view, one, other] += part * counts[unsigned(cue), other]
    return overlap
