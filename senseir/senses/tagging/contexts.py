"""Context vectors: the weighted sum of the vectors of the words around an occurrence (second order)."""

from functools import cache
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Floats, Int8s, Ints, Longs, kernel_input, on_cache_lines
from senseir.compiled import inner_kernel, leaf_kernel, prefetch, simd, unsigned
from senseir.compiled.simd import AXES, load, padded, store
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

_AHEAD = 16  # how many places ahead a word's vector is prefetched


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
    """Return a fixed random unit vector for each side (left, right) and each stop word's one-byte code."""
    draws = scramble_all(np.arange(2 * MARKS * dimensions, dtype=np.uint64)).reshape(2, MARKS, dimensions)
    signs = np.where(draws >> np.uint64(63), 1, -1) * (np.arange(MARKS) > 0)[:, None]
    return frozen(np.divide(signs, np.sqrt(dimensions), out=on_cache_lines(signs.shape, np.float32)))


class _Method(NamedTuple):
    """What a context vector adds up. All vectors are padded."""

    word_vectors: Int8s
    windows: Longs  # a row (radius, weight) for each
    reach: int  # the largest radius
    offset_weights: Floats  # the windows' summed weights, from `reach` places before a word to as many after
    signatures: Floats
    function_weight: float


class _Scratch(NamedTuple):
    """Buffers for one stretch."""

    prefix_sums: Floats  # of the word vectors, so that a window is the difference of two rows
    words: Floats  # the stretch with `reach` places either side, and UNKNOWN beyond its document
    sums: Floats  # by use; all zeros between stretches
    lengths: Floats  # by use: of its stop words' signatures


@inner_kernel
def _add_windows(
    stretches: Stretches, uses: PooledUses, stretch: int, axis: int, method: _Method, scratch: _Scratch
) -> None:
    """Add each use's windows to its sum, in the AXES axes from `axis` on. Whole numbers keep it exact."""
    words, bounds, vectors, reach = (
        stretches.words,
        stretches.bounds[stretch],
        method.word_vectors,
        method.reach,
    )
    left = max(bounds[BEGIN] - reach, bounds[DOCUMENT_BEGIN])
    right = min(bounds[END] + reach, bounds[DOCUMENT_END])
    for row in range(unsigned(bounds[END] - bounds[BEGIN] + 2 * reach)):
        scratch.words[row] = UNKNOWN
    running = load(scratch.prefix_sums, (0, axis), AXES)
    for place in range(left, right):
        prefetch(vectors, words[unsigned(min(place + _AHEAD, len(words) - 1))] * vectors.shape[1] + axis)
        scratch.words[unsigned(place - bounds[BEGIN] + reach)] = words[unsigned(place)]
        running += load(vectors, (min(words[unsigned(place)], len(vectors) - 1), axis), AXES)
        store(scratch.prefix_sums, (place - left + 1, axis), running)
    for place in range(bounds[BEGIN], bounds[END]):
        word, use = words[unsigned(place)], uses.of_place[unsigned(place)] - uses.firsts[stretch]
        if use < 0:
            continue
        own_weight = np.float32(0)  # of the word and its repeats, which are left out of its context
        for offset in range(0, len(method.offset_weights), AXES):
            is_own = load(scratch.words, place - bounds[BEGIN] + offset, AXES) == word
            own_weight += simd.total(is_own * load(method.offset_weights, offset, AXES))
        context = load(scratch.sums, (use, axis), AXES)
        for window in range(len(method.windows)):
            radius, weight = method.windows[window, 0], method.windows[window, 1]
            before = load(scratch.prefix_sums, (max(place - radius, left) - left, axis), AXES)
            after = load(scratch.prefix_sums, (min(place + radius + 1, right) - left, axis), AXES)
            context += weight * (after - before)
        context -= own_weight * load(vectors, (min(word, len(vectors) - 1), axis), AXES)
        store(scratch.sums, (use, axis), context)


@inner_kernel
def _add_function_words(
    stretches: Stretches, uses: PooledUses, stretch: int, method: _Method, scratch: _Scratch
) -> None:
    """Add the signatures of the stop words beside each occurrence, scaled to the length of its use's sum."""
    first, sums = uses.firsts[stretch], scratch.sums
    for use in range(uses.firsts[stretch + 1] - first):
        length = simd.length(sums, use)
        scratch.lengths[use] = (
            np.float32(method.function_weight) * length / np.float32(uses.counts[first + use])
        )
    for place in range(unsigned(stretches.bounds[stretch, BEGIN]), unsigned(stretches.bounds[stretch, END])):
        use = uses.of_place[place] - first
        for axis in range(0, sums.shape[1] if use >= 0 else 0, AXES):
            left = load(method.signatures, (0, stretches.beside[place, 0], axis), AXES)
            right = load(method.signatures, (1, stretches.beside[place, 1], axis), AXES)
            store(
                sums,
                (use, axis),
                load(sums, (use, axis), AXES) + scratch.lengths[unsigned(use)] * (left + right),
            )


@inner_kernel
def _move_to_bytes(sums: Floats, use: int, contexts: Int8s, row: int) -> None:
    """Quantise a use's sum to 8 bits, store it as a row of `contexts`, and reset the sum to zero."""
    peak = np.float32(0)
    for axis in range(0, sums.shape[1], AXES):
        peak = max(peak, simd.largest(simd.absolute(load(sums, (use, axis), AXES))))
    scale = np.float32(127) / np.floor(peak + np.float32(1))
    for axis in range(0, sums.shape[1], AXES):
        values = load(sums, (use, axis), AXES)
        store(contexts, (row, axis), simd.rint(values * scale))
        store(sums, (use, axis), values * 0)


@leaf_kernel
def _fill_contexts(
    stretches: Stretches, uses: PooledUses, first: int, end: int, method: _Method, scratch: _Scratch,
    contexts: Int8s,
) -> None:  # fmt: skip
    for stretch in range(first, end):
        count = uses.firsts[stretch + 1] - uses.firsts[stretch]
        if not count:
            continue
        for axis in range(0, contexts.shape[1], AXES):
            _add_windows(stretches, uses, stretch, axis, method, scratch)
        _add_function_words(stretches, uses, stretch, method, scratch)
        for use in range(count):
            _move_to_bytes(scratch.sums, use, contexts, uses.firsts[stretch] - uses.firsts[first] + use)


def context_vectors(
    word_vectors: Int8s, stretches: Stretches, uses: PooledUses, settings: SenseSettings, part: slice
) -> Int8s:
    """Return a row for each use in a run of stretches. Only its direction counts; no context gives zeros.

    A word is left out of its own context. The last row of word_vectors, all zeros, serves every word past it.
    """
    first, end, _ = part.indices(len(stretches.bounds))
    windows, vectors = np.array(settings.context_windows, np.int64), kernel_input(padded(word_vectors))
    reach, length, width = int(windows[:, 0].max()), settings.discourse_length, vectors.shape[1]
    is_inside = np.abs(np.arange(-reach, reach + 1))[:, None] <= windows[:, 0]
    offset_weights = padded((is_inside @ windows[:, 1]).astype(np.float32))
    signs, function_weight = padded(signatures(word_vectors.shape[1])), settings.function_word_percent / 100
    scratch = _Scratch(
        prefix_sums=simd.zero_rows(length + 2 * reach + 1, width),
        words=np.zeros(length + len(offset_weights), np.float32),
        sums=simd.zero_rows(length, width),
        lengths=np.empty(length, np.float32),
    )
    contexts = on_cache_lines((uses.firsts[end] - uses.firsts[first], width), np.int8)
    method = _Method(vectors, windows, reach, offset_weights, signs, function_weight)
    _fill_contexts(stretches, uses, first, end, method, scratch, contexts)
    return contexts[:, : word_vectors.shape[1]]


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
    contexts = context_vectors(word_vectors, stretches, uses, settings, slice(None))
    return unit_rows(np.pad(contexts, ((0, 1), (0, 0)))[use_of_token[positions]])


def unit_rows(rows: Int8s | Floats, out: Floats | None = None) -> Floats:
    """Scale each row to length one; zeros stay zeros."""
    result = np.empty_like(rows, np.float32) if out is None else out
    result[...] = rows
    result /= np.maximum(np.sqrt(np.einsum("...i,...i", result, result)), np.float32(1e-20))[..., None]
    return result
