"""The words right beside a use. They change with a word's sense, and hardly with its topic."""

import numpy as np

from senseir.arrays import Bytes, Doubles, Int8s, Ints, Longs, UInt16s
from senseir.compiled import kernel
from senseir.senses.corpus import NO_CLUSTER, UNKNOWN, TokenBatch, Vocabulary
from senseir.senses.tagging.stretches import BEGIN, DOCUMENT, END, Stretches, Uses
from senseir.text.strings import frozen

_OFFSETS = (-2, -1, 1, 2)
_OFFSET_WEIGHTS = (0.4, 1.0, 1.0, 0.4)
NEIGHBOUR_BYTES = 2 * len(_OFFSETS)
_NO_WORD = 0xFFFF
_EXACT_IDS = 2**15  # rarer words share the other 16-bit ids

# In nats. "The" says next to nothing, and all words under one in 8,000 say as much as each other.
_LEAST_SURPRISE, _FULL_SURPRISE = 2.0, 9.0
_SET_PHRASE = 0.02  # of the uses; beyond this, one collocation must not drown out the rest
_UNIT = 2.0**12  # weights are whole numbers of 1 / _UNIT, so that the order of the uses does not matter


@kernel
def _neighbours(
    tokens: Ints, starts: Longs, positions: Longs, bounds: Longs, of_place: Ints, count: int
) -> UInt16s:
    neighbours = np.empty((count, len(_OFFSETS)), np.uint16)
    for stretch in range(len(bounds)):
        first, last = starts[bounds[stretch, DOCUMENT]], starts[bounds[stretch, DOCUMENT] + 1]
        for place in range(bounds[stretch, BEGIN], bounds[stretch, END]):
            for slot in range(len(_OFFSETS) if of_place[place] >= 0 else 0):
                position = positions[place] + _OFFSETS[slot]
                word = tokens[position] if first <= position < last else UNKNOWN
                folded = min(word, _EXACT_IDS + word % (_NO_WORD - _EXACT_IDS))
                neighbours[of_place[place], slot] = _NO_WORD if word == UNKNOWN else folded
    return neighbours


def with_neighbours(contexts: Int8s, batch: TokenBatch, stretches: Stretches, uses: Uses) -> Int8s:
    """Append NEIGHBOUR_BYTES to each use's row. They are its last occurrence's: the first may be a title."""
    tokens, starts = (
        frozen(np.ascontiguousarray(batch.words, np.int32).view()),
        np.array(batch.starts, np.int64),
    )
    found = _neighbours(tokens, starts, stretches.positions, stretches.bounds, uses.of_place, len(contexts))
    return np.hstack([contexts, found.view(np.int8)])


def neighbour_weights(vocabulary: Vocabulary) -> Doubles:
    """Return how much it says, from 0 to 1, that two uses have the neighbour with this 16-bit id."""
    rates = vocabulary.frequencies[:_EXACT_IDS].clip(1) / max(vocabulary.token_count, 1)
    weights = np.ones(_NO_WORD + 1)
    weights[: len(rates)] = np.interp(-np.log(rates), [_LEAST_SURPRISE, _FULL_SURPRISE], [0, 1]) ** 2
    weights[_NO_WORD] = 0
    return weights


@kernel
def shared_neighbours(
    neighbours: UInt16s, clusters: Bytes, count: int, weights: Doubles, rows: Ints
) -> Doubles:
    """For each two of a word's clusters, sum the weights of what pairs of their uses have in common.

    `rows` is working space: a zero for each weight, left as it was found.
    """
    shared = np.zeros((count, count))
    tallies = np.zeros((len(clusters) + 1, count + 1), np.int32)  # by neighbour; the last column is the total
    for slot in range(len(_OFFSETS)):
        distinct = 0
        for use in range(len(clusters)):
            word = neighbours[use, slot]
            if clusters[use] != NO_CLUSTER and weights[word]:
                if not rows[word]:
                    distinct += 1
                    rows[word] = distinct
                tallies[rows[word], clusters[use]] += 1
                tallies[rows[word], count] += 1
        for use in range(len(clusters)):
            word = neighbours[use, slot]
            row, rows[word] = rows[word], 0
            if tallies[row, count] > 1:
                damping = np.sqrt(1 + tallies[row, count] / len(clusters) / _SET_PHRASE)
                weight = np.rint(weights[word] * _OFFSET_WEIGHTS[slot] / damping * _UNIT) / _UNIT
                for one in range(count):
                    for other in range(count if tallies[row, one] else 0):
                        shared[one, other] += (
                            weight * tallies[row, one] * (tallies[row, other] - (one == other))
                        )
            for column in range(count + 1 if row else 0):
                tallies[row, column] = 0
    return shared
