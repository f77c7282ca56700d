"""Grouping one word's context vectors: seeding, then EM as k-means on the unit sphere."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Floats, Hashes, Longs
from senseir.compiled import inner_kernel, signed, vector_kernel
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.stretches import fraction, scramble

BUCKSHOT_SAMPLE = 50
_FEWEST_CONTEXTS_PER_CLUSTER = 2
_CONTEXTS_PER_RESTART = 15  # per cluster: seeds matter only where clusters are few and large


@vector_kernel
def dot_products(left: Floats, row: int, right: Floats, count: int, products: Floats) -> None:
    """Multiply one row on the left with each of the first `count` rows on the right."""
    for other in range(np.uint64(count)):
        total = np.float32(0)
        for axis in range(np.uint64(left.shape[1])):
            total += left[np.uint64(row), axis] * right[other, axis]
        products[other] = total


@inner_kernel
def add_row(target: Floats, row: int, source: Floats, other: int) -> None:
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
def spread_seeds(contexts: Floats, count: int, enough: float, draw: np.uint64) -> Floats:
    """k-means++ (Arthur and Vassilvitskii 2007): draw each seed by its distance from those so far.

    It stops short of `count` once every context, however rare its kind, has a cosine of `enough` with a seed.
    """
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
        add_row(seeds, seed, contexts, int(chosen))
        dot_products(seeds, seed, contexts, len(contexts), cosines)
        total, uncovered = 0.0, 0
        for context in range(len(contexts)):
            distances[context] = max(min(distances[context], 1 - cosines[context]), 0)
            total += distances[context]
            uncovered += distances[context] > 1 - enough
        if not uncovered:
            return seeds[: seed + 1]
    return seeds


@vector_kernel
def buckshot_seeds(contexts: Floats, count: int, sample: int, draw: np.uint64) -> Floats:
    """Buckshot (Cutting and others 1992): group-average agglomerative clustering of a small sample.

    Each step makes the merger whose members have the highest average cosine with each other.
    """
    size = min(len(contexts), max(sample, 2 * count))
    sums = np.zeros((size, contexts.shape[1]), np.float32)
    taken = 0
    for context in range(len(contexts)):
        draw = scramble(draw)
        if fraction(draw) * (len(contexts) - context) < size - taken:
            add_row(sums, taken, contexts, context)
            taken += 1
    products = np.empty((size, size), np.float32)
    for group in range(size):
        dot_products(sums, group, sums, size, products[group])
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
    seeds = np.zeros((count, contexts.shape[1]), np.float32)
    taken = 0
    for group in range(size):
        if members[group]:
            add_row(seeds, taken, sums, group)
            taken += 1
    _normalise(seeds)
    return seeds


@vector_kernel
def nearest_centroids(contexts: Floats, centroids: Floats) -> Longs:
    """Return the closest centroid of each context; ties go to the lower number."""
    nearest, cosines = np.empty(len(contexts), np.int64), np.empty(len(centroids), np.float32)
    for context in range(len(contexts)):
        dot_products(contexts, context, centroids, len(centroids), cosines)
        best, highest = signed(0), cosines[0]
        for cluster in range(1, len(centroids)):
            best, highest = (cluster, cosines[cluster]) if cosines[cluster] > highest else (best, highest)
        nearest[context] = best
    return nearest


@vector_kernel
def sum_contexts(contexts: Floats, clusters: Longs, count: int) -> tuple[Floats, Longs]:
    """Return the sum of each cluster's contexts, and their number."""
    sums, sizes = np.zeros((count, contexts.shape[1]), np.float32), np.zeros(count, np.int64)
    for context in range(len(clusters)):
        add_row(sums, clusters[context], contexts, context)
        sizes[clusters[context]] += 1
    return sums, sizes


@vector_kernel
def refine(contexts: Floats, centroids: Floats, rounds: int) -> tuple[Floats, Longs, float]:
    """Run k-means. Return unit centroids, their sizes, and the summed cosine of contexts with their own."""
    previous, sizes, fit = np.full(len(contexts), -1, np.int64), np.zeros(len(centroids), np.int64), 0.0
    for _ in range(rounds):
        nearest, moved = nearest_centroids(contexts, centroids), 0
        centroids, sizes = sum_contexts(contexts, nearest, len(centroids))
        fit = _normalise(centroids)
        for context in range(len(contexts)):
            moved += nearest[context] != previous[context]
        if not moved:
            break
        previous = nearest
    return centroids, sizes, fit


@vector_kernel
def _cluster(
    contexts: Floats, firsts: Longs, starts: Longs, draws: Hashes, buckshot_sample: int | None, enough: float,
    rounds: int, most_restarts: int, centroids: Floats, sizes: Longs,
) -> None:  # fmt: skip
    """Word w has the contexts firsts[w]:firsts[w + 1], and room for the clusters starts[w]:starts[w + 1]."""
    for word in range(len(draws)):
        own, count = contexts[firsts[word] : firsts[word + 1]], starts[word + 1] - starts[word]
        draw, best = draws[word], -1.0
        restarts = min(max(len(own) // (count * _CONTEXTS_PER_RESTART), 1), most_restarts) if count else 0
        for _ in range(restarts):
            draw = scramble(~draw)
            # numba compiles only the branch that the type of this argument leads to.
            if buckshot_sample is None:
                seeds = spread_seeds(own, count, enough, draw)
            else:
                seeds = buckshot_seeds(own, count, buckshot_sample, draw)
            found, members, fit = refine(own, seeds, rounds)
            for cluster in range(count if fit > best else 0):
                sizes[starts[word] + cluster] = members[cluster] if cluster < len(found) else 0
                for axis in range(contexts.shape[1] if cluster < len(found) else 0):
                    centroids[starts[word] + cluster, axis] = found[cluster, axis]
            best = max(best, fit)


class Clusters(NamedTuple):
    """The clusters of several words, word by word, and each word's largest first. None is empty."""

    centroids: Floats  # unit rows
    sizes: Longs  # in contexts
    owners: Longs  # each one's place among the words


def cluster_words(
    contexts: Floats, owners: Longs, counts: Longs, settings: SenseSettings, draws: Hashes
) -> Clusters:
    """Give each word at most its count of clusters. The unit contexts come word by word, as `owners` says."""
    available = np.bincount(owners, minlength=len(counts))
    counts = np.minimum(counts, np.maximum(available // _FEWEST_CONTEXTS_PER_CLUSTER, available > 0))
    firsts, starts = np.append(0, available.cumsum()), np.append(0, counts.cumsum())
    centroids, sizes = np.zeros((starts[-1], contexts.shape[1]), np.float32), np.zeros(starts[-1], np.int64)
    _cluster(
        np.require(contexts, np.float32, ("C", "W")), firsts, starts, draws,
        BUCKSHOT_SAMPLE if settings.seeding == "buckshot" else None, settings.covered_percent / 100,
        settings.rounds, settings.restarts, centroids, sizes,
    )  # fmt: skip
    words = np.repeat(np.arange(len(counts)), counts)
    order = np.lexsort((-sizes, words))
    order = order[sizes[order] > 0]
    return Clusters(centroids[order], sizes[order], words[order])


def cluster_contexts(
    contexts: Floats, count: int, settings: SenseSettings, seed: int
) -> tuple[Floats, Longs]:
    """Return at most `count` unit sense vectors for these unit contexts, and their sizes, largest first."""
    owners, draws = np.zeros(len(contexts), np.int64), np.array([seed % 2**64], np.uint64)
    return cluster_words(contexts, owners, np.array([count]), settings, draws)[:2]
