"""From a word's fine clusters to the few senses that people see.

Clusters follow topics, and a word with one meaning can occur in many: "19th century" stands in texts on
music and on trade. What gives it away is that its own neighbours stay the same. So the most alike groups of
clusters merge, judged by their topics and their cues, and the word keeps several senses only if two of its
groups differ by more than the groups of a word with one meaning do.
"""

import numpy as np

from senseir.arrays import Doubles, Longs
from senseir.compiled import inner_kernel, kernel, signed
from senseir.senses.induction.overlap import (
    ADJACENT,
    CLOSE_TOPIC,
    NEIGHBOUR_TOPIC,
    VIEWS,
)
from senseir.senses.tagging.evidence import USAGES

MOST_SENSES = USAGES
_LEAST_SHARE = 0.005
_FEWEST_USES = 4
_USUAL_OVERLAP, _USUAL_OVERLAP_WEIGHT = 0.03, 0.1  # assumed where few cues recur
_SMALL = 0.01  # keeps a ratio of two overlaps near zero from being noise
_FAINT = 0.1  # added to a likeness before its logarithm is taken
_ALWAYS = 1e3  # a likeness above all others

SET_PHRASE, SMALLER_SIZE, DOUBT = range(VIEWS, VIEWS + 3)
PAIR_TRAITS = DOUBT + 1
"""Two groups' own traits: their likeness in each view, how much one rests on a set phrase, and its size."""

SAMPLE_SIZE, EARLIER_ODDS, CONSTANT = range(PAIR_TRAITS, PAIR_TRAITS + 3)
TRAITS = CONSTANT + 1
"""The word's traits follow them."""

_UNIT_GROUP, _UNIT_SAMPLE = 50, 1_000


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


@kernel
def word_traits(uses: int, earlier_odds: float) -> Doubles:
    """Return the traits with the word's own filled in. `earlier_odds` are the first sample's log odds."""
    traits = np.zeros(TRAITS)
    traits[SAMPLE_SIZE], traits[EARLIER_ODDS], traits[CONSTANT] = np.log(uses / _UNIT_SAMPLE), earlier_odds, 1
    return traits


@inner_kernel
def _weighted(traits: Doubles, weights: Doubles) -> float:
    total = 0.0
    for trait in range(TRAITS):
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
def merge_all(
    overlap: Doubles, cluster_sizes: Longs, traits: Doubles, weights: Doubles
) -> tuple[Longs, Doubles]:
    """Merge the two most alike groups until one is left, using up `overlap`. Tiny groups go first.

    Return a row (kept, merged, whether one was too small) for each merger, and the two groups' traits.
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
    mergers, merged_traits = np.empty((left - 1, 3), np.int64), np.empty((left - 1, TRAITS))
    kept = signed(-1)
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
        compare(overlap, sizes, kept, merged, traits)
        for trait in range(TRAITS):
            merged_traits[step, trait] = traits[trait]
        mergers[step, 0], mergers[step, 1], mergers[step, 2] = kept, merged, best > _ALWAYS / 2
        join(overlap, sizes, kept, merged)
    return mergers, merged_traits


@inner_kernel
def _number_usages(usages: Longs, sizes: Longs) -> None:
    """Replace each cluster's group, given by its first cluster, with a number from 0."""
    count = 0
    for cluster in range(len(usages)):
        is_first = usages[cluster] == cluster
        usages[cluster] = (count if sizes[cluster] else 0) if is_first else usages[usages[cluster]]
        count += is_first and sizes[cluster] > 0


@kernel
def group_clusters(
    overlap: Doubles,
    sizes: Longs,
    of_word: Doubles,
    same_sense: Doubles,
    ambiguous: Doubles,
    most: int,
    groups: Longs,
    usages: Longs,
) -> float:
    """Fill `groups` with the first cluster of each cluster's sense, supposing that the word is ambiguous.

    Return the log odds that it is, which are those of the two most distinct groups. `same_sense` weighs two
    groups' traits into the log odds that they are one sense of an ambiguous word.
    """
    mergers, traits = merge_all(overlap, sizes, of_word, same_sense)
    for cluster in range(len(groups)):
        groups[cluster] = usages[cluster] = cluster
    log_odds, is_cut = -np.inf, False
    for step in range(len(mergers)):
        left = len(mergers) + 1 - step
        if not mergers[step, 2] and left <= most:
            log_odds = max(log_odds, _weighted(traits[step], ambiguous))
            is_cut |= left == 2 or _weighted(traits[step], same_sense) < 0
        for cluster in range(0 if is_cut else len(groups)):
            groups[cluster] = mergers[step, 0] if groups[cluster] == mergers[step, 1] else groups[cluster]
            usages[cluster] = groups[cluster] if left > most else usages[cluster]
    _number_usages(usages, sizes)
    return log_odds
