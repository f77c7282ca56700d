"""Context vectors: the weighted sum of the vectors of the words around an occurrence (second order)."""

import numpy as np

from senseir.arrays import Bools, Floats, Int8s, Ints, Longs
from senseir.compiled import inner_kernel, vector_kernel
from senseir.senses.corpus import UNKNOWN, TokenBatch
from senseir.senses.settings import SenseSettings
from senseir.senses.stretches import (
    BEGIN,
    DOCUMENT_BEGIN,
    DOCUMENT_END,
    END,
    Stretches,
    Uses,
    choose_uses,
    cut_into_stretches,
)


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


@vector_kernel
def _sum_windows(
    vectors: Int8s, words: Ints, bounds: Longs, of_place: Ints, firsts: Longs, windows: Longs, length: int
) -> Int8s:
    size = np.uint64(vectors.shape[1])
    reach = 0
    for window in range(len(windows)):
        reach = max(reach, windows[window, 0])
    contexts = np.empty((firsts[-1] - firsts[0], vectors.shape[1]), np.int8)
    running = np.zeros((length + 2 * reach + 1, vectors.shape[1]), np.float32)  # whole numbers, so exact
    sums = np.zeros((length, vectors.shape[1]), np.float32)
    for stretch in range(len(bounds)):
        if firsts[stretch] == firsts[stretch + 1]:
            continue
        left = max(bounds[stretch, BEGIN] - reach, bounds[stretch, DOCUMENT_BEGIN])
        right = min(bounds[stretch, END] + reach, bounds[stretch, DOCUMENT_END])
        for place in range(left, right):
            row, word = np.uint64(place - left), np.uint64(min(words[place], len(vectors) - 1))
            for axis in range(size):
                running[row + np.uint64(1), axis] = running[row, axis] + np.float32(vectors[word, axis])
        for place in range(bounds[stretch, BEGIN], bounds[stretch, END]):
            if of_place[place] < 0:
                continue
            use, word = (
                np.uint64(of_place[place] - firsts[stretch]),
                np.uint64(min(words[place], len(vectors) - 1)),
            )
            for window in range(len(windows)):
                begin, end = max(place - windows[window, 0], left), min(place + windows[window, 0] + 1, right)
                repeats = np.int32(0)
                for other in range(np.uint64(begin), np.uint64(end)):
                    repeats = np.int32(repeats + (words[other] == words[place]))
                weight, own = np.float32(windows[window, 1]), np.float32(repeats)
                before, after = np.uint64(begin - left), np.uint64(end - left)
                for axis in range(size):
                    around = running[after, axis] - running[before, axis]
                    sums[use, axis] += weight * (around - own * np.float32(vectors[word, axis]))
        for use in range(np.uint64(firsts[stretch + 1] - firsts[stretch])):
            largest = np.int32(1)
            for axis in range(size):
                largest = max(largest, np.int32(abs(sums[use, axis])))
            scale, row = np.float32(127) / np.float32(largest), np.uint64(firsts[stretch] - firsts[0]) + use
            for axis in range(size):
                contexts[row, axis] = np.int32(np.rint(sums[use, axis] * scale))
                sums[use, axis] = 0
    return contexts


def context_vectors(
    word_vectors: Int8s, stretches: Stretches, uses: Uses, settings: SenseSettings, part: slice = slice(None)
) -> Int8s:
    """Return a row for each use in a run of stretches. Only its direction counts; no context gives zeros.

    A word is left out of its own context. The last row of word_vectors, all zeros, serves every word past it.
    """
    first, last, _ = part.indices(len(stretches.bounds))
    return _sum_windows(
        word_vectors,
        stretches.words,
        stretches.bounds[first:last],
        uses.of_place,
        uses.firsts[first : last + 1],
        np.array(settings.context_windows, np.int64),
        settings.discourse_length,
    )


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


def unit_rows(rows: Int8s | Floats) -> Floats:
    """Scale each row to length one; zeros stay zeros."""
    result = rows.astype(np.float32)
    result /= np.maximum(np.sqrt(np.einsum("...i,...i", result, result)), np.float32(1e-20))[..., None]
    return result
