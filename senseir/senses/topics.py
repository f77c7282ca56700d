"""Topics: the few groups of clusters beneath each sense, by which any word can be narrowed."""

import numpy as np

from senseir.arrays import Floats, Int8s, Longs, UInt16s
from senseir.compiled import vector_kernel
from senseir.text.strings import frozen

_TOPICS_OF_A_WORD = 4  # in all, where topics are cut from sense vectors alone
_NEARLY_ALL = 0.9  # of a sense; choosing a larger topic would hardly narrow it
_LEAST_SIZE = 1e-3


def ranks_by_size(owners: Longs, groups: Longs, sizes: Floats | Longs) -> Longs:
    """Number the groups of clusters from 1 within each owner, the largest first. Return each cluster's."""
    pairs, of_cluster = np.unique(owners << 16 | groups, return_inverse=True)
    owners, ranks = pairs >> 16, np.empty(len(pairs), np.int64)
    order = np.lexsort((-np.bincount(of_cluster, sizes), owners))
    ranks[order] = 1 + np.arange(len(pairs)) - owners.searchsorted(owners)
    return ranks[of_cluster]


@vector_kernel
def _merge_nearest(centroids: Int8s, sizes: Floats, rows: Longs, count: int, groups: Longs) -> None:
    """Merge the clusters in `rows` into `count` groups by Ward's method, which favours even sizes."""
    total = len(rows)
    products, costs = np.empty((total, total), np.float32), np.empty((total, total), np.float32)
    weights = np.empty(total, np.float32)
    for one in range(total):
        groups[rows[one]], weights[one] = one, max(sizes[rows[one]], _LEAST_SIZE)
        left = centroids[rows[one]]
        for other in range(one + 1):
            right, product = centroids[rows[other]], np.int32(0)
            for axis in range(len(left)):
                product = np.int32(product + np.int32(left[axis]) * np.int32(right[axis]))
            products[one, other] = product
        for other in range(one):
            cosine = products[one, other] / np.sqrt(products[one, one] * products[other, other] + 1e-9)
            cost = (1 - cosine) * weights[one] * weights[other] / (weights[one] + weights[other])
            costs[one, other] = costs[other, one] = cost
    for _ in range(total - count):
        lowest, kept, merged = np.inf, 0, 0
        for one in range(total):
            for other in range(one if weights[one] else 0):
                if costs[one, other] < lowest:
                    lowest, kept, merged = costs[one, other], other, one
        for other in range(total):
            if weights[other] and other not in (kept, merged):  # the update of Lance and Williams (1967)
                cost = (weights[kept] + weights[other]) * costs[kept, other] - weights[other] * lowest
                cost += (weights[merged] + weights[other]) * costs[merged, other]
                cost /= weights[kept] + weights[merged] + weights[other]
                costs[kept, other] = costs[other, kept] = cost
            costs[merged, other] = costs[other, merged] = np.inf
            if groups[rows[other]] == merged:
                groups[rows[other]] = kept
        weights[kept], weights[merged] = weights[kept] + weights[merged], 0


@vector_kernel
def _divide_groups(
    centroids: Int8s, sizes: Floats, rows: Longs, firsts: Longs, counts: Longs, parts: Longs
) -> None:
    """Group g has the clusters rows[firsts[g]:firsts[g + 1]], and is divided into counts[g] parts."""
    for group, count in enumerate(counts):
        if count > 1:
            _merge_nearest(centroids, sizes, rows[firsts[group] : firsts[group + 1]], count, parts)


def find_topics(words: Longs, senses: Longs, groups: Longs, centroids: Int8s, sizes: Floats) -> UInt16s:
    """Return each cluster's topic, from 1 within its sense. Each argument has a row for each cluster.

    The topics are the given groups. One that is nearly all of its sense is divided by its sense vectors.
    """
    owners = np.unique(words << 16 | senses, return_inverse=True)[1]
    members = np.unique(owners << 8 | groups, return_inverse=True)[1]
    own, of_sense, of_word = (
        np.bincount(key, sizes)[key].clip(_LEAST_SIZE) for key in (members, owners, words)
    )
    wanted = np.where(own > _NEARLY_ALL * of_sense, np.ceil(own / of_word * _TOPICS_OF_A_WORD - 1e-6), 1)
    rows, parts = members.argsort(kind="stable"), np.zeros_like(groups)
    firsts = members[rows].searchsorted(np.arange(members.max(initial=-1) + 2))
    counts = wanted[rows[firsts[:-1]]].astype(np.int64)
    _divide_groups(frozen(centroids.view()), frozen(sizes.view()), rows, firsts, counts, parts)
    return ranks_by_size(owners, groups << 8 | parts, sizes).astype(np.uint16)
