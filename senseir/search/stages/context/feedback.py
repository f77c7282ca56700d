"""Evidence from what the best of the first results have in common (pseudo-relevance feedback)."""

import numpy as np

from senseir.arrays import Floats, Ints, Longs
from senseir.compiled import inner_kernel, leaf_kernel, unsigned, vector_kernel
from senseir.search.evidence import MENTIONED, SHARED, TOPIC, TYPICAL
from senseir.search.stages.context.measuring import FIRST_WORD, LEADERS, TITLE_END, WORD_KEY, Measured
from senseir.search.stages.context.vectors import dot
from senseir.search.stages.context.vocabulary import VOTES, KeyedWords

FEEDBACK_DOCUMENTS = 8

FULL_TRUST = 16  # other candidates; a handful of results say little together

LEAST_LOG_WEIGHT = -6  # keeps the other documents' votes from being lost in rounding
LEAST_RARITY = 0.25  # so that the few words of a short document do not count as a full agreement


@leaf_kernel
def choose_feedback(scores: Floats, starts: Longs, weights: Floats) -> None:
    """Weight each query's best few documents by a softmax of their scores, so that a clear top hit dominates.

    `weights` starts as zeros.
    """
    for query in range(len(starts) - 1):
        first, end = starts[query], min(starts[query + 1], starts[query] + LEADERS)
        top, total = np.float32(0), 0.0
        for rank in range(min(FEEDBACK_DOCUMENTS, end - first)):
            best = -1
            for hit in range(first, end):
                if weights[hit] == 0 and (best < 0 or scores[hit] > scores[best]):
                    best = hit
            top = top if rank else scores[best]
            weights[best] = np.exp(max(scores[best] - top, LEAST_LOG_WEIGHT))
            total += weights[best]
        for hit in range(first, end):
            weights[hit] /= total


@inner_kernel
def _sum_votes(
    words: Ints, first: int, end: int, own: float, rarities: Floats, tallies: Floats
) -> tuple[float, float]:
    """Return the votes for some words, each times its rarity: all of them, and those of other documents."""
    every, others = np.float32(0), np.float32(0)
    for place in range(unsigned(first), unsigned(end)):
        key = unsigned(words[place, WORD_KEY])
        every += rarities[key] * tallies[key, VOTES]
        others += rarities[key] * max(tallies[key, VOTES] - np.float32(own), np.float32(0))
    return float(every), float(others)


@vector_kernel
def _weigh_feedback(
    starts: Longs, weights: Floats, directions: Floats, words: Ints, bounds: Longs, rarities: Floats,
    tallies: Floats, evidence: Floats,
) -> None:  # fmt: skip
    topic = np.empty(directions.shape[1], np.float32)
    for query in range(len(starts) - 1):
        hits, usual = range(starts[query], starts[query + 1]), LEAST_RARITY
        trust = min((len(hits) - 1) / FULL_TRUST, 1)
        for axis in range(len(topic)):
            topic[axis] = 0
        for hit in hits:
            if weights[hit]:
                for place in range(bounds[hit, FIRST_WORD], bounds[hit + 1, FIRST_WORD]):
                    tallies[words[place, WORD_KEY], VOTES] += weights[hit]
                    usual += weights[hit] * rarities[words[place, WORD_KEY]]
                for axis in range(unsigned(len(topic))):
                    topic[axis] += weights[hit] * directions[hit, axis]
        for hit in hits:
            own, middle, direction = weights[hit], bounds[hit, TITLE_END], directions[hit]
            title, title_by_others = _sum_votes(
                words, bounds[hit, FIRST_WORD], middle, own, rarities, tallies
            )
            text, text_by_others = _sum_votes(
                words, middle, bounds[hit + 1, FIRST_WORD], own, rarities, tallies
            )
            others = max(1 - own, 1e-4)
            evidence[hit, TYPICAL] = trust * np.sqrt((title + text) / usual)
            evidence[hit, SHARED] = trust * np.sqrt((title_by_others + text_by_others) / others / usual)
            evidence[hit, MENTIONED] = trust * np.sqrt(title_by_others / others)
            evidence[hit, TOPIC] = (
                trust * max(dot(direction, topic) - own * dot(direction, direction), 0) / others
            )
        for hit in hits:
            for place in range(bounds[hit, FIRST_WORD], bounds[hit + 1, FIRST_WORD] if weights[hit] else 0):
                tallies[words[place, WORD_KEY], VOTES] = 0


def weigh_feedback(measured: Measured, weights: Floats, keyed: KeyedWords) -> None:
    """Fill in the evidence from the feedback documents, which are the rows with a weight."""
    with keyed.tallies() as tallies:
        _weigh_feedback(
            measured.starts, weights, measured.directions, measured.words, measured.bounds, keyed.rarities,
            tallies, measured.evidence,
        )  # fmt: skip
