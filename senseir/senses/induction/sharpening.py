"""Sharpening a word's clusters with their cues, by the Bayesian method of Gale, Church and Yarowsky (1992).

Clusters that follow topics label the uses, and the labels give each cue log odds for each cluster. Each use
then moves to the cluster that its context vector and its cues together make likeliest. Its own cues and
context are left out of the counts that judge it, or it would only confirm its own label.
"""

import numpy as np

from senseir.arrays import Bytes, Doubles, Floats, Ints
from senseir.compiled import inner_kernel, kernel, signed, simd, unsigned
from senseir.compiled.simd import AXES, LANES, NEVER, load, store, zero_rows
from senseir.senses.induction.clustering import sum_contexts
from senseir.senses.induction.cue_counts import RecurringCues, count_cues
from senseir.senses.tagging.cues import COLUMNS, CUE_WEIGHTS, NO_CUE
from senseir.senses.tagging.evidence import STEPS_PER_NAT, USAGES

_UNIT_RATE, _RATE_POWER = 1e-4, 0.3
_TOPIC_WEIGHT = 6.0  # less than in tagging, so that a meaning without a topic of its own can gather its uses
_PRIOR_USES = 2  # added to each cluster's, so that a tiny one gets no huge odds
_LEAST_GAIN = 2.0  # in log likelihood, for a cue to be stored
_FRUGAL_GAIN, _FRUGAL_GAIN_PER_LOG_USE = -1.5, 1.25  # the same threshold in a large collection
_OWN_BONUS = 1e-4  # a tie leaves a use in its cluster


def cue_smoothing(rates: Doubles) -> Floats:
    """Return each 16-bit cue's pseudocount, which all clusters share. Common cues get more."""
    return np.asarray((rates / _UNIT_RATE) ** _RATE_POWER, np.float32)


@inner_kernel
def _count_use(numbers: Ints, use: int, cluster: int, change: int, counts: Floats) -> None:
    """Add `change` to a cluster's counts of a use's cues. A scalar store would stall the next vector load."""
    first = cluster - cluster % LANES
    changes = (simd.numbers_from(first) == cluster) * change
    for column in range(COLUMNS):
        cue = numbers[unsigned(use), column]
        store(counts, (cue, first), load(counts, (cue, first), LANES) + changes)


@inner_kernel
def _cosine_without(contexts: Floats, use: int, sums: Floats, cluster: int) -> np.float32:
    """Return the smoothed cosine of a use's context with the sum of the other contexts of its cluster."""
    product = squares = np.float32(0)
    for axis in range(0, sums.shape[1], AXES):
        context = load(contexts, (use, axis), AXES)
        others = load(sums, (cluster, axis), AXES) - context
        product, squares = product + simd.total(context * others), squares + simd.total(others * others)
    return np.float32(product / np.sqrt(squares + np.float32(1)))


@kernel
def sharpen(
    contexts: Floats, cues: RecurringCues, smoothing: Floats, clusters: Ints, counts: Floats, count: int
) -> None:
    """Move each use to the likeliest of `count` clusters, updating `clusters` and the `counts` of cues."""
    numbers, trusts = cues.numbers, np.zeros(len(counts), np.float32)
    for cue in range(1, len(counts)):
        trusts[cue] = 1 / smoothing[cues.keys[cue] & NO_CUE]
    sums, sizes = sum_contexts(contexts, clusters, count)
    scales, rarities = np.ones(counts.shape[1], np.float32), np.zeros(counts.shape[1], np.float32)
    for cluster in range(count):
        scales[cluster] = _TOPIC_WEIGHT / np.sqrt(simd.length(sums, cluster) ** 2 + 1)
        rarities[cluster] = len(clusters) / (sizes[cluster] + _PRIOR_USES)
    for use in range(len(clusters)):
        own, best, highest = clusters[use], signed(0), NEVER
        own_topic = _TOPIC_WEIGHT * _cosine_without(contexts, use, sums, own) + _OWN_BONUS
        _count_use(numbers, use, own, -1, counts)
        for first in range(0, count, LANES):
            scores = simd.products(contexts, use, sums, first, count) * load(scales, first, LANES)
            scores += (simd.numbers_from(first) == own) * (own_topic - scores)
            rarity = load(rarities, first, LANES)
            for column in range(COLUMNS):
                cue = numbers[unsigned(use), column]
                odds = 1 + load(counts, (cue, first), LANES) * rarity * trusts[unsigned(cue)]
                scores += CUE_WEIGHTS[column] * simd.rough_log(odds)
            best, highest = simd.keep_best(scores, first, best, highest)
        _count_use(numbers, use, best, 1, counts)
        clusters[use] = best


@kernel
def list_evidence(
    cues: RecurringCues, usages: Ints, smoothing: Floats, is_frugal: bool, keys: Ints, log_odds: Bytes
) -> int:
    """Write the key and log odds of each cue that depends on the usage, by a G-test. Return how many."""
    counts, tally, written = count_cues(cues, usages, signed(USAGES)), zero_rows(signed(1), signed(USAGES)), 0
    for usage in usages:
        tally[0, usage] += 1
    least_gain = _FRUGAL_GAIN + _FRUGAL_GAIN_PER_LOG_USE * np.log(len(usages)) if is_frugal else _LEAST_GAIN
    _, cue_keys, totals = cues
    for cue in range(1, len(counts)):
        seen, sizes = load(counts, (cue, 0), USAGES), load(tally, (0, 0), USAGES)
        expected = simd.maximum(sizes, 1) * (totals[cue] / len(usages))
        if simd.total(seen * simd.log(simd.maximum(seen, 1) / expected)) > least_gain:
            odds = 1 + len(usages) / smoothing[cue_keys[cue] & NO_CUE] * seen / (sizes + _PRIOR_USES)
            store(log_odds, (written, 0), simd.minimum(simd.rint(simd.log(odds) * STEPS_PER_NAT), 255))
            keys[written], written = cue_keys[cue], written + 1
    return written
