"""From a word's fine clusters to the few senses that people see.

Clusters follow topics, and a word with one meaning can occur in many: "19th century" stands in texts on
music and on trade. So two groups are one sense if their topics are close, or their uses have the same
neighbours.
"""

import numpy as np

from senseir.arrays import Bytes, Doubles, Floats, Int8s, Longs, UInt16s
from senseir.compiled import inner_kernel, kernel, signed
from senseir.senses.corpus import NO_CLUSTER
from senseir.senses.induction.collocations import NEIGHBOUR_BYTES, shared_neighbours
from senseir.senses.sampling import Sample
from senseir.senses.tagging.nearest import nearest_clusters
from senseir.text.strings import frozen

MOST_SENSES = 6
_LEAST_SHARE = 0.04
_FEWEST_USES = 3

_TOPIC_WEIGHT = 1.5  # against 1 for the neighbours
_OWN_CLOSENESS = 0.35  # a cluster's with itself; the rest is the chance of its few contexts
_USUAL_OVERLAP, _USUAL_OVERLAP_WEIGHT = 0.1, 0.5  # assumed where few neighbours recur
_DOUBT = 0.9  # over the root of the smaller group's uses: a new sense needs evidence
_SAME_SENSE = 0.69


@inner_kernel
def _likeness(topics: Doubles, shared: Doubles, uses: Doubles, one: int, other: int) -> float:
    """The cosine of two groups' topics, plus that of their neighbours, plus the benefit of the doubt."""
    cosine = topics[one, other] / np.sqrt(topics[one, one] * topics[other, other] + 1e-12)
    pairs = uses[one] * uses[other]
    inner_pairs = pairs * (uses[one] - 1) * (uses[other] - 1)
    across = shared[one, other] / pairs
    within = np.sqrt(shared[one, one] * shared[other, other] / max(inner_pairs, 1.0))
    prior = _USUAL_OVERLAP_WEIGHT / np.sqrt(pairs)
    overlap = (across + prior * _USUAL_OVERLAP) / (max(within, across) + prior)
    return float(_TOPIC_WEIGHT * cosine + overlap + _DOUBT / np.sqrt(min(uses[one], uses[other])))


@inner_kernel
def _join(sums: Doubles, kept: int, merged: int) -> None:
    for group in range(len(sums)):
        sums[kept, group] += sums[merged, group]
    for group in range(len(sums)):
        sums[group, kept] += sums[group, merged]


@kernel
def _agglomerate(topics: Doubles, shared: Doubles, uses: Doubles) -> Longs:
    """Return the first cluster of each cluster's group. The arguments are sums by cluster, and are used up.

    The most alike groups merge while they are one sense. After that, the smallest joins the one most like it
    if it is too small to show, or there are too many.
    """
    count, total = len(uses), 0.0
    groups, likeness = np.empty(count, np.int64), np.empty((count, count))
    for one in range(count):
        groups[one], total = one, total + uses[one]
        for other in range(one):
            likeness[one, other] = likeness[other, one] = _likeness(topics, shared, uses, one, other)
    for left in range(count, 1, -1):
        smallest, kept, merged, best = signed(0), signed(0), signed(0), _SAME_SENSE
        for one in range(count):
            smallest = one if 0 < uses[one] <= uses[smallest] else smallest
            for other in range(one if uses[one] else 0):
                if uses[other] and likeness[one, other] > best:
                    best, kept, merged = likeness[one, other], other, one
        if kept == merged:
            if left <= MOST_SENSES and uses[smallest] >= max(_LEAST_SHARE * total, _FEWEST_USES):
                break
            best = -np.inf
            for other in range(count):
                if uses[other] and other != smallest and likeness[smallest, other] > best:
                    best, kept, merged = likeness[smallest, other], min(other, smallest), max(other, smallest)
        _join(topics, kept, merged)
        _join(shared, kept, merged)
        uses[kept], uses[merged] = uses[kept] + uses[merged], 0
        for other in range(count):
            groups[other] = kept if groups[other] == merged else groups[other]
            if uses[other]:
                likeness[kept, other] = likeness[other, kept] = _likeness(topics, shared, uses, kept, other)
    return groups


@kernel
def _group_words(
    neighbours: UInt16s, clusters: Bytes, firsts: Longs, centroids: Int8s, scales: Floats, starts: Longs,
    weights: Doubles,
) -> Bytes:  # fmt: skip
    """Word w has the uses firsts[w]:firsts[w + 1] and the clusters starts[w]:starts[w + 1]."""
    senses, working_space = np.zeros(len(scales), np.uint8), np.zeros(len(weights), np.int32)
    for word in range(len(starts) - 1):
        start, count, own = (
            starts[word],
            starts[word + 1] - starts[word],
            slice(firsts[word], firsts[word + 1]),
        )
        uses, topics = np.zeros(count), np.empty((count, count))
        for cluster in clusters[own]:
            if cluster != NO_CLUSTER:
                uses[cluster] += 1
        for one in range(count):
            uses[one] = max(uses[one], 1.0)
            for other in range(one + 1):
                product = np.int32(0)
                for axis in range(np.uint64(centroids.shape[1])):
                    part = np.int32(centroids[start + one, axis]) * np.int32(centroids[start + other, axis])
                    product = np.int32(product + part)
                # Squared, a few close clusters join two groups more than a faint likeness of them all does.
                cosine = max(product * scales[start + one] * scales[start + other], 0.0)
                closeness = _OWN_CLOSENESS if one == other else cosine**2
                topics[one, other] = topics[other, one] = closeness * uses[one] * uses[other]
        shared = shared_neighbours(neighbours[own], clusters[own], count, weights, working_space)
        groups = _agglomerate(topics, shared, uses)
        for cluster in range(count):
            senses[start + cluster] = 1
            for other in range(count):  # the commonest sense is the first
                size = uses[groups[cluster]]
                senses[start + cluster] += uses[other] > size or (
                    uses[other] == size and other < groups[cluster]
                )
    return senses


def group_into_senses(
    sample: Sample, words: Longs, centroids: Int8s, scales: Floats, counts: Longs, weights: Doubles
) -> Bytes:
    """Return each cluster's sense, numbered from 1 within its word. The words have `counts` clusters each.

    The sample's rows come from `with_neighbours`, and the weights from `neighbour_weights`.
    """
    starts, firsts = (np.concatenate([[0], sizes.cumsum()]) for sizes in (counts, sample.counts[words]))
    owners = np.repeat(np.arange(len(words), dtype=np.int32), sample.counts[words])
    rows = np.arange(len(owners)) + (sample.starts[words] - firsts[:-1])[owners]
    contexts, neighbours = sample.rows[rows, :-NEIGHBOUR_BYTES], sample.rows[rows, -NEIGHBOUR_BYTES:]
    centroids, scales, starts = (frozen(array.view()) for array in (centroids, scales, starts))
    clusters = nearest_clusters(contexts, owners, starts, centroids, scales)
    return _group_words(neighbours.view(np.uint16), clusters, firsts, centroids, scales, starts, weights)
