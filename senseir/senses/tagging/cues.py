"""Cues: what a context vector blurs. They are an occurrence's inflection, case and very neighbours.

A word nearly always has one sense per collocation (Yarowsky 1993), so cues tell senses apart where the topic
does not. A cue is a 16-bit number in one of the columns below. Its *key* adds the column's slot, so that
"river" before a word and "river" after it are different cues.
"""

import numpy as np

from senseir.arrays import Bools, Bytes, Ints, Longs, UInt16s
from senseir.compiled import inner_kernel, kernel, unsigned
from senseir.senses.corpus import TokenBatch
from senseir.senses.tagging.stretches import (
    BEGIN,
    DOCUMENT,
    DOCUMENT_BEGIN,
    DOCUMENT_END,
    END,
    PooledUses,
    Stretches,
    kernel_input,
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

# The lowest numbers are word ids. Rarer words hardly recur beside one word, and are no cues.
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


@inner_kernel
def _add_side(
    tokens: Ints, breaks: Bytes, position: int, step: int, room: int, cues: UInt16s, row: int
) -> None:
    """Write the two neighbours on one side, where the document has `room` more tokens."""
    side = int(step > 0)
    gap = min(breaks[unsigned(position + side)], SENTENCE) if room else SENTENCE
    first, second = FIRST_BREAK + gap, NO_CUE
    if gap < PUNCTUATION:
        first = _word_cue(tokens[unsigned(position + step)])
        if room > 1 and breaks[unsigned(position + step + side)] < SENTENCE:
            second = _word_cue(tokens[unsigned(position + 2 * step)])
    cues[unsigned(row), 2 + side], cues[unsigned(row), 4 + side] = first, second


@kernel
def _read_cues(
    tokens: Ints, shapes: Bytes, breaks: Bytes, starts: Longs, words: Ints, positions: Longs, bounds: Longs,
    of_place: Ints, wanted: Bools, cues: UInt16s, places: Longs,
) -> int:  # fmt: skip
    row = 0
    for stretch in range(len(bounds)):
        first, last = starts[bounds[stretch, DOCUMENT]], starts[bounds[stretch, DOCUMENT] + 1] - 1
        begin, end = bounds[stretch, DOCUMENT_BEGIN], bounds[stretch, DOCUMENT_END]
        for place in range(bounds[stretch, BEGIN], bounds[stretch, END]):
            word, position = words[unsigned(place)], positions[unsigned(place)]
            if (of_place[unsigned(place)] < 0) | (not wanted[unsigned(word)]):
                continue
            case = shapes[unsigned(position)] & CASE
            opens_sentence = position == first or breaks[unsigned(position)] >= SENTENCE
            cues[unsigned(row), 0] = FIRST_INFLECTION + (shapes[unsigned(position)] >> 2)
            cues[unsigned(row), 1] = NO_CUE if opens_sentence and case == CAPITALISED else FIRST_CASE + case
            _add_side(tokens, breaks, position, -1, position - first, cues, row)
            _add_side(tokens, breaks, position, 1, last - position, cues, row)
            for distance in range(1, _NEARBY_WORDS + 1):
                left = words[unsigned(place - distance)] if place - distance >= begin else word
                right = words[unsigned(place + distance)] if place + distance < end else word
                column = FIRST_NEARBY + 2 * distance - 2
                cues[unsigned(row), column] = NO_CUE if left == word else _word_cue(left)
                cues[unsigned(row), column + 1] = NO_CUE if right == word else _word_cue(right)
            places[unsigned(row)] = place
            row += 1
    return row


def read_cues(
    batch: TokenBatch, stretches: Stretches, uses: PooledUses, wanted: Bools, part: slice = slice(None)
) -> tuple[UInt16s, Longs]:
    """Return a row of cues for each chosen occurrence of the wanted words, and each row's place."""
    first, last, _ = part.indices(len(stretches.bounds))
    most = int(uses.counts[uses.firsts[first] : uses.firsts[last]].sum())
    cues, places = np.empty((most, COLUMNS), np.uint16), np.empty(most, np.int64)
    count = _read_cues(
        kernel_input(batch.words, np.int32), kernel_input(batch.shapes, np.uint8),
        kernel_input(batch.breaks, np.uint8), kernel_input(batch.starts, np.int64), stretches.words,
        stretches.positions, stretches.bounds[part], uses.of_place, np.append(wanted, False), cues, places,
    )  # fmt: skip
    return cues[:count], places[:count]
