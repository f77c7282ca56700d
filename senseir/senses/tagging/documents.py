"""What expanded mode knows about each document: its direction in the word space, and a few of its words."""

import numpy as np

from senseir.arrays import Arrays, Bytes, Floats, Int8s, Ints, Longs, UInt16s
from senseir.compiled import inner_kernel, signed, vector_kernel
from senseir.senses.corpus import TokenBatch
from senseir.senses.model import SenseModel
from senseir.text.strings import frozen

KEY_WORDS = 8
OPENING_WORDS = 8
NO_WORD = 0xFFFF
"""Fills a short row of words. Only the words with lower ids are listed."""

ZERO_LEVEL = 8
"""An axis is stored in four bits, as this plus a whole number from -7 to 7."""

_MOST_AXES = 128
_LEVELS_PER_DEVIATION = 2.8  # about the least rounding error for 15 levels of a normal variable


def vector_bytes(model: SenseModel) -> int:
    """Byte i of a vector holds axis i in its low half, and axis i + vector_bytes in its high half."""
    return int(min(model.word_vectors.shape[1], _MOST_AXES)) // 2


@inner_kernel
def _insert(word: int, strength: float, words: UInt16s, strengths: Floats) -> None:
    place = KEY_WORDS - 1
    while place and strengths[place - 1] < strength:
        words[place], strengths[place] = words[place - 1], strengths[place - 1]
        place -= 1
    words[place], strengths[place] = word, strength


@inner_kernel
def _round(total: Floats, packed: Bytes) -> None:
    squares = np.float32(1e-20)
    for axis in range(np.uint64(len(total))):
        squares += total[axis] * total[axis]
    scale = np.float32(_LEVELS_PER_DEVIATION * np.sqrt(len(total) / squares))
    for axis in range(np.uint64(len(total))):
        total[axis] = min(max(np.rint(total[axis] * scale), np.float32(-7)), np.float32(7)) + ZERO_LEVEL
    for axis in range(len(packed)):
        packed[axis] = np.int32(total[axis]) | np.int32(total[axis + len(packed)]) << 4


@vector_kernel
def _describe(
    tokens: Ints, starts: Longs, word_vectors: Int8s, salience: Floats,
    vectors: Bytes, key_words: UInt16s, opening_words: UInt16s,
) -> None:  # fmt: skip
    """Salience is negative for a stop word, and its last entry serves unknown words."""
    counts, distinct = np.zeros(len(salience), np.int32), np.empty(len(salience) + 1, np.uint32)
    total, strengths = np.empty(2 * vectors.shape[1], np.float32), np.empty(KEY_WORDS, np.float32)
    for document in range(len(vectors)):
        size = opened = 0
        for position in range(np.uint64(starts[document]), np.uint64(starts[document + 1])):
            word = min(np.uint32(tokens[position]), np.uint32(len(salience) - 1))
            distinct[np.uint64(size)] = word
            size += (counts[word] == 0) & (salience[word] >= 0)
            counts[word] += salience[word] >= 0
        for axis in range(len(total)):
            total[axis] = 0
        for place in range(KEY_WORDS):
            strengths[place] = 0
        for place in range(size):
            word = distinct[place]
            weight = np.float32(1) + np.log(np.float32(counts[word])) if counts[word] > 1 else np.float32(1)
            counts[word] = 0
            row = np.uint64(min(signed(word), len(word_vectors) - 1))
            for axis in range(np.uint64(len(total))):
                total[axis] += weight * np.float32(word_vectors[row, axis])
            if word < min(NO_WORD, len(salience) - 1):
                if place < OPENING_WORDS:
                    opening_words[document, opened] = word
                    opened += 1
                if weight * salience[word] > strengths[KEY_WORDS - 1]:
                    _insert(word, weight * salience[word], key_words[document], strengths)
        _round(total, vectors[document])


def _salience(model: SenseModel) -> Floats:
    """Return idf times burstiness: a word that is repeated where it occurs tends to be the subject."""
    frequencies, holders = model.tables["frequencies"], model.tables["document_frequencies"]
    idf = np.log((model.tables["totals"][0] + 1) / np.maximum(holders, 1))
    salience = np.where(holders > 1, idf * (frequencies + 3) / (holders + 2), 0)
    return np.append(np.where(model.tables["is_stop"], -1, salience), 0).astype(np.float32)


def describe_documents(model: SenseModel, batch: TokenBatch) -> Arrays:
    """Return a row for each document, which depends on the model and on that document alone.

    `vectors` is the sum of its words' vectors, each times 1 + log(count). `key_words` are its most salient
    words, strongest first. `opening_words` are its first different ones, which are usually its title's.
    """
    size = len(batch.keys)
    rows: Arrays = {
        "vectors": np.empty((size, vector_bytes(model)), np.uint8),
        "key_words": np.full((size, KEY_WORDS), NO_WORD, np.uint16),
        "opening_words": np.full((size, OPENING_WORDS), NO_WORD, np.uint16),
    }
    tokens = frozen(np.ascontiguousarray(batch.words, np.int32).view())
    _describe(tokens, np.array(batch.starts, np.int64), model.word_vectors, _salience(model), *rows.values())
    return rows
