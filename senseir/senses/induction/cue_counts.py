"""The cues that recur among one word's uses, and how often each stands with each of its clusters."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Doubles, Floats, Ints, Longs, UInt16s
from senseir.compiled import kernel, unsigned
from senseir.senses.corpus import Vocabulary
from senseir.senses.tagging.cues import COLUMNS, CUE_BITS, FIRST_INFLECTION, NO_CUE, cue_key

_RATE_OF_MARKS = 0.05  # inflections, cases and breaks count as about as common as "the"


class RecurringCues(NamedTuple):
    """The cues that a word's uses have more than once, numbered from 0."""

    numbers: Ints  # (uses, COLUMNS); -1 for a cue that does not recur
    keys: Ints
    totals: Floats  # how often each occurs


def cue_rates(vocabulary: Vocabulary) -> Doubles:
    """Return each 16-bit cue's share of the collection's tokens."""
    rates = np.full(2**CUE_BITS, _RATE_OF_MARKS)
    frequencies = vocabulary.frequencies[:FIRST_INFLECTION]
    rates[: len(frequencies)] = frequencies.clip(1) / max(vocabulary.token_count, 1)
    return rates


@kernel
def number_cues(cues: UInt16s, scratch: Ints) -> RecurringCues:
    """`scratch` has a zero for each key, and is left as it was found."""
    numbers = np.empty(cues.shape, np.int32)
    keys, totals, count = np.empty(cues.size, np.int32), np.empty(cues.size, np.float32), 0
    for use in range(unsigned(len(cues))):
        for column in range(COLUMNS):
            numbers[use, column] = cue_key(column, cues[use, column])
            scratch[unsigned(numbers[use, column])] += cues[use, column] != NO_CUE
    for use in range(unsigned(len(cues))):
        for column in range(COLUMNS):
            key = unsigned(numbers[use, column])
            if scratch[key] > 1:  # a count; from now on, -1 less the cue's number
                keys[count], totals[count], scratch[key] = key, scratch[key], -1 - count
                count += 1
            scratch[key] = min(scratch[key], 0)
            numbers[use, column] = -1 - scratch[key]
    for number in range(count):
        scratch[keys[number]] = 0
    return RecurringCues(numbers, keys[:count], totals[:count])


@kernel
def count_cues(cues: RecurringCues, clusters: Longs, count: int) -> Floats:
    """Return how often each cue occurs in each cluster, as a (cues, count) array."""
    counts = np.zeros((len(cues.keys) + 1, count), np.float32)
    for use in range(unsigned(len(clusters))):
        for column in range(COLUMNS):
            counts[unsigned(cues.numbers[use, column] + 1), unsigned(clusters[use])] += 1
    return counts[1:]
