"""Reading the documents' stored vectors and words (senses/documents.py) in compiled code."""

from weakref import WeakKeyDictionary

import numpy as np

from senseir.arrays import Bytes, Doubles, Floats, Ints, Longs
from senseir.compiled import inner_kernel, vector_kernel
from senseir.senses.documents import KEY_WORDS, NO_WORD, OPENING_WORDS, ZERO_LEVEL, vector_bytes
from senseir.senses.model import SenseModel
from senseir.storage.postings import addresses, postings_of, view
from senseir.storage.segment import Segment, reading
from senseir.storage.snapshot import Snapshot

_VECTORS, _KEY_WORDS, _OPENING_WORDS = range(3)
TOPIC, OPENING, LENGTH = range(3)
"""The columns of evidence_about()."""

_tables: WeakKeyDictionary[Snapshot, Longs] = WeakKeyDictionary()


def _addresses(segment: Segment, model: SenseModel) -> list[int]:
    kinds = {
        "vectors": (np.uint8, vector_bytes(model)),
        "key_words": (np.uint16, KEY_WORDS),
        "opening_words": (np.uint16, OPENING_WORDS),
    }
    with reading(segment.file):
        rows = segment.descriptions
        for name, (dtype, width) in kinds.items():
            if name not in rows or (rows[name].dtype, rows[name].shape) != (dtype, (segment.ids.size, width)):
                raise ValueError(f"its documents' {name} do not fit the sense model")
    return addresses(tuple(rows[name] for name in kinds))


def description_table(snapshot: Snapshot, model: SenseModel) -> Longs:
    """Return the table through which these kernels see every segment's descriptions."""
    if snapshot not in _tables:
        rows = [_addresses(live.segment, model) for live in snapshot.segments]
        _tables[snapshot] = np.array(rows, np.int64).reshape(-1, 6)
    return _tables[snapshot]


@inner_kernel
def _unpack(packed: Bytes, document: int, vector: Floats) -> np.float32:
    """Fill in a document's vector, and return the scale that gives it unit length."""
    half, squares = np.uint64(len(vector) // 2), np.float32(1e-20)
    first = np.uint64(document) * half
    for axis in range(half):
        byte = np.int32(packed[first + axis])
        low, high = np.float32((byte & 15) - ZERO_LEVEL), np.float32((byte >> 4) - ZERO_LEVEL)
        vector[axis], vector[half + axis] = low, high
        squares += low * low + high * high
    return np.float32(1 / np.sqrt(squares))


@vector_kernel
def evidence_about(
    found: Longs, table: Longs, postings_table: Longs, topic: Floats, words: Ints, shares: Floats,
    mean_length: float,
) -> Floats:  # fmt: skip
    """Return three numbers from 0 to 1 for each document.

    They are its closeness to the topic, the summed shares of the query's words that are among its opening
    words, and its length as a share of that plus the mean.
    """
    evidence, vector = np.zeros((len(found), 3), np.float32), np.empty(len(topic), np.float32)
    for hit, address in enumerate(found):
        segment, document = address >> 16, address & 0xFFFF
        scale, product = _unpack(view(table, segment, _VECTORS, np.uint8), document, vector), np.float32(0)
        for axis in range(np.uint64(len(topic))):
            product += topic[axis] * vector[axis]
        evidence[hit, TOPIC] = max(product * scale, 0)
        opening = view(table, segment, _OPENING_WORDS, np.uint16)
        for place in range(document * OPENING_WORDS, (document + 1) * OPENING_WORDS):
            for row in range(len(words) if opening[place] != NO_WORD else 0):
                evidence[hit, OPENING] += shares[row] * (words[row] == opening[place])
        length = postings_of(postings_table, segment).lengths[document]
        evidence[hit, LENGTH] = length / (length + mean_length)
    return evidence


@vector_kernel
def summarise(
    found: Longs, says: Doubles, table: Longs, axes: int, vocabulary_size: int
) -> tuple[Floats, Longs, Doubles]:
    """Return the documents' weighted mean unit vector, and their key words, each with its weighted votes.

    The mean is shorter the more the documents disagree, so a scattered first page carries little weight.
    """
    topic, vector = np.zeros(axes, np.float32), np.empty(axes, np.float32)
    words, votes = np.empty(len(found) * KEY_WORDS, np.int64), np.zeros(len(found) * KEY_WORDS, np.float64)
    size = 0
    for hit, address in enumerate(found):
        segment, document = address >> 16, address & 0xFFFF
        scale = _unpack(view(table, segment, _VECTORS, np.uint8), document, vector) * np.float32(says[hit])
        for axis in range(axes):
            topic[axis] += scale * vector[axis]
        for rank in range(KEY_WORDS):
            word = view(table, segment, _KEY_WORDS, np.uint16)[document * KEY_WORDS + rank]
            if word < min(NO_WORD, vocabulary_size):
                words[size], place = word, 0
                while words[place] != word:
                    place += 1
                votes[place] += says[hit] / np.sqrt(rank + 3)
                size += place == size
    return topic, words[:size], votes[:size]
