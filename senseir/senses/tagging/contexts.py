"""Context vectors: the weighted sum of the vectors of the words around an occurrence (second order)."""

from functools import cache

import numpy as np

from senseir.arrays import Bools, Bytes, Floats, Int8s, Ints, Longs, on_cache_lines
from senseir.compiled import inner_kernel, prefetch, unsigned, vector_kernel
from senseir.senses.corpus import UNKNOWN, TokenBatch
from senseir.senses.settings import SenseSettings
from senseir.senses.tagging.stretches import (
    BEGIN,
    DOCUMENT_BEGIN,
    DOCUMENT_END,
    END,
    MARKS,
    PooledUses,
    Stretches,
    choose_uses,
    cut_into_stretches,
    scramble_all,
)
from senseir.text.strings import frozen

_AHEAD = 8  # places between asking for a word's vector and needing it
_SIGHTINGS = 4096  # counters, shared by word id, that show most words to occur only once within reach


@inner_kernel
def query_context(word_vectors: Int8s, words: Ints, word: int, context: Floats) -> bool:
    """Fill `context` with the unit context vector of `word` among a query's `words`; say if it has one.

    For kernels. Ids outside the word space are skipped, and so is the word itself.
    """
    size = np.uint64(len(context))
    for axis in range(size):
        context[axis] = 0
    for other in words:
        if other != word and 0 <= other < len(word_vectors):
            for axis in range(size):
                context[axis] += np.float32(word_vectors[np.uint64(other), axis])
    squares = np.float32(0)
    for axis in range(size):
        squares += context[axis] * context[axis]
    if squares == 0:
        return False
    scale = np.float32(1) / np.sqrt(squares)
    for axis in range(size):
        context[axis] *= scale
    return True


@cache
def signatures(dimensions: int) -> Floats:
    """Return a fixed random unit vector for each side (left, right) and mark. The mark 0 has zeros."""
    draws = scramble_all(np.arange(2 * MARKS * dimensions, dtype=np.uint64)).reshape(2, MARKS, dimensions)
    signs = np.where(draws >> np.uint64(63), 1, -1) * (np.arange(MARKS) > 0)[:, None]
    return frozen(np.divide(signs, np.sqrt(dimensions), out=on_cache_lines(signs.shape, np.float32)))


@inner_kernel
def _add_windows(
    vectors: Int8s, words: Ints, of_place: Ints, bounds: Longs, first_use: int, windows: Longs,
    running: Floats, sightings: Ints, sums: Floats, size: int,
) -> None:  # fmt: skip
    """Add the windows of one stretch to the sums of its uses. All are whole numbers, so nothing rounds."""
    reach = (len(running) - len(sums)) // 2
    left = max(bounds[BEGIN] - reach, bounds[DOCUMENT_BEGIN])
    right = min(bounds[END] + reach, bounds[DOCUMENT_END])
    for place in range(left, right):
        prefetch(vectors, words[unsigned(min(place + _AHEAD, len(words) - 1))] * size)
        row, word = place - left, unsigned(min(words[unsigned(place)], len(vectors) - 1))
        sightings[unsigned(words[unsigned(place)] % _SIGHTINGS)] += 1
        for axis in range(unsigned(size)):
            running[unsigned(row + 1), axis] = running[unsigned(row), axis] + np.float32(vectors[word, axis])
    for place in range(bounds[BEGIN], bounds[END]):
        if of_place[unsigned(place)] < 0:
            continue
        own, use = words[unsigned(place)], unsigned(of_place[unsigned(place)] - first_use)
        word, is_alone = unsigned(min(own, len(vectors) - 1)), sightings[unsigned(own % _SIGHTINGS)] == 1
        for window in range(len(windows)):
            begin, end = max(place - windows[window, 0], left), min(place + windows[window, 0] + 1, right)
            repeats = np.int32(is_alone)
            for other in range(unsigned(begin), unsigned(begin if is_alone else end)):
                repeats = np.int32(repeats + (words[other] == own))
            weight, before, after = (
                np.float32(windows[window, 1]),
                unsigned(begin - left),
                unsigned(end - left),
            )
            for axis in range(unsigned(size)):
                itself = np.float32(repeats) * np.float32(vectors[word, axis])
                sums[use, axis] += weight * (running[after, axis] - running[before, axis] - itself)
    for place in range(unsigned(left), unsigned(right)):
        sightings[unsigned(words[place] % _SIGHTINGS)] = 0


@inner_kernel
def _add_function_words(
    beside: Bytes, of_place: Ints, bounds: Longs, first_use: int, signs: Floats, lengths: Floats,
    sums: Floats, size: int,
) -> None:  # fmt: skip
    """Add the signatures of the stop words on either side of each occurrence, at its use's length."""
    for place in range(unsigned(bounds[BEGIN]), unsigned(bounds[END])):
        if of_place[place] >= 0:
            use, left, right = unsigned(of_place[place] - first_use), beside[place, 0], beside[place, 1]
            length = lengths[use]
            for axis in range(unsigned(size)):
                sums[use, axis] += length * (signs[0, left, axis] + signs[1, right, axis])


@vector_kernel
def _contexts(
    vectors: Int8s, words: Ints, beside: Bytes, bounds: Longs, of_place: Ints, firsts: Longs, counts: Ints,
    windows: Longs, signs: Floats, function_weight: float, running: Floats, sums: Floats, contexts: Int8s,
) -> None:  # fmt: skip
    """Fill `contexts`. `running` and `sums` are zeros, with room for a stretch with and without its reach."""
    size = vectors.shape[1]
    lengths, sightings = np.empty(len(sums), np.float32), np.zeros(_SIGHTINGS, np.int32)
    for stretch in range(len(bounds)):
        first, uses = firsts[stretch], firsts[stretch + 1] - firsts[stretch]
        if not uses:
            continue
        _add_windows(
            vectors, words, of_place, bounds[stretch], first, windows, running, sightings, sums, size
        )
        for use in range(uses):
            squares = np.float32(0)
            for axis in range(unsigned(size)):
                squares += sums[unsigned(use), axis] * sums[unsigned(use), axis]
            lengths[use] = function_weight * np.sqrt(squares) / counts[first + use]
        _add_function_words(beside, of_place, bounds[stretch], first, signs, lengths, sums, size)
        for use in range(uses):
            largest = np.int32(1)
            for axis in range(unsigned(size)):
                largest = max(largest, np.int32(abs(sums[unsigned(use), axis]) + np.float32(1)))
            scale, row = np.float32(127) / np.float32(largest), unsigned(first - firsts[0] + use)
            for axis in range(unsigned(size)):
                contexts[row, axis] = np.int32(np.rint(sums[unsigned(use), axis] * scale))
                sums[unsigned(use), axis] = 0


def context_vectors(
    word_vectors: Int8s,
    stretches: Stretches,
    uses: PooledUses,
    settings: SenseSettings,
    part: slice = slice(None),
) -> Int8s:
    """Return a row for each use in a run of stretches. Only its direction counts; no context gives zeros.

    A word is left out of its own context. The last row of word_vectors, all zeros, serves every word past it.
    """
    first, last, _ = part.indices(len(stretches.bounds))
    size, length = word_vectors.shape[1], settings.discourse_length
    reach = max(radius for radius, _ in settings.context_windows)
    scratch = on_cache_lines((2 * (length + reach) + 1, size), np.float32)
    scratch.fill(0)
    contexts = on_cache_lines((uses.firsts[last] - uses.firsts[first], size), np.int8)
    _contexts(
        frozen(word_vectors.view()),
        stretches.words,
        stretches.beside,
        stretches.bounds[first:last],
        uses.of_place,
        uses.firsts[first : last + 1],
        uses.counts,
        np.array(settings.context_windows, np.int64),
        signatures(size),
        settings.function_word_percent / 100,
        scratch[length:],
        scratch[:length],
        contexts,
    )
    return contexts


def contexts_at(
    word_vectors: Int8s, is_stop: Bools, settings: SenseSettings, batch: TokenBatch, positions: Longs
) -> Floats:
    """Return the unit context vectors of these tokens. Stop words and unknown words get zeros."""
    positions = np.asarray(positions, np.int64)
    words = batch.words[positions]
    rates = np.zeros(len(is_stop))
    rates[words[words != UNKNOWN]] = 1
    stretches = cut_into_stretches(batch, is_stop, settings)
    uses = choose_uses(stretches, rates * ~is_stop, settings.one_sense_per_discourse)
    use_of_token = np.full(len(batch.words), -1, np.int32)
    use_of_token[stretches.positions] = uses.of_place
    contexts = context_vectors(word_vectors, stretches, uses, settings)
    return unit_rows(np.pad(contexts, ((0, 1), (0, 0)))[use_of_token[positions]])


def unit_rows(rows: Int8s | Floats, out: Floats | None = None) -> Floats:
    """Scale each row to length one; zeros stay zeros."""
    result = np.empty_like(rows, np.float32) if out is None else out
    result[...] = rows
    result /= np.maximum(np.sqrt(np.einsum("...i,...i", result, result)), np.float32(1e-20))[..., None]
    return result
