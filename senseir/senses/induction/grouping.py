"""Merging a word's fine clusters into ever larger groups, from which its senses and topics are chosen.

Clusters follow topics, and a word with one meaning can occur in many: "19th century" stands in texts on
music and on trade. Its neighbours then stay the same in all of them. So groups of clusters are compared by
their cues as well as their topics, and the most alike merge first.
"""

import numpy as np

from senseir.arrays import Bools, Doubles, Floats, Longs
from senseir.compiled import inner_kernel, kernel, leaf_kernel, signed, simd
from senseir.compiled.simd import LANES, NEVER, Lanes, load, maximum, sqrt, store, zero_rows
from senseir.senses.induction.overlap import (
    ADJACENT,
    CLOSE_TOPIC,
    NEARBY,
    NEIGHBOUR_TOPIC,
    TOPIC,
    VIEWS,
    Groups,
)
from senseir.senses.tagging.evidence import USAGES

MOST_SENSES = USAGES
_LEAST_SHARE, _FEWEST_USES = 0.005, 4  # a smaller group cannot be a sense or a topic
_USUAL_OVERLAP, _USUAL_OVERLAP_WEIGHT = 0.03, 0.1  # a prior, for words with few recurring cues
_SMALL = 0.01  # smooths a ratio of two overlaps that are near zero
_FAINT = 0.1  # added to a likeness before its logarithm is taken
_ALWAYS = 200  # added to the log odds of a merger that must come first

_LEAST_NEARBY = 0.001  # added to an overlap before its logarithm is taken
_UNIT_GROUP = 50  # uses; sizes are measured in this unit

SET_PHRASE, SMALLER_SIZE, DOUBT, CONSTANT = range(VIEWS, VIEWS + 4)
PAIR_TRAITS = CONSTANT + 1
"""Two groups' traits: their likeness in each view, their reliance on a set phrase, and the smaller size."""

SMALLER_SHARE, NARROWEST_TOPIC, NARROWEST_NEIGHBOUR_TOPIC = range(PAIR_TRAITS, PAIR_TRAITS + 3)
SEPARATION, SHARED_NEARBY = range(PAIR_TRAITS + 3, PAIR_TRAITS + 5)
MERGER_TRAITS = SHARED_NEARBY + 1
"""Two groups that merge have these traits too, which only the test of ambiguity reads."""


@inner_kernel
def _within(own: Lanes, sizes: Lanes) -> Lanes:
    """Return the mean overlap of two different uses of one group."""
    return maximum(own, 0) / maximum(sizes * (sizes - 1), 1)


@leaf_kernel
def compare(groups: Groups, one: int, first: int, traits: Floats) -> None:
    """Fill a column of `traits` for each pair of one group and the LANES groups from `first` on.

    The likeness of two groups is the overlap across them, divided by the overlap within them.
    """
    sizes = maximum(load(groups.sizes, first, LANES), 1)
    size = sizes * 0 + groups.sizes[one]
    pairs, smaller = sizes * size, simd.minimum(sizes, size)
    prior = _USUAL_OVERLAP_WEIGHT / sqrt(pairs)
    for view in range(VIEWS):
        shared, theirs = (
            load(groups.overlap, (view, one, first), LANES),
            load(groups.own, (view, first), LANES),
        )
        own = sizes * 0 + groups.own[view, one]
        left, right, across = _within(own, size), _within(theirs, sizes), shared / pairs
        within = maximum(sqrt(left * right), across)
        if view <= NEIGHBOUR_TOPIC:
            likeness = across / (within + _SMALL)
        elif view == CLOSE_TOPIC:
            likeness = shared / sqrt(maximum(own * theirs, _SMALL))
        elif view < ADJACENT:
            likeness = (across + _SMALL) / (within + _SMALL)
        else:
            likeness = (across + prior * _USUAL_OVERLAP) / (within + prior)
        store(traits, (view, 0), simd.log(maximum(likeness, 0) + _FAINT))
        if view == ADJACENT:
            store(traits, (SET_PHRASE, 0), simd.log(sqrt(maximum(left, right)) + _FAINT))
    store(traits, (SMALLER_SIZE, 0), simd.log(smaller / _UNIT_GROUP))
    store(traits, (DOUBT, 0), sqrt(_UNIT_GROUP / smaller))
    store(traits, (CONSTANT, 0), sizes * 0 + 1)


@inner_kernel
def _mean_overlap(groups: Groups, view: int, one: int, other: int) -> float:
    pairs = groups.sizes[one] * (groups.sizes[other] - (one == other))
    return float(max(groups.overlap[view, one, other], 0.0) / max(pairs, 1.0))


@inner_kernel
def _describe_merger(groups: Groups, one: int, other: int, scratch: Floats, traits: Doubles) -> None:
    """Fill in a merger's traits. Those past PAIR_TRAITS help to tell boilerplate from a meaning."""
    compare(groups, one, other - other % LANES, scratch)
    for trait in range(PAIR_TRAITS):
        traits[trait] = scratch[trait, other % LANES]
    traits[SMALLER_SHARE] = np.log(min(groups.sizes[one], groups.sizes[other]) / groups.sizes.sum())
    for trait, view in ((NARROWEST_TOPIC, TOPIC), (NARROWEST_NEIGHBOUR_TOPIC, NEIGHBOUR_TOPIC)):
        traits[trait] = max(_mean_overlap(groups, view, one, one), _mean_overlap(groups, view, other, other))
    widest = min(_mean_overlap(groups, TOPIC, one, one), _mean_overlap(groups, TOPIC, other, other))
    traits[SEPARATION] = widest - _mean_overlap(groups, TOPIC, one, other)
    traits[SHARED_NEARBY] = np.log(_mean_overlap(groups, NEARBY, one, other) + _LEAST_NEARBY)


@leaf_kernel
def join(groups: Groups, kept: int, merged: int) -> None:
    overlap, own, sizes = groups
    for view in range(VIEWS):
        own[view, kept] += own[view, merged] + 2 * overlap[view, kept, merged]
        for group in range(overlap.shape[1]):
            overlap[view, group, kept] = overlap[view, kept, group] = (
                overlap[view, kept, group] + overlap[view, merged, group]
            )
        overlap[view, kept, kept] = own[view, kept]
    sizes[kept], sizes[merged] = sizes[kept] + sizes[merged], 0


@inner_kernel
def _score_mergers(
    groups: Groups, one: int, weights: Doubles, least: float, traits: Floats, scores: Floats
) -> None:
    """Update a group's row and column of `scores`: the log odds that it shares a sense with each group."""
    for first in range(0, len(scores), LANES):
        sizes, score = load(groups.sizes, first, LANES), simd.numbers_from(first) * 0 + NEVER
        if groups.sizes[one]:
            compare(groups, one, first, traits)
            score = NEVER * ((sizes == 0) + 0.0 + (simd.numbers_from(first) == one))
            score += _ALWAYS * (simd.minimum(sizes, groups.sizes[one]) < least)
            for trait in range(PAIR_TRAITS):
                score += weights[trait] * load(traits, (trait, 0), LANES)
        store(scores, (one, first), score)
    for other in range(len(scores)):
        scores[other, one] = scores[one, other]


@inner_kernel
def _best_pair(scores: Floats) -> tuple[int, int]:
    """Return the row and the column of the highest score in a symmetric matrix, the lower first."""
    row, highest = signed(0), NEVER
    for one in range(len(scores)):
        peaks = load(scores, (one, 0), LANES)
        for first in range(LANES, one, LANES):
            peaks = maximum(peaks, load(scores, (one, first), LANES))
        row, highest = one if simd.largest(peaks) > highest else row, max(simd.largest(peaks), highest)
    column, highest = signed(0), NEVER
    for first in range(0, len(scores), LANES):
        column, highest = simd.keep_best(load(scores, (row, first), LANES), first, column, highest)
    return min(row, column), max(row, column)


@kernel
def merge_all(groups: Groups, weights: Doubles) -> tuple[Longs, Doubles]:
    """Merge the two most alike groups, in place, until one is left. Tiny groups go first.

    Return a row (kept, merged, whether one was too small) for each merger, and the traits of the last few.
    """
    count, sizes, left = groups.overlap.shape[1], groups.sizes, 0
    for size in sizes:
        left += size > 0
    least = max(_LEAST_SHARE * sizes.sum(), _FEWEST_USES)
    mergers, merged_traits = np.empty((left - 1, 3), np.int64), np.empty((left - 1, MERGER_TRAITS))
    scores, traits = zero_rows(count, count), zero_rows(signed(PAIR_TRAITS), signed(LANES))
    changed = np.arange(count)
    for step in range(left - 1):
        for group in changed:
            _score_mergers(groups, signed(group), weights, least, traits, scores)
        kept, merged = _best_pair(scores)
        if left - step <= MOST_SENSES:
            _describe_merger(groups, kept, merged, traits, merged_traits[step])
        mergers[step, 0], mergers[step, 1], mergers[step, 2] = (
            kept,
            merged,
            min(sizes[kept], sizes[merged]) < least,
        )
        join(groups, kept, merged)
        changed = mergers[step, :2]
    return mergers, merged_traits


@kernel
def keep_last_mergers(
    clusters: Groups, weights: Doubles, groups: Longs, traits: Doubles, is_division: Bools
) -> None:
    """Merge one word's clusters, and record the last MOST_SENSES levels.

    groups[cluster, n] becomes the cluster's group when n + 1 are left. traits[n] describes the merger that
    left them, and is_division[n] says that both of its groups were large enough to be senses.
    """
    mergers, merged_traits = merge_all(clusters, weights)
    current = np.arange(len(groups))
    for level in range(MOST_SENSES):
        for cluster in range(len(groups)):
            groups[cluster, level] = cluster
    for step in range(len(mergers)):
        level = len(mergers) - 1 - step
        for cluster in range(len(groups)):
            if current[cluster] == mergers[step, 1]:
                current[cluster] = mergers[step, 0]
            if level < MOST_SENSES:
                groups[cluster, level] = current[cluster]
        if level < MOST_SENSES - 1:
            is_division[level] = not mergers[step, 2]
            for trait in range(MERGER_TRAITS):
                traits[level, trait] = merged_traits[step, trait]
