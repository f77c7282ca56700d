"""Finding the strings within a few edits of a word, in any case and with any accents.

An edit adds at most one letter and removes at most one. So comparing lengths and sets of letters rules out
nearly every string, and the distance is computed for the rest.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Ints, Longs, UInts
from senseir.compiled import inner_kernel, kernel, signed, unsigned
from senseir.text.characters import decode
from senseir.text.folding import fold, spelling
from senseir.text.strings import offsets_of, pack

LONGEST_WORD = 40  # letters

_FOLDED_POINTS = 0x2020  # the alphabets that have case or accents, and the curly apostrophe
_ROOM = LONGEST_WORD + 3  # strings this long are more than two edits from any word
_BLOCK = 64


class Strings(NamedTuple):
    packed: Bytes
    offsets: UInts
    folding: UInts  # by code point: its plain letter, or 0 for a mark that is left out


class SpellingIndex(NamedTuple):
    strings: Strings
    order: Ints  # the strings' numbers, shortest first
    letter_sets: UInts  # in that order
    starts: Longs  # by length: the first place in that order


@cache
def _folding() -> UInts:
    after_a_letter = "\0".join("q" + chr(point) for point in range(1, _FOLDED_POINTS))
    folded = fold(spelling(after_a_letter)).split("\0")
    return np.array([0, *(ord(pair[1:2] or "\0") for pair in folded)], np.uint32)


@inner_kernel
def _read(strings: Strings, number: int, letters: Ints) -> tuple[int, int]:
    """Write a string's first folded letters. Return how many, and their set, in which some share a bit."""
    at, size, bits = signed(strings.offsets[unsigned(number)]), 0, 0
    while at < strings.offsets[unsigned(number + 1)] - 1 and size < _ROOM:
        point, at = decode(strings.packed, at)
        point = signed(strings.folding[unsigned(point)]) if point < len(strings.folding) else point
        if point:
            letters[unsigned(size)], size, bits = point, size + 1, bits | 1 << (point & 31)
    return size, bits


@kernel
def _describe(strings: Strings) -> tuple[Bytes, UInts]:
    count, letters = len(strings.offsets) - 1, np.empty(_ROOM, np.int32)
    lengths, letter_sets = np.empty(count, np.uint8), np.empty(count, np.uint32)
    for number in range(count):
        lengths[number], letter_sets[number] = _read(strings, number, letters)
    return lengths, letter_sets


def spelling_index(packed: Bytes, offsets: UInts) -> SpellingIndex:
    strings = Strings(packed, offsets, _folding())
    lengths, letter_sets = _describe(strings)
    order = lengths.argsort(kind="stable")
    starts = lengths[order].searchsorted(np.arange(_ROOM + 1, dtype=np.uint8))
    return SpellingIndex(strings, order.astype(np.int32), letter_sets[order], starts)


@inner_kernel
def _distance(word: Ints, other: Ints, cells: Ints, most: int) -> int:
    """Return the optimal string alignment distance, or any number above `most`. `cells` is scratch."""
    for column in range(len(other) + 1):
        cells[0, column] = column
    for row in range(1, len(word) + 1):
        cells[row, 0] = lowest = row
        for column in range(1, len(other) + 1):
            cost = cells[row - 1, column - 1] + (word[row - 1] != other[column - 1])
            cost = min(cost, cells[row - 1, column] + 1, cells[row, column - 1] + 1)
            if min(row, column) > 1 and (word[row - 1], word[row - 2]) == (
                other[column - 2],
                other[column - 1],
            ):
                cost = min(cost, cells[row - 2, column - 2] + 1)
            cells[row, column], lowest = cost, min(lowest, cost)
        if lowest > most:
            return lowest
    return signed(cells[len(word), len(other)])


@inner_kernel
def _has_at_most(bits: np.uint32, most: int) -> bool:
    """Clears the lowest bit up to four times without a branch, so that a loop over it uses SIMD."""
    for step in range(4):
        bits = np.uint32(bits & np.uint32(bits - np.uint32(step < most)))
    return bool(bits == 0)


@kernel
def _near(index: SpellingIndex, typed: Strings, edits: int) -> Longs:
    word, other, cells = (
        np.empty(_ROOM, np.int32),
        np.empty(_ROOM, np.int32),
        np.empty((_ROOM, _ROOM), np.int32),
    )
    size, own = _read(typed, 0, word)
    found, sets, bits = [signed(0)][:0], index.letter_sets, np.uint32(own)
    for length in range(max(size - edits, 1), size + edits + 1 if size <= LONGEST_WORD else 0):
        changes, end = 2 * edits - abs(length - size), index.starts[length + 1]
        for first in range(index.starts[length], end, _BLOCK):
            block, may_match = range(unsigned(first), unsigned(min(first + _BLOCK, end))), False
            for place in block:
                may_match |= _has_at_most(np.uint32(sets[place] ^ bits), changes)
            if not may_match:
                continue
            for place in block:
                if _has_at_most(np.uint32(sets[place] ^ bits), changes):
                    _read(index.strings, index.order[place], other)
                    if _distance(word[:size], other[:length], cells, edits) <= edits:
                        found.append(signed(index.order[place]))
    return np.array(found, np.int64)


def near(indexes: list[SpellingIndex], word: str, edits: int) -> list[Longs]:
    """Return the numbers of each index's strings within 0, 1 or 2 edits. Swapping two letters is one."""
    packed = pack([word.replace("\0", " ").encode(errors="replace").decode()])
    typed = Strings(packed, offsets_of(packed), _folding())
    return [_near(index, typed, edits) for index in indexes]
