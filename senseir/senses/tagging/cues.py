"""Cues: an occurrence's inflection, case and nearest neighbours, which its context vector leaves out.

A word nearly always has one sense per collocation (Yarowsky 1993), so cues tell senses apart where the topic
does not. A cue is a 16-bit number in one of the columns below. Its *key* adds the column's slot, so that
"river" before a word and "river" after it are different cues.
"""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Bytes, Ints, Longs, UInt16s, kernel_input
from senseir.compiled import inner_kernel, leaf_kernel, unsigned
from senseir.senses.corpus import TokenBatch
from senseir.senses.tagging.stretches import (
    BEGIN,
    DOCUMENT,
    DOCUMENT_BEGIN,
    DOCUMENT_END,
    END,
    PooledUses,
    Stretches,
)
from senseir.text.forms import CAPITALISED, CASE
from senseir.text.gaps import PUNCTUATION, SENTENCE

WRITTEN, LEFT, RIGHT, SECOND_LEFT, SECOND_RIGHT, NEARBY = range(6)
"""The slots. NEARBY holds the closest content words on both sides, in no order."""

_NEARBY_WORDS = 4  # on each side
FIRST_NEARBY = 6  # from this column on, they stand left and right in turn, the closest first
SLOTS = (WRITTEN, WRITTEN, LEFT, RIGHT, SECOND_LEFT, SECOND_RIGHT, *[NEARBY] * 2 * _NEARBY_WORDS)
CUE_WEIGHTS = (1.0, 1.0, 1.0, 1.0, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.3, 0.3, 0.3, 0.3)
"""What each column's evidence counts for. Cues that are further away also depend more on each other."""

TOPIC_WEIGHT = 13.0
"""What a cosine of 1 between a context vector and a cluster counts for, in nats."""

COLUMNS = len(SLOTS)
CUE_BITS = 16
KEYS = (NEARBY + 1) << CUE_BITS

# Lower numbers are word ids. A word with a higher id is too rare to be a useful cue.
FIRST_INFLECTION = 0xFF00
FIRST_CASE = 0xFF40
FIRST_BREAK = 0xFF50
NO_CUE = 0xFFFF


@inner_kernel
def cue_key(column: int, cue: int) -> int:
    return SLOTS[column] << CUE_BITS | int(cue)


@inner_kernel
def _word_cue(word: int) -> int:
    return word if 0 <= word < FIRST_INFLECTION else NO_CUE


class _Tokens(NamedTuple):
    """The arrays of a TokenBatch."""

    words: Ints
    shapes: Bytes
    breaks: Bytes
    starts: Longs


@inner_kernel
def _neighbours(tokens: _Tokens, position: int, step: int, available: int) -> tuple[int, int]:
    """Return the cues one and two tokens away on one side, where `available` tokens of the document lie."""
    side = int(step > 0)
    gap = min(tokens.breaks[unsigned(position + side)], SENTENCE) if available else SENTENCE
    first, second = FIRST_BREAK + gap, NO_CUE
    if gap < PUNCTUATION:
        first = _word_cue(tokens.words[unsigned(position + step)])
        if available > 1 and tokens.breaks[unsigned(position + step + side)] < SENTENCE:
            second = _word_cue(tokens.words[unsigned(position + 2 * step)])
    return first, second


@leaf_kernel
def _read_cues(
    tokens: _Tokens, stretches: Stretches, of_place: Ints, wanted: Bools, cues: UInt16s, places: Longs
) -> int:
    count, words, bounds = 0, stretches.words, stretches.bounds
    for stretch in range(len(bounds)):
        document, begin, end = (
            bounds[stretch, DOCUMENT],
            bounds[stretch, DOCUMENT_BEGIN],
            bounds[stretch, DOCUMENT_END],
        )
        first, last = tokens.starts[document], tokens.starts[document + 1] - 1
        first_row = count
        for place in range(unsigned(bounds[stretch, BEGIN]), unsigned(bounds[stretch, END])):
            places[unsigned(count)] = place  # overwritten if it is not wanted, which needs no branch
            count += (of_place[place] >= 0) & wanted[unsigned(words[place])]
        for row in range(unsigned(first_row), unsigned(count)):
            place = places[row]
            word, position = words[unsigned(place)], stretches.positions[unsigned(place)]
            shape = tokens.shapes[unsigned(position)]
            opens_sentence = (position == first) | (tokens.breaks[unsigned(position)] >= SENTENCE)
            cues[row, 0] = FIRST_INFLECTION + (shape >> 2)
            cues[row, 1] = (
                NO_CUE if opens_sentence & (shape & CASE == CAPITALISED) else FIRST_CASE + (shape & CASE)
            )
            cues[row, 2], cues[row, 4] = _neighbours(tokens, position, -1, position - first)
            cues[row, 3], cues[row, 5] = _neighbours(tokens, position, 1, last - position)
            for distance in range(1, _NEARBY_WORDS + 1):
                left = words[unsigned(place - distance if place - distance >= begin else place)]
                right = words[unsigned(place + distance if place + distance < end else place)]
                column = FIRST_NEARBY + 2 * distance - 2
                cues[row, column] = NO_CUE if left == word else _word_cue(left)
                cues[row, column + 1] = NO_CUE if right == word else _word_cue(right)
    return count


def read_cues(
    batch: TokenBatch, stretches: Stretches, uses: PooledUses, wanted: Bools, part: slice = slice(None)
) -> tuple[UInt16s, Longs]:
    """Return a row of cues for each chosen occurrence of the wanted words, and its place in `stretches`."""
    first, last, _ = part.indices(len(stretches.bounds))
    most = int(uses.counts[uses.firsts[first] : uses.firsts[last]].sum())
    cues, places = np.empty((most, COLUMNS), np.uint16), np.empty(most + 1, np.int64)
    shapes, breaks = kernel_input(batch.shapes, np.uint8), kernel_input(batch.breaks, np.uint8)
    tokens = _Tokens(
        kernel_input(batch.words, np.int32), shapes, breaks, kernel_input(batch.starts, np.int64)
    )
    some = stretches._replace(bounds=stretches.bounds[part])
    count = _read_cues(tokens, some, uses.of_place, np.append(wanted, False), cues, places)
    return cues[:count], places[:count]
