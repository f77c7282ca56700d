"""Sharpening a word's clusters with their cues, by the Bayesian method of Gale, Church and Yarowsky (1992).

Clusters that follow topics label the uses, and the labels give each cue log odds for each cluster. Each use
then moves to the cluster that its context vector and its cues together make likeliest. Its own cues and
context are left out of the counts that judge it, or it would only confirm its own label.
"""

import numpy as np

from senseir.arrays import Bytes, Doubles, Floats, Ints, Longs
from senseir.compiled import inner_kernel, kernel, signed, unsigned, vector_kernel
from senseir.senses.induction.clustering import dot_products, sum_contexts
from senseir.senses.induction.cue_counts import RecurringCues, count_cues
from senseir.senses.tagging.cues import COLUMNS, CUE_WEIGHTS, NO_CUE
from senseir.senses.tagging.evidence import STEPS_PER_NAT, USAGES

_UNIT_RATE, _RATE_POWER = 1e-4, 0.3
_TOPIC_WEIGHT = 6.0  # less than in tagging, so that a meaning without a topic of its own can gather its uses
_PRIOR_USES = 2  # added to each cluster's, so that a tiny one gets no huge odds
_LEAST_GAIN = 2.0  # in log likelihood, for a cue to be stored
_FRUGAL_GAIN, _FRUGAL_GAIN_PER_LOG_USE = -1.5, 1.25
_ONE_AS_BITS, _NATS_PER_BIT = 127 << 23, float(np.log(2) / 2**23)


def cue_smoothing(rates: Doubles) -> Floats:
    """Return, for each 16-bit cue, how many imagined uses spread it evenly. Common words say less."""
    return np.asarray((rates / _UNIT_RATE) ** _RATE_POWER, np.float32)


@inner_kernel
def _rough_log(value: np.float32) -> np.float32:
    """Return log(value) / _NATS_PER_BIT, within 0.06 nats. A float's bits are nearly its logarithm."""
    return np.float32(np.int32(np.float32(value).view(np.int32) - _ONE_AS_BITS))


@inner_kernel
def _count_use(cues: RecurringCues, use: int, cluster: int, change: int, counts: Floats) -> None:
    for column in range(COLUMNS):
        if cues.numbers[unsigned(use), column] >= 0:
            counts[unsigned(cues.numbers[unsigned(use), column]), unsigned(cluster)] += change


@vector_kernel
def sharpen(
    contexts: Floats, cues: RecurringCues, smoothing: Floats, rounds: int, clusters: Longs, counts: Floats
) -> None:
    """Move the uses between clusters, changing `clusters` and their `counts` of cues in place."""
    count = counts.shape[1]
    scores, squares = np.empty(count, np.float32), np.empty(count, np.float32)
    scales, rarities = np.empty(count, np.float32), np.empty(count, np.float32)
    for _ in range(rounds):
        sums, sizes = sum_contexts(contexts, clusters, count)
        for cluster in range(count):
            dot_products(sums, cluster, sums[cluster:], signed(1), squares[cluster:])
            scales[cluster] = _TOPIC_WEIGHT / np.sqrt(squares[cluster] + 1)
            rarities[cluster] = len(clusters) / (sizes[cluster] + _PRIOR_USES)
        for use in range(len(clusters)):
            own = clusters[use]
            dot_products(contexts, use, sums, count, scores)
            without_use = (scores[own] - 1) / np.sqrt(max(squares[own] - 2 * scores[own] + 1, 0) + 1)
            for cluster in range(unsigned(count)):
                scores[cluster] *= scales[cluster]
            scores[own] = _TOPIC_WEIGHT * without_use
            _count_use(cues, use, own, -1, counts)
            for column in range(COLUMNS):
                if cues.numbers[use, column] >= 0:
                    cue = unsigned(cues.numbers[use, column])
                    trust = np.float32(1) / smoothing[unsigned(cues.keys[cue] & NO_CUE)]
                    weight = np.float32(CUE_WEIGHTS[column] * _NATS_PER_BIT)
                    for cluster in range(unsigned(count)):
                        odds = np.float32(1) + counts[cue, cluster] * rarities[cluster] * trust
                        scores[cluster] += weight * _rough_log(odds)
            best, highest = own, scores[own]
            for cluster in range(count):
                score = scores[unsigned(cluster)]
                best, highest = (cluster, score) if score > highest else (best, highest)
            _count_use(cues, use, best, 1, counts)
            clusters[use] = best


@kernel
def list_evidence(
    cues: RecurringCues, usages: Longs, smoothing: Floats, is_frugal: bool, keys: Ints, log_odds: Bytes
) -> int:
    """Write a row for each cue whose spread over the uses' usages is clearly not chance. Return how many."""
    counts, sizes, written = count_cues(cues, usages, signed(USAGES)), np.zeros(USAGES), 0
    for usage in usages:
        sizes[usage] += 1
    least_gain = _FRUGAL_GAIN + _FRUGAL_GAIN_PER_LOG_USE * np.log(len(usages)) if is_frugal else _LEAST_GAIN
    for cue in range(len(counts)):
        gain = 0.0
        for usage in range(USAGES):
            if counts[cue, usage]:
                gain += counts[cue, usage] * np.log(
                    counts[cue, usage] * len(usages) / (cues.totals[cue] * sizes[usage])
                )
        if gain > least_gain:
            trust = len(usages) / smoothing[cues.keys[cue] & NO_CUE]
            for usage in range(USAGES):
                odds = 1 + trust * counts[cue, usage] / (sizes[usage] + _PRIOR_USES)
                log_odds[written, usage] = min(signed(np.log(odds) * STEPS_PER_NAT + 0.5), 255)
            keys[written] = cues.keys[cue]
            written += 1
    return written
