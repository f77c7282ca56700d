"""Merging a word's fine clusters into ever larger groups, from which its senses and topics are chosen.

Clusters follow topics, and a word with one meaning can occur in many: "19th century" stands in texts on
music and on trade. What gives it away is that its own neighbours stay the same. So the most alike groups of
clusters merge first, judged by their topics and their cues.
"""

import numpy as np

from senseir.arrays import Bools, Doubles, Longs
from senseir.compiled import inner_kernel, kernel, signed
from senseir.senses.induction.overlap import ADJACENT, CLOSE_TOPIC, NEARBY, NEIGHBOUR_TOPIC, TOPIC, VIEWS
from senseir.senses.tagging.evidence import USAGES

MOST_SENSES = USAGES
_LEAST_SHARE = 0.005
_FEWEST_USES = 4
_USUAL_OVERLAP, _USUAL_OVERLAP_WEIGHT = 0.03, 0.1  # assumed where few cues recur
_SMALL = 0.01  # keeps a ratio of two overlaps near zero from being noise
_FAINT = 0.1  # added to a likeness before its logarithm is taken
_ALWAYS = 1e3  # a likeness above all others

_LEAST_NEARBY = 0.001  # added to an overlap before its logarithm is taken
_UNIT_GROUP = 50

SET_PHRASE, SMALLER_SIZE, DOUBT, CONSTANT = range(VIEWS, VIEWS + 4)
PAIR_TRAITS = CONSTANT + 1
"""Two groups' traits: their likeness in each view, how much one rests on a set phrase, and its size."""

SMALLER_SHARE, NARROWEST_TOPIC, NARROWEST_NEIGHBOUR_TOPIC = range(PAIR_TRAITS, PAIR_TRAITS + 3)
SEPARATION, SHARED_NEARBY = range(PAIR_TRAITS + 3, PAIR_TRAITS + 5)
MERGER_TRAITS = SHARED_NEARBY + 1
"""Two groups that merge have these traits too, which only the test of ambiguity reads."""


@inner_kernel
def _within(overlap: Doubles, view: int, sizes: Doubles, group: int) -> float:
    return float(max(overlap[view, group, group], 0.0) / max(sizes[group] * (sizes[group] - 1), 1.0))


@kernel
def compare(overlap: Doubles, sizes: Doubles, one: int, other: int, traits: Doubles) -> None:
    """Fill in the traits of two groups. A likeness is their overlap across, over their overlap within."""
    pairs = sizes[one] * sizes[other]
    prior = _USUAL_OVERLAP_WEIGHT / np.sqrt(pairs)
    for view in range(VIEWS):
        first, second = _within(overlap, view, sizes, one), _within(overlap, view, sizes, other)
        across, within = overlap[view, one, other] / pairs, np.sqrt(first * second)
        if view <= NEIGHBOUR_TOPIC:
            traits[view] = across / (max(within, across) + _SMALL)
        elif view == CLOSE_TOPIC:
            traits[view] = overlap[view, one, other] / np.sqrt(
                overlap[view, one, one] * overlap[view, other, other]
            )
        elif view < ADJACENT:
            traits[view] = (across + _SMALL) / (max(within, across) + _SMALL)
        else:
            traits[view] = (across + prior * _USUAL_OVERLAP) / (max(within, across) + prior)
        if view == ADJACENT:
            traits[SET_PHRASE] = np.sqrt(max(first, second))
    for trait in range(SMALLER_SIZE):
        traits[trait] = np.log(max(traits[trait], 0.0) + _FAINT)
    traits[SMALLER_SIZE] = np.log(min(sizes[one], sizes[other]) / _UNIT_GROUP)
    traits[DOUBT] = np.sqrt(_UNIT_GROUP / min(sizes[one], sizes[other]))
    traits[CONSTANT] = 1


@inner_kernel
def _describe_merger(overlap: Doubles, sizes: Doubles, one: int, other: int, traits: Doubles) -> None:
    """Groups that differ only as boilerplate does from prose have a very narrow topic, or share much."""
    compare(overlap, sizes, one, other, traits)
    pairs = sizes[one] * sizes[other]
    traits[SMALLER_SHARE] = np.log(min(sizes[one], sizes[other]) / sizes.sum())
    for trait, view in ((NARROWEST_TOPIC, TOPIC), (NARROWEST_NEIGHBOUR_TOPIC, NEIGHBOUR_TOPIC)):
        traits[trait] = max(_within(overlap, view, sizes, one), _within(overlap, view, sizes, other))
    widest = min(_within(overlap, TOPIC, sizes, one), _within(overlap, TOPIC, sizes, other))
    traits[SEPARATION] = widest - max(overlap[TOPIC, one, other], 0.0) / pairs
    traits[SHARED_NEARBY] = np.log(max(overlap[NEARBY, one, other], 0.0) / pairs + _LEAST_NEARBY)


@inner_kernel
def _weighted(traits: Doubles, weights: Doubles) -> float:
    total = 0.0
    for trait in range(PAIR_TRAITS):
        total += traits[trait] * weights[trait]
    return total


@kernel
def join(overlap: Doubles, sizes: Doubles, kept: int, merged: int) -> None:
    for view in range(VIEWS):
        for group in range(len(sizes)):
            overlap[view, kept, group] += overlap[view, merged, group]
        for group in range(len(sizes)):
            overlap[view, group, kept] += overlap[view, group, merged]
    sizes[kept], sizes[merged] = sizes[kept] + sizes[merged], 0


@kernel
def merge_all(overlap: Doubles, cluster_sizes: Longs, weights: Doubles) -> tuple[Longs, Doubles]:
    """Merge the two most alike groups until one is left, using up `overlap`. Tiny groups go first.

    Return a row (kept, merged, whether one was too small) for each merger, and the traits of the last few.
    """
    count, total, left = len(cluster_sizes), 0.0, 0
    sizes, likeness = np.empty(count), np.empty((count, count))
    for group in range(count):
        sizes[group], total, left = (
            cluster_sizes[group],
            total + cluster_sizes[group],
            left + (cluster_sizes[group] > 0),
        )
    least = max(_LEAST_SHARE * total, _FEWEST_USES)
    mergers, merged_traits = np.empty((left - 1, 3), np.int64), np.empty((left - 1, MERGER_TRAITS))
    kept, traits = signed(-1), np.empty(PAIR_TRAITS)
    for step in range(left - 1):
        changed, best, merged = kept, -np.inf, signed(0)
        for one in range(count):
            for other in range(one if sizes[one] else 0):
                if not sizes[other]:
                    continue
                if changed < 0 or changed in (one, other):
                    compare(overlap, sizes, one, other, traits)
                    is_small = min(sizes[one], sizes[other]) < least
                    likeness[one, other] = _weighted(traits, weights) + _ALWAYS * is_small
                if likeness[one, other] > best:
                    best, kept, merged = likeness[one, other], other, one
        if left - step <= MOST_SENSES:
            _describe_merger(overlap, sizes, kept, merged, merged_traits[step])
        mergers[step, 0], mergers[step, 1], mergers[step, 2] = kept, merged, best > _ALWAYS / 2
        join(overlap, sizes, kept, merged)
    return mergers, merged_traits


@kernel
def keep_last_mergers(
    overlap: Doubles, sizes: Longs, weights: Doubles, groups: Longs, traits: Doubles, is_division: Bools
) -> None:
    """Merge one word's clusters, and describe the last MOST_SENSES levels.

    groups[cluster, n] becomes the cluster's group when n + 1 are left. traits[n] describes the merger that
    left them, and is_division[n] says that both of its groups were large enough to be senses.
    """
    mergers, merged_traits = merge_all(overlap, sizes, weights)
    current = np.arange(len(sizes))
    for level in range(MOST_SENSES):
        for cluster in range(len(sizes)):
            groups[cluster, level] = cluster
    for step in range(len(mergers)):
        level = len(mergers) - 1 - step
        for cluster in range(len(sizes)):
            if current[cluster] == mergers[step, 1]:
                current[cluster] = mergers[step, 0]
            if level < MOST_SENSES:
                groups[cluster, level] = current[cluster]
        if level < MOST_SENSES - 1:
            is_division[level] = not mergers[step, 2]
            for trait in range(MERGER_TRAITS):
                traits[level, trait] = merged_traits[step, trait]
