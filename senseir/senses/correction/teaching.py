"""From a few example uses to clusters that similar uses follow, and dividing a sense in two."""

from dataclasses import replace

import numpy as np

from senseir.arrays import Bools, Bytes, Doubles, Floats, Longs
from senseir.senses.corpus import UNKNOWN
from senseir.senses.correction.tagging import AddedCluster, Neighbours
from senseir.senses.correction.uses import Contexts, UseTable
from senseir.senses.tagging.contexts import unit_rows

_MOST_GROUPS = 8  # of one correction's examples
_ALIKE = 0.3  # the cosine at which two examples share a cluster
_GROWTH_ROUNDS, _FOLLOWERS_WEIGHT = 3, 2  # against 1 for the examples
_COLLOCATION, _SET_PHRASE = 5, 50  # a neighbour's rate beside the word, over its rate anywhere
_AGREEING = 0.1  # of a collocation's uses
_MOST_ALLOWANCE = 0.2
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


def collocations(examples: UseTable, uses: UseTable, rates: Doubles, in_target: Bools | None) -> Neighbours:
    """Return the examples' neighbours that stand on that side of the word far more often than by chance.

    `rates` has each word's share of the collection's tokens. For a move, `in_target` marks the uses that have
    the sense already, and one example is then not enough: those uses must agree, or it must be a set phrase.
    """

    def counts(side: int, word: int) -> bool:
        given, has = np.count_nonzero(examples.neighbours[:, side] == word), uses.neighbours[:, side] == word
        attraction = max(has.sum(), 1) / (rates[word] * max(len(has), 1))
        is_sure = in_target is None or given > 1 or 1 + np.sum(has & in_target) >= _AGREEING * has.sum()
        return bool(attraction >= (_COLLOCATION if is_sure else _SET_PHRASE))

    words = (sorted(set(own.tolist()) - {UNKNOWN}) for own in examples.neighbours.T)
    return tuple(tuple(word for word in own if counts(side, word)) for side, own in enumerate(words))


def allowance(examples: UseTable, closeness: Floats) -> float:
    """Return half of what each example lacks to be won from its own cluster by the other examples.

    A meaning with a topic of its own needs none. One that hides in a cluster would otherwise take nothing.
    """
    if len(closeness) < 2:
        return 0.0
    vectors = unit_rows(examples.contexts.astype(np.float32))
    by_others = (vectors * unit_rows(vectors.sum(axis=0) - vectors)).sum(axis=1)
    return float(np.clip(np.mean(closeness - by_others) / 2, 0, _MOST_ALLOWANCE))


def grown(seed: AddedCluster, uses: UseTable, clusters: Bytes, closeness: Floats) -> AddedCluster:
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
