"""Finding the written forms within a few edits of a word, ignoring case and accents.

Forms are bucketed by first letter, last letter and length, so a search reads only a few buckets. Each form
has two signatures: the hashed set of its letters, and that of its pairs of adjacent letters. An edit adds and
removes at most one letter and two pairs, which rules out nearly every form before its distance is computed.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Ints, Longs, UInts
from senseir.compiled import inner_kernel, kernel, leaf_kernel, prefetch, signed, unsigned
from senseir.storage.segment.postings import addresses, view
from senseir.text.characters import decode
from senseir.text.folding import fold, spelling
from senseir.text.strings import pack, unpack

LONGEST_WORD = 40  # letters

_FOLDED_POINTS = 0x2020  # the alphabets that have case or accents, and the curly apostrophe
_TOO_LONG = LONGEST_WORD + 3  # a form this long is more than two edits from any word
_LETTERS, _LENGTHS = 32, _TOO_LONG + 1  # buckets; letters are hashed
_USUAL_CANDIDATES = 4_096  # the size of a buffer, which is enlarged if they do not fit


class SpellingIndex(NamedTuple):
    packed: Bytes
    offsets: UInts
    counts: Ints  # of each form's uses
    starts: UInts  # where each bucket starts in the arrays below
    forms: UInts
    letter_sets: UInts
    pair_sets: UInts


class NearForms(NamedTuple):
    strings: list[str]
    segments: Longs
    forms: Longs  # numbers within the segments
    counts: Longs


@cache
def _folding() -> UInts:
    """Return the folded letter of each code point, or 0 for a mark that is ignored."""
    after_a_letter = "\0".join("q" + chr(point) for point in range(1, _FOLDED_POINTS))
    folded = fold(spelling(after_a_letter)).split("\0")
    return np.array([0, *(ord(pair[1:2] or "\0") for pair in folded)], np.uint32)


@inner_kernel
def _read(packed: Bytes, at: int, end: int, folding: UInts, letters: Ints) -> int:
    """Write a string's folded letters to a buffer, and return their number."""
    size = 0
    while at < end and size < _TOO_LONG:
        point, at = decode(packed, at)
        point = signed(folding[unsigned(point)]) if point < len(folding) else point
        letters[unsigned(size)] = point
        size += point != 0
    return size


@inner_kernel
def _signatures(letters: Ints, size: int) -> tuple[int, int]:
    """Return bit sets of the letters and their pairs. Pairs are unordered, so a transposition changes two."""
    letter_set = pair_set = before = 0
    for place in range(unsigned(size)):
        hashed = (signed(letters[place]) * 0x9E3779B1 >> 7 & 0xFFFF) ** 2 >> 9
        letter_set |= 1 << (letters[place] & 31)
        pair_set |= 1 << ((hashed + before) & 31)
        before = hashed
    return letter_set, pair_set | 1 << (before & 31)


@inner_kernel
def _bucket(first: int, last: int, size: int) -> int:
    return (first % _LETTERS * _LETTERS + last % _LETTERS) * _LENGTHS + size


@kernel
def _bucketed(packed: Bytes, offsets: UInts, folding: UInts) -> tuple[UInts, UInts, UInts, UInts]:
    count, letters = len(offsets) - 1, np.zeros(_TOO_LONG, np.int32)
    unsorted, ordered = np.empty((count, 3), np.uint32), np.empty((3, count), np.uint32)
    starts = np.zeros(_LETTERS * _LETTERS * _LENGTHS + 1, np.uint32)
    for form in range(count):
        size = _read(packed, signed(offsets[form]), signed(offsets[form + 1]) - 1, folding, letters)
        unsorted[form, 0] = _bucket(signed(letters[0]), signed(letters[max(size - 1, 0)]), size)
        unsorted[form, 1], unsorted[form, 2] = _signatures(letters, size)
        starts[unsorted[form, 0]] += 1
    # A counting sort. Each bucket is filled from its end, which leaves its start in `starts`.
    for bucket in range(1, len(starts)):
        starts[bucket] += starts[bucket - 1]
    for form in range(count):
        starts[unsorted[form, 0]] -= 1
        place = starts[unsorted[form, 0]]
        ordered[0, place], ordered[1, place], ordered[2, place] = form, unsorted[form, 1], unsorted[form, 2]
    return starts, ordered[0], ordered[1], ordered[2]


def spelling_index(packed: Bytes, offsets: UInts, counts: Ints) -> SpellingIndex:
    return SpellingIndex(packed, offsets, counts, *_bucketed(packed, offsets, _folding()))


@inner_kernel
def _distance(word: Ints, size: int, other: Ints, other_size: int) -> int:
    """Return the optimal string alignment distance, by the bit-parallel method of Hyyrö (2003)."""
    rises, falls, same, earlier_matches, distance = -1, 0, 0, 0, size
    for column in range(unsigned(other_size)):
        matches = 0
        for row in range(unsigned(size)):
            matches |= signed(word[row] == other[column]) << signed(row)
        swaps = (~same & matches) << 1 & earlier_matches
        same = ((matches & rises) + rises ^ rises) | matches | falls | swaps
        grows, shrinks = (falls | ~(same | rises)) << 1 | 1, (same & rises) << 1
        distance += (grows >> size & 1) - (shrinks >> size & 1)
        rises, falls, earlier_matches = shrinks | ~(same | grows), same & grows, matches
    return distance


@inner_kernel
def _bit_count(bits: int) -> int:
    """Count the set bits. The compiler makes this loop one instruction."""
    count = 0
    while bits:
        bits, count = bits & (bits - 1), count + 1
    return count


@inner_kernel
def _is_within(own: int, other: int, most: int, growth: int) -> bool:
    """Say whether one bit set can become the other by at most `most` removals and `most` additions.

    `growth` is the change in length. An insertion removes one member fewer, and a deletion adds one fewer.
    """
    removed, added = _bit_count(own & ~other), _bit_count(other & ~own)
    return max(removed + max(growth, 0), added - min(growth, 0)) <= most


@inner_kernel
def _index_of(table: Longs, segment: int) -> SpellingIndex:
    return SpellingIndex(
        view(table, segment, 0, np.uint8),
        view(table, segment, 1, np.uint32),
        view(table, segment, 2, np.int32),
        view(table, segment, 3, np.uint32),
        view(table, segment, 4, np.uint32),
        view(table, segment, 5, np.uint32),
        view(table, segment, 6, np.uint32),
    )


@leaf_kernel
def _scan(table: Longs, word: Ints, edits: int, ends: int, candidates: Longs) -> int:
    """Write segment << 32 | form for each form with near signatures. Count even those that overflow.

    It tries `ends` pairs of a first and a last letter: the word's own, and then those that differ in one.
    """
    (letter_set, pair_set), count = _signatures(word, len(word)), 0
    for segment in range(len(table)):
        index = _index_of(table, segment)
        for turn in range(1, ends + 1):
            first, last = word[0] + (turn >> 1) * (turn & 1), word[-1] + (turn >> 1) * (~turn & 1)
            for growth in range(max(-edits, 1 - len(word)), edits + 1):
                bucket = _bucket(first, last, len(word) + growth)
                for place in range(unsigned(index.starts[bucket]), unsigned(index.starts[bucket + 1])):
                    letters = signed(index.letter_sets[place])
                    if (
                        _bit_count(letter_set ^ letters) <= 2 * edits - abs(growth)  # the quickest test
                        and _is_within(letter_set, letters, edits, growth)
                        and _is_within(pair_set, signed(index.pair_sets[place]), 2 * edits, growth)
                    ):
                        candidates[min(count, len(candidates) - 1)] = segment << 32 | signed(
                            index.forms[place]
                        )
                        count += 1
    return count


@kernel
def _near(table: Longs, typed: Bytes, folding: UInts, edits: int, same_ends: bool) -> tuple[Bytes, Longs]:
    word, other = np.empty(_TOO_LONG, np.int32), np.empty(_TOO_LONG, np.int32)
    size = _read(typed, signed(0), len(typed) - 1, folding, word)
    ends, candidates = 1 if same_ends or not edits else 2 * _LETTERS - 1, np.empty(0, np.int64)
    count = _USUAL_CANDIDATES if 0 < size <= LONGEST_WORD else 0
    while count > len(candidates):
        candidates = np.empty(count, np.int64)
        count = _scan(table, word[:size], edits, ends, candidates)
    # Reading a form takes two dependent loads, so prefetch each level for all candidates at once.
    for place in range(count):
        prefetch(_index_of(table, candidates[place] >> 32).offsets, candidates[place] & 0xFFFFFFFF)
    total = 0
    for place in range(count):
        index, form = _index_of(table, candidates[place] >> 32), candidates[place] & 0xFFFFFFFF
        prefetch(index.packed, signed(index.offsets[form]))
        total += signed(index.offsets[form + 1]) - signed(index.offsets[form])
    written, found, written_size, kept = np.empty(total, np.uint8), np.empty((count, 3), np.int64), 0, 0
    for place in range(count):
        index, form = _index_of(table, candidates[place] >> 32), candidates[place] & 0xFFFFFFFF
        start, end = signed(index.offsets[form]), signed(index.offsets[form + 1])
        length = _read(index.packed, start, end - 1, folding, other)
        kept_ends = (word[0] == other[0]) + (word[size - 1] == other[length - 1]) if length else 0
        if kept_ends > same_ends and _distance(word, size, other, length) <= edits:
            found[kept, 0], found[kept, 1], found[kept, 2] = candidates[place] >> 32, form, index.counts[form]
            for at in range(start, end):
                written[written_size + at - start] = index.packed[at]
            written_size, kept = written_size + end - start, kept + 1
    return written[:written_size], found[:kept]


class NearSpellings:
    """Searches the indexes of all segments in one call."""

    def __init__(self, indexes: Sequence[SpellingIndex]) -> None:
        self._indexes = indexes  # keeps the arrays alive, since the table has only their addresses
        self._table = np.array([*map(addresses, indexes)], np.int64).reshape(
            -1, 2 * len(SpellingIndex._fields)
        )

    def find(self, word: str, edits: int, same_ends: bool = False) -> NearForms:
        """Return the forms within 0, 1 or 2 edits that keep the word's first or last letter, or both.

        A transposition is one edit. From three letters on, one edit cannot change both ends.
        """
        typed = pack([word.replace("\0", " ").encode(errors="replace").decode()])
        written, found = _near(self._table, typed, _folding(), edits, same_ends)
        return NearForms(unpack(written), found[:, 0], found[:, 1], found[:, 2])
