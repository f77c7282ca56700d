"""From a few example uses to clusters that similar uses follow, and dividing a sense in two."""

from dataclasses import replace

import numpy as np

from senseir.arrays import Bools, Bytes, Doubles, Floats, Longs
from senseir.senses.corpus import UNKNOWN
from senseir.senses.correction.tagging import AddedCluster
from senseir.senses.correction.uses import Contexts, WordUses
from senseir.senses.tagging.contexts import unit_rows

_MOST_GROUPS = 8  # of one correction's examples
_ALIKE = 0.3  # the cosine at which two examples share a cluster
_GROWTH_ROUNDS, _FOLLOWERS_WEIGHT = 3, 2  # against 1 for the examples
_ATTRACTION = 5  # times its rate anywhere, at which a neighbour is a collocation
_ROUNDS = 10


def mean_direction(contexts: Contexts | Floats) -> Floats:
    return unit_rows(contexts.sum(axis=0, dtype=np.float64).astype(np.float32))


def group_examples(contexts: Contexts) -> Longs:
    """Number the examples by group. Each further group starts from the one least like the others' starts."""
    vectors = unit_rows(contexts.astype(np.float32))
    cosines = [vectors @ vectors[0]]
    while len(cosines) < _MOST_GROUPS:
        nearest = np.where(vectors.any(axis=1), np.max(cosines, axis=0), 1)
        if nearest.min() >= _ALIKE:
            break
        cosines.append(vectors @ vectors[nearest.argmin()])
    return np.unique(np.argmax(cosines, axis=0), return_inverse=True)[1]


def collocations(examples: WordUses, uses: WordUses, rates: Doubles) -> tuple[tuple[int, ...], ...]:
    """Return the examples' neighbours that stand on that side of the word far more often than by chance.

    `rates` has each word's share of the collection's tokens.
    """
    return tuple(
        tuple(
            word
            for word in sorted(set(own.tolist()) - {UNKNOWN})
            if max(np.count_nonzero(every == word), 1) >= _ATTRACTION * rates[word] * len(every)
        )
        for own, every in zip(examples.neighbours.T, uses.neighbours.T, strict=True)
    )


def grown(seed: AddedCluster, uses: WordUses, clusters: Bytes, closeness: Floats) -> AddedCluster:
    """Move a new sense's cluster toward the uses that it takes, since a few examples are noisy."""
    cluster = seed
    for _ in range(_GROWTH_ROUNDS):
        followers = mean_direction(uses.contexts[cluster.takes(uses, clusters, closeness)])
        cluster = replace(seed, centroid=unit_rows(seed.centroid + _FOLLOWERS_WEIGHT * followers))
    return cluster


def bisect(vectors: Floats, weights: Floats) -> Bools:
    """Divide unit vectors in two, and mark the lighter part. Nothing is marked if all are the same.

    This is spherical 2-means, started from the two sides of the first principal component.
    """
    weighted = vectors * weights[:, None]
    centred = vectors - weighted.sum(axis=0) / weights.sum()
    marked: Bools = centred @ np.linalg.eigh((centred.T * weights) @ centred)[1][:, -1] > 1e-6
    for _ in range(_ROUNDS):
        again = vectors @ (mean_direction(weighted[marked]) - mean_direction(weighted[~marked])) > 0
        marked = again if 0 < again.sum() < len(again) else marked
    return ~marked if weights[marked].sum() > weights[~marked].sum() else marked
