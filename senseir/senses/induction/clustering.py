"""Grouping one word's context vectors: seeding, then EM as k-means on the unit sphere.

The kernels take unit vectors that are padded for SIMD. `blocks` is always `transposed(contexts)`.
"""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Hashes, Ints, Longs
from senseir.compiled import inner_kernel, kernel, signed, simd, unsigned
from senseir.compiled.simd import AXES, NEVER, Lanes, add_row, load, padded, store, write_products, zero_rows
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.stretches import fraction, scramble

BUCKSHOT_SAMPLE = 50
_FEWEST_CONTEXTS_PER_CLUSTER = 2
_CONTEXTS_PER_RESTART = 15  # for each cluster; restarts pay only where clusters are few and large
_BLOCK, _STEP = 32, 8  # the contexts and the axes that are compared with a centroid at once


@kernel
def transposed(contexts: Floats) -> Floats:
    """Return the contexts as (blocks, axes, _BLOCK), one in each SIMD lane. Zeros pad the last block."""
    count, width = (len(contexts) + _BLOCK - 1) // _BLOCK, contexts.shape[1]
    blocks = zero_rows(count * width, signed(_BLOCK)).reshape(count, width, _BLOCK)
    for context in range(len(contexts)):
        block, lane = unsigned(context // _BLOCK), unsigned(context % _BLOCK)
        for axis in range(unsigned(width)):
            blocks[block, axis, lane] = contexts[unsigned(context), axis]
    return blocks


@inner_kernel
def _cosines(blocks: Floats, block: int, centroids: Floats, cluster: int) -> Lanes:
    """Return the cosines of one block of contexts with one centroid."""
    cosines = load(blocks, (block, 0, 0), _BLOCK) * 0
    for first in range(0, blocks.shape[1], _STEP):
        # Summing each step apart shortens the chain of dependent additions.
        part = load(blocks, (block, first, 0), _BLOCK) * centroids[unsigned(cluster), unsigned(first)]
        for step in range(1, _STEP):
            axis = unsigned(first + step)
            part += load(blocks, (block, axis, 0), _BLOCK) * centroids[unsigned(cluster), axis]
        cosines += part
    return cosines


@inner_kernel
def _normalise(rows: Floats) -> float:
    """Scale each row to length one, and return the sum of the lengths."""
    lengths = 0.0
    for row in range(len(rows)):
        length = max(simd.length(rows, row), np.float32(1e-15))
        for axis in range(0, rows.shape[1], AXES):
            store(rows, (row, axis), load(rows, (row, axis), AXES) * (np.float32(1) / length))
        lengths += float(length)
    return lengths


@kernel
def spread_seeds(contexts: Floats, blocks: Floats, count: int, enough: float, draw: np.uint64) -> Ints:
    """k-means++ (Arthur and Vassilvitskii 2007): draw each seed by its distance from those so far.

    It stops short of `count` once every context, however rare its kind, has a cosine of `enough` with a seed.
    Return each context's closest seed.
    """
    size, total = len(contexts), 2.0 * len(contexts)
    distances, nearest = np.zeros(size + _BLOCK, np.float32), np.zeros(size + _BLOCK, np.int32)
    for context in range(size):
        distances[context] = 2
    for seed in range(count):
        draw = scramble(draw)
        left, chosen = fraction(draw) * total - distances[0], signed(0)
        while left > 0 and chosen < size - 1:
            chosen += 1
            left -= distances[unsigned(chosen)]
        sums = farthest = load(distances, 0, _BLOCK) * 0
        for block in range(len(blocks)):
            first = block * _BLOCK
            before = load(distances, first, _BLOCK)
            now = simd.minimum(before, simd.maximum(1 - _cosines(blocks, block, contexts, chosen), 0))
            store(distances, first, now)
            store(nearest, first, simd.maximum(load(nearest, first, _BLOCK), (now < before) * seed))
            sums, farthest = sums + now, simd.maximum(farthest, now)
        total = simd.total(sums)
        if simd.largest(farthest) <= 1 - enough:
            break
    return nearest[:size]


@kernel
def buckshot_seeds(contexts: Floats, count: int, sample: int, draw: np.uint64) -> Floats:
    """Buckshot (Cutting and others 1992): group-average agglomerative clustering of a small sample.

    Each step makes the merger whose members have the highest average cosine with each other.
    """
    size = min(len(contexts), max(sample, 2 * count))
    sums, taken = zero_rows(size, contexts.shape[1]), signed(0)
    for context in range(len(contexts)):
        draw = scramble(draw)
        if fraction(draw) * (len(contexts) - context) < size - taken:
            add_row(sums, taken, contexts, context)
            taken += 1
    products = zero_rows(size, size)
    for group in range(size):
        write_products(sums, group, sums, products[group])
    members = np.ones(size, np.int64)
    for _ in range(size - count):
        best, kept, merged = -2.0, 0, 0
        for one in range(size):
            for other in range(one if members[one] else 0):
                if members[other]:
                    both = members[one] + members[other]
                    squares = products[one, one] + 2 * products[one, other] + products[other, other]
                    average = (squares - both) / (both * (both - 1))
                    if average > best:
                        best, kept, merged = average, other, one
        add_row(sums, int(kept), sums, int(merged))
        members[kept], members[merged] = members[kept] + members[merged], 0
        for group in range(size):
            products[kept, group] += products[merged, group]
        for group in range(size):
            products[group, kept] += products[group, merged]
    seeds, taken = zero_rows(count, contexts.shape[1]), signed(0)
    for group in range(size):
        if members[group]:
            add_row(seeds, taken, sums, group)
            taken += 1
    _normalise(seeds)
    return seeds


@kernel
def nearest_centroids(blocks: Floats, count: int, centroids: Floats) -> Ints:
    """Return the closest centroid of each of `count` transposed contexts; ties go to the lower number."""
    nearest = np.empty(len(blocks) * _BLOCK, np.int32)
    for block in range(len(blocks)):
        best = load(blocks, (block, 0, 0), _BLOCK) * 0
        highest = best + NEVER
        for cluster in range(len(centroids)):
            cosines = _cosines(blocks, block, centroids, cluster)
            best, highest = simd.maximum(best, (highest < cosines) * cluster), simd.maximum(highest, cosines)
        store(nearest, block * _BLOCK, best)
    return nearest[:count]


@kernel
def sum_contexts(contexts: Floats, clusters: Ints, count: int) -> tuple[Floats, Longs]:
    """Return the sum of each cluster's contexts, and their number."""
    sums, sizes = zero_rows(count, contexts.shape[1]), np.zeros(count, np.int64)
    for context in range(len(clusters)):
        add_row(sums, clusters[context], contexts, context)
        sizes[clusters[context]] += 1
    return sums, sizes


@kernel
def refine(
    contexts: Floats, blocks: Floats, clusters: Ints, rounds: int
) -> tuple[Floats, Longs, Ints, float]:
    """Run k-means from these clusters.

    Return unit centroids, their sizes, each context's closest, and the fit: the sum of the members' cosines.
    """
    count = signed(0)
    for cluster in clusters:
        count = max(count, cluster + 1)
    while True:
        centroids, sizes = sum_contexts(contexts, clusters, count)
        fit, nearest, moved = _normalise(centroids), nearest_centroids(blocks, len(contexts), centroids), 0
        for context in range(len(contexts)):
            moved += nearest[context] != clusters[context]
        clusters, rounds = nearest, rounds - 1
        if not (moved and rounds):
            return centroids, sizes, nearest, fit


class _KMeans(NamedTuple):
    enough: float  # as in spread_seeds
    rounds: int
    most_restarts: int


@kernel
def _cluster(
    contexts: Floats,
    firsts: Longs,
    starts: Longs,
    draws: Hashes,
    method: _KMeans,
    buckshot_sample: int | None,
) -> tuple[Floats, Longs, Longs]:
    """Return centroids, their sizes, and each context's closest.

    Word w has the contexts from firsts[w] on, and the clusters from starts[w] on.
    """
    closest = np.zeros(len(contexts), np.int64)
    centroids, sizes = zero_rows(starts[-1], contexts.shape[1]), np.zeros(starts[-1], np.int64)
    for word in range(len(draws)):
        own, count = contexts[firsts[word] : firsts[word + 1]], starts[word + 1] - starts[word]
        if not count:
            continue
        blocks, draw, best = (
            transposed(own),
            draws[word],
            (centroids[:0], sizes[:0], np.empty(0, np.int32), -1.0),
        )
        for _ in range(min(max(len(own) // (count * _CONTEXTS_PER_RESTART), 1), method.most_restarts)):
            draw = scramble(~draw)
            # numba compiles only the branch that the type of this argument leads to.
            if buckshot_sample is None:
                clusters = spread_seeds(own, blocks, count, method.enough, draw)
            else:
                clusters = nearest_centroids(
                    blocks, len(own), buckshot_seeds(own, count, buckshot_sample, draw)
                )
            found = refine(own, blocks, clusters, method.rounds)
            best = found if found[3] > best[3] else best
        for cluster, size in enumerate(best[1]):
            add_row(centroids, starts[word] + cluster, best[0], cluster)
            sizes[starts[word] + cluster] = size
        for context, nearest in enumerate(best[2]):
            closest[firsts[word] + context] = starts[word] + nearest
    return centroids, sizes, closest


class Clusters(NamedTuple):
    """The clusters of several words, word by word, and each word's largest first. None is empty."""

    centroids: Floats  # unit rows
    sizes: Longs  # in contexts
    owners: Longs  # each one's word, as an index among those that were clustered
    nearest: Ints  # by context: its closest cluster, within its word


def cluster_words(
    contexts: Floats, owners: Longs, counts: Longs, settings: SenseSettings, draws: Hashes
) -> Clusters:
    """Give each word at most its count of clusters. The unit contexts come word by word, as `owners` says."""
    available = np.bincount(owners, minlength=len(counts))
    counts = np.minimum(counts, np.maximum(available // _FEWEST_CONTEXTS_PER_CLUSTER, available > 0))
    firsts, starts = np.append(0, available.cumsum()), np.append(0, counts.cumsum())
    rows = padded(np.require(contexts, np.float32, "W"))
    method = _KMeans(settings.covered_percent / 100, settings.rounds, settings.restarts)
    sample = BUCKSHOT_SAMPLE if settings.seeding == "buckshot" else None
    centroids, sizes, closest = _cluster(rows, firsts, starts, draws, method, sample)
    words = np.repeat(np.arange(len(counts)), counts)
    order = np.lexsort((-sizes, words))
    order = order[sizes[order] > 0]
    words, numbers = words[order], np.zeros(len(sizes) + 1, np.int32)
    numbers[order] = np.arange(len(order)) - words.searchsorted(words)
    return Clusters(centroids[order, : contexts.shape[1]], sizes[order], words, numbers[closest])


def cluster_contexts(
    contexts: Floats, count: int, settings: SenseSettings, seed: int
) -> tuple[Floats, Longs]:
    """Return at most `count` unit sense vectors for these unit contexts, and their sizes, largest first."""
    owners, draws = np.zeros(len(contexts), np.int64), np.array([seed % 2**64], np.uint64)
    return cluster_words(contexts, owners, np.array([count]), settings, draws)[:2]
