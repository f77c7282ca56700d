"""The cues that recur among one word's uses, and how often each occurs in each of its clusters."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Doubles, Floats, Ints, UInt16s
from senseir.compiled import kernel, unsigned
from senseir.compiled.simd import zero_rows
from senseir.senses.corpus import Vocabulary
from senseir.senses.tagging.cues import COLUMNS, CUE_BITS, FIRST_INFLECTION, NO_CUE, cue_key

_RATE_OF_MARKS = 0.05  # inflections, cases and breaks count as about as common as "the"


class RecurringCues(NamedTuple):
    """The cues that a word's uses have more than once, numbered from 1. Number 0 stands for all others."""

    numbers: Ints  # (uses, COLUMNS)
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
    """Find and number the recurring cues. `scratch` has a zero for each key, before and afterwards."""
    numbers, count = np.empty(cues.shape, np.int32), 1
    keys, totals = np.empty(cues.size + 2, np.int32), np.empty(cues.size + 2, np.float32)
    keys[0], totals[0] = NO_CUE, 0
    for use in range(unsigned(len(cues))):
        for column in range(COLUMNS):
            numbers[use, column] = cue_key(column, cues[use, column])
            scratch[unsigned(numbers[use, column])] += cues[use, column] != NO_CUE
    for use in range(unsigned(len(cues))):
        for column in range(COLUMNS):
            # A key's cell holds its count until it is first seen here, and then its number, negated.
            key = unsigned(numbers[use, column])
            cell = scratch[key]
            keys[unsigned(count)], totals[unsigned(count)] = key, cell
            number = (cell > 1) * count + max(-cell, 0)
            numbers[use, column], scratch[key], count = number, -number, count + (cell > 1)
    for number in range(count):
        scratch[keys[number]] = 0
    return RecurringCues(numbers, keys[:count], totals[:count])


@kernel
def count_cues(cues: RecurringCues, clusters: Ints, count: int) -> Floats:
    """Return how often each cue occurs in each of `count` clusters. The rows are padded for SIMD."""
    numbers, counts = cues.numbers, zero_rows(len(cues.keys), count)
    for use in range(unsigned(len(clusters))):
        for column in range(COLUMNS):
            counts[unsigned(numbers[use, column]), unsigned(clusters[use])] += 1
    return counts
