"""Cutting documents into stretches, and pooling the occurrences of a word within each.

A stretch is a short document, or a passage of a long one.
"""

from itertools import pairwise
from typing import Any, NamedTuple, cast

import numpy as np

from senseir.arrays import Bools, Bytes, Doubles, Hashes, Ints, Longs, kernel_input
from senseir.compiled import inner_kernel, kernel, signed, unsigned
from senseir.senses.corpus import TokenBatch
from senseir.senses.settings import SenseSettings
from senseir.text.gaps import PASSAGE

BEGIN, END, DOCUMENT_BEGIN, DOCUMENT_END, DOCUMENT = range(5)
"""The columns of Stretches.bounds."""

MARKS = 256
"""Each stop word has a nonzero byte, its mark. Other words have the mark 0."""

_USES_AT_ONCE = 200_000
_SHORTEST_PASSAGE = 24  # places; a shorter one, such as a title, shares a stretch with the next


class Stretches(NamedTuple):
    """A batch without the tokens that windows skip. A *place* is an index into `words`."""

    words: Ints
    positions: Longs  # each place's index in the batch
    beside: Bytes  # for each place, the marks of the tokens to its left and right
    bounds: Longs  # a row for each stretch
    keys: Hashes


class PooledUses(NamedTuple):
    """A *use* is one occurrence of a word or, under one sense per discourse, all of them in a stretch."""

    of_place: Ints  # -1 where the place belongs to no chosen use
    words: Ints
    draws: Hashes  # a random number that depends on the seed, the document's id and the place in it
    counts: Ints  # of occurrences
    firsts: Longs  # stretch s has the uses firsts[s]:firsts[s + 1]

    def parts(self) -> list[slice]:
        """Split the stretches into chunks whose context vectors fit in memory at once."""
        count = -(-len(self.words) // _USES_AT_ONCE)
        cuts = self.firsts.searchsorted(np.arange(count) * len(self.words) // max(count, 1)).tolist()
        return [slice(first, last) for first, last in pairwise(sorted({*cuts, len(self.firsts) - 1}))]


@inner_kernel
def scramble(value: np.uint64) -> np.uint64:
    """One step of SplitMix64 (Steele, Lea and Flood 2014)."""
    value = np.uint64(value + np.uint64(0x9E3779B97F4A7C15))
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


scramble_all = cast(Any, scramble).py_func  # the same steps work on a whole array


@inner_kernel
def fraction(draw: np.uint64) -> float:
    """Turn a random 64-bit number into one in [0, 1)."""
    return float(np.int64(draw >> np.uint64(11))) * 2.0**-53


@inner_kernel
def _add_equal_parts(begin: int, end: int, length: int, bounds: Longs, stretches: int) -> int:
    parts = (end - begin + length - 1) // length
    for part in range(parts):
        bounds[stretches + part, BEGIN] = begin + (end - begin) * part // parts
        bounds[stretches + part, END] = begin + (end - begin) * (part + 1) // parts
    return stretches + parts


@kernel
def _cut(
    tokens: Ints, breaks: Bytes, starts: Longs, marks: Bytes, keep_all: bool, length: int
) -> tuple[Ints, Longs, Bytes, Longs]:
    words, positions = np.empty(len(tokens), np.int32), np.empty(len(tokens), np.int64)
    beside = np.empty((len(tokens) + 1, 2), np.uint8)
    bounds = np.empty((len(starts) + len(tokens) // length + len(tokens) // _SHORTEST_PASSAGE, 5), np.int64)
    unknown, places, stretches = np.uint32(len(marks) - 1), signed(0), signed(0)
    for document in range(len(starts) - 1):
        first, previous, previous_row = places, np.uint8(0), len(tokens)
        for position in range(unsigned(starts[document]), unsigned(starts[document + 1])):
            # Every token is written, and one that is skipped is overwritten: that needs no branch.
            word = min(np.uint32(tokens[position]), unknown)
            words[unsigned(places)], positions[unsigned(places)] = word, position
            beside[unsigned(previous_row), 1] = marks[word]
            beside[unsigned(places), 0], beside[unsigned(places), 1] = previous, 0
            previous, previous_row = marks[word], places
            places += keep_all | ((marks[word] == 0) & (word != unknown))
        begin, place, first_stretch = first, first, stretches
        for position in range(starts[document], starts[document + 1] if places - first > length else 0):
            while breaks[position] >= PASSAGE and place < places and positions[place] < position:
                place += 1
            if place - begin >= _SHORTEST_PASSAGE:
                begin, stretches = place, _add_equal_parts(begin, place, length, bounds, stretches)
        stretches = _add_equal_parts(begin, places, length, bounds, stretches)
        for stretch in range(first_stretch, stretches):
            bounds[stretch, DOCUMENT_BEGIN], bounds[stretch, DOCUMENT_END] = first, places
            bounds[stretch, DOCUMENT] = document
    return words[:places], positions[:places], beside[:places], bounds[:stretches]


def cut_into_stretches(batch: TokenBatch, is_stop: Bools, settings: SenseSettings) -> Stretches:
    """Cut a batch. Unknown words that are kept get the id len(is_stop), so tables need one more row."""
    tokens, breaks = kernel_input(batch.words, np.int32), kernel_input(batch.breaks, np.uint8)
    starts = np.array(batch.starts, np.int64)
    if len(starts) != len(batch.keys) + 1 or (np.diff(starts, prepend=0, append=len(tokens)) < 0).any():
        raise ValueError("a batch's starts must rise within its words, and be one more than its keys")
    marks = np.zeros(len(is_stop) + 1, np.uint8)
    marks[:-1][is_stop] = 1 + np.arange(np.count_nonzero(is_stop)) % (MARKS - 1)
    cut = _cut(tokens, breaks, starts, marks, settings.windows_count_stop_words, settings.discourse_length)
    return Stretches(*cut, np.array(batch.keys, np.uint64))


def stretch_draws(stretches: Stretches, seed: int) -> Hashes:
    """Return a random number for each stretch, from the seed, its document's id and its place there."""
    bounds = stretches.bounds
    offsets = (bounds[:, BEGIN] - bounds[:, DOCUMENT_BEGIN]).astype(np.uint64)
    salts = scramble_all(stretches.keys[bounds[:, DOCUMENT]] ^ np.uint64(seed % 2**64))
    draws: Hashes = scramble_all(salts + offsets)
    return draws


@kernel
def _choose(
    words: Ints, bounds: Longs, keys: Hashes, rates: Doubles, pooled: bool, seed: np.uint64
) -> tuple[Ints, Ints, Hashes, Ints, Longs]:
    of_place = np.empty(len(words), np.int32)
    use_words = np.empty(len(words), np.int32)
    draws = np.empty(len(words), np.uint64)
    counts = np.empty(len(words) + 1, np.int32)  # the last cell absorbs the occurrences that are not chosen
    firsts = np.zeros(len(bounds) + 1, np.int64)
    last_place = np.full(len(rates), -1, np.int32)
    count = 0
    for stretch in range(len(bounds)):
        begin = bounds[stretch, BEGIN]
        salt = scramble(keys[bounds[stretch, DOCUMENT]] ^ scramble(seed))
        salt -= np.uint64(bounds[stretch, DOCUMENT_BEGIN])
        for place in range(np.uint64(begin), np.uint64(bounds[stretch, END])):
            word = np.uint32(words[place])
            if pooled and last_place[word] >= begin:
                of_place[place] = of_place[np.uint32(last_place[word])]
                counts[of_place[place]] += 1
                continue
            last_place[word] = place
            draw = scramble(salt + np.uint64(place))
            chosen = fraction(draw) < rates[word]
            of_place[place] = count if chosen else -1
            use_words[unsigned(count)], draws[unsigned(count)], counts[unsigned(count)] = word, draw, 1
            count += chosen
        firsts[stretch + 1] = count
    return of_place, use_words[:count], draws[:count], counts[:count], firsts


def choose_uses(stretches: Stretches, rates: Doubles, pooled: bool, seed: int = 0) -> PooledUses:
    """Choose each use with the probability that `rates` gives its word."""
    words, _, _, bounds, keys = stretches
    return PooledUses(*_choose(words, bounds, keys, np.append(rates, 0.0), pooled, np.uint64(seed % 2**64)))


def count_stretches(stretches: Stretches, word_count: int) -> Longs:
    """Return how many stretches hold each word."""
    return np.bincount(choose_uses(stretches, np.ones(word_count), True).words, minlength=word_count)
