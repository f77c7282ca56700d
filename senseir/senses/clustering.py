"""Grouping one word's context vectors: seeding, then EM as k-means on the unit sphere."""

import numpy as np

from senseir.arrays import Floats, Int8s, Longs
from senseir.compiled import inner_kernel, vector_kernel
from senseir.senses.collocations import NEIGHBOUR_BYTES
from senseir.senses.sampling import Sample
from senseir.senses.settings import SenseSettings
from senseir.senses.stretches import fraction, scramble

BUCKSHOT_SAMPLE = 50
_FEWEST_CONTEXTS_PER_CLUSTER = 2
_CONTEXTS_PER_RESTART = 15  # per cluster: seeds matter only where clusters are few and large


@vector_kernel
def _cosines(left: Floats, row: int, right: Floats, count: int, cosines: Floats) -> None:
    for other in range(np.uint64(count)):
        total = np.float32(0)
        for axis in range(np.uint64(left.shape[1])):
            total += left[np.uint64(row), axis] * right[other, axis]
        cosines[other] = total


@inner_kernel
def _add(target: Floats, row: int, source: Floats, other: int) -> None:
    for axis in range(np.uint64(target.shape[1])):
        target[np.uint64(row), axis] += source[np.uint64(other), axis]


@vector_kernel
def _normalise(rows: Floats) -> float:
    """Scale each row to length one, and return the sum of the lengths."""
    lengths = 0.0
    for row in range(np.uint64(len(rows))):
        squares = np.float32(1e-30)
        for axis in range(np.uint64(rows.shape[1])):
            squares += rows[row, axis] * rows[row, axis]
        lengths += np.sqrt(squares)
        scale = np.float32(1) / np.sqrt(squares)
        for axis in range(np.uint64(rows.shape[1])):
            rows[row, axis] *= scale
    return lengths


@vector_kernel
def spread_seeds(contexts: Floats, count: int, draw: np.uint64) -> Floats:
    """k-means++ (Arthur and Vassilvitskii 2007): draw each seed by its distance from those so far."""
    seeds = np.zeros((count, contexts.shape[1]), np.float32)
    distances = np.full(len(contexts), 2, np.float32)
    cosines = np.empty(len(contexts), np.float32)
    total = 2.0 * len(contexts)
    for seed in range(count):
        draw = scramble(draw)
        left, chosen = fraction(draw) * total - distances[0], np.int64(0)
        while left > 0 and chosen < len(contexts) - 1:
            chosen += 1
            left -= distances[chosen]
        _add(seeds, seed, contexts, int(chosen))
        _cosines(seeds, seed, contexts, len(contexts), cosines)
        total = 0.0
        for context in range(len(contexts)):
            distances[context] = max(min(distances[context], 1 - cosines[context]), 0)
            total += distances[context]
    return seeds


@vector_kernel
def buckshot_seeds(contexts: Floats, count: int, draw: np.uint64) -> Floats:
    """Buckshot (Cutting and others 1992): group-average agglomerative clustering of a small sample.

    Each step makes the merger whose members have the highest average cosine with each other.
    """
    size = min(len(contexts), max(BUCKSHOT_SAMPLE, 2 * count))
    sums = np.zeros((size, contexts.shape[1]), np.float32)
    taken = 0
    for context in range(len(contexts)):
        draw = scramble(draw)
        if fraction(draw) * (len(contexts) - context) < size - taken:
            _add(sums, taken, contexts, context)
            taken += 1
    products = np.empty((size, size), np.float32)
    for group in range(size):
        _cosines(sums, group, sums, size, products[group])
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
        _add(sums, int(kept), sums, int(merged))
        members[kept], members[merged] = members[kept] + members[merged], 0
        for group in range(size):
            products[kept, group] += products[merged, group]
        for group in range(size):
            products[group, kept] += products[group, merged]
    seeds = np.zeros((count, contexts.shape[1]), np.float32)
    taken = 0
    for group in range(size):
        if members[group]:
            _add(seeds, taken, sums, group)
            taken += 1
    _normalise(seeds)
    return seeds


@vector_kernel
def refine(contexts: Floats, centroids: Floats, rounds: int) -> tuple[Floats, Longs, float]:
    """Run k-means. Return unit centroids, their sizes, and the summed cosine of contexts with their own."""
    nearest = np.full(len(contexts), -1, np.int64)
    cosines = np.empty(len(centroids), np.float32)
    sizes, fit = np.zeros(len(centroids), np.int64), 0.0
    for _ in range(rounds):
        sums = np.zeros(centroids.shape, np.float32)
        sizes = np.zeros(len(centroids), np.int64)
        moved = 0
        for context in range(len(contexts)):
            _cosines(contexts, context, centroids, len(centroids), cosines)
            best, highest = np.int64(0), cosines[0]
            for cluster in range(1, len(centroids)):
                best, highest = (cluster, cosines[cluster]) if cosines[cluster] > highest else (best, highest)
            moved += nearest[context] != best
            nearest[context] = best
            sizes[best] += 1
            _add(sums, int(best), contexts, context)
        centroids, fit = sums, _normalise(sums)
        if not moved:
            break
    return centroids, sizes, fit


@vector_kernel
def _unit_contexts(rows: Int8s, order: Longs) -> Floats:
    """Return the rows in this order with unit length, without those that are zero."""
    contexts = np.empty((len(order), rows.shape[1] - NEIGHBOUR_BYTES), np.float32)
    count = 0
    for row in order:
        any_bits = np.int8(0)
        for axis in range(np.uint64(contexts.shape[1])):
            contexts[np.uint64(count), axis] = rows[np.uint64(row), axis]
            any_bits |= rows[np.uint64(row), axis]
        count += any_bits != 0
    _normalise(contexts[:count])
    return contexts[:count]


def cluster_contexts(
    contexts: Floats, count: int, settings: SenseSettings, seed: int
) -> tuple[Floats, Longs]:
    """Return at most `count` unit sense vectors for these unit contexts, and their sizes, largest first."""
    count = min(count, max(len(contexts) // _FEWEST_CONTEXTS_PER_CLUSTER, 1))
    if not len(contexts):
        return contexts, np.zeros(0, np.int64)
    seeds = buckshot_seeds if settings.seeding == "buckshot" else spread_seeds
    restarts = min(max(len(contexts) // (count * _CONTEXTS_PER_RESTART), 1), settings.restarts)
    attempts = (
        refine(contexts, seeds(contexts, count, np.uint64((seed + attempt * 2**40) % 2**64)), settings.rounds)
        for attempt in range(restarts)
    )
    centroids, sizes, _ = max(attempts, key=lambda attempt: attempt[2])
    order = (-sizes).argsort(kind="stable")[: np.count_nonzero(sizes)]
    return centroids[order], sizes[order]


def sampled_contexts(sample: Sample, word: int) -> Floats:
    start = sample.starts[word]
    return _unit_contexts(sample.rows, start + sample.draws[start : start + sample.counts[word]].argsort())
