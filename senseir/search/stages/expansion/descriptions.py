"""Reading the documents' stored vectors and words (senses/tagging/documents.py) in compiled code."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from senseir.arrays import Floats, Longs, UInt16s
from senseir.compiled import prefetch, vector_kernel
from senseir.senses.model import SenseModel
from senseir.senses.tagging.documents import KEY_WORDS, NO_WORD, OPENING_WORDS, ZERO_LEVEL, vector_bytes
from senseir.storage.segment.postings import addresses, postings_of, view
from senseir.storage.segment.reader import Segment, reading
from senseir.storage.snapshot import Snapshot

LISTED_WORDS = KEY_WORDS + OPENING_WORDS

_VECTORS, _KEY_WORDS, _OPENING_WORDS = range(3)
_OPENING_STRENGTH = 0.5  # of the rarest opening word; the first key word has 0.58


class Described(NamedTuple):
    """A row for each document."""

    addresses: Longs
    vectors: Floats  # of unit length, or zeros
    words: UInt16s  # its key words and then its opening words, or NO_WORD
    strengths: Floats  # how much each of those says about it
    lengths: Floats


def _addresses(segment: Segment, model: SenseModel) -> list[int]:
    kinds = {
        "vectors": (np.uint8, vector_bytes(model)),
        "key_words": (np.uint16, KEY_WORDS),
        "opening_words": (np.uint16, OPENING_WORDS),
    }
    with reading(segment.file):
        rows = segment.descriptions
        for name, (dtype, width) in kinds.items():
            if name not in rows or rows[name].dtype != dtype or rows[name].shape != (segment.ids.size, width):
                raise ValueError(f"its documents' {name} do not fit the sense model")
    return addresses(tuple(rows[name] for name in kinds))


@vector_kernel
def _gather(
    found: Longs, table: Longs, postings_table: Longs, half: int, opening_strengths: Floats
) -> tuple[Floats, UInt16s, Floats, Floats]:
    vectors, lengths = np.empty((len(found), 2 * half), np.float32), np.empty(len(found), np.float32)
    words = np.full((len(found), LISTED_WORDS), NO_WORD, np.uint16)
    strengths = np.zeros((len(found), LISTED_WORDS), np.float32)
    for address in found:
        for array, width in enumerate((half, 2 * KEY_WORDS, 2 * OPENING_WORDS)):
            prefetch(view(table, address >> 16, array, np.uint8), (address & 0xFFFF) * width)
    for hit, address in enumerate(found):
        segment, document = address >> 16, address & 0xFFFF
        packed, squares = view(table, segment, _VECTORS, np.uint8), np.float32(1e-20)
        for axis in range(np.uint64(half)):
            byte = np.int32(packed[np.uint64(document * half) + axis])
            low, high = np.float32((byte & 15) - ZERO_LEVEL), np.float32((byte >> 4) - ZERO_LEVEL)
            vectors[hit, axis], vectors[hit, np.uint64(half) + axis] = low, high
            squares += low * low + high * high
        scale = np.float32(1 / np.sqrt(squares))
        for axis in range(np.uint64(2 * half)):
            vectors[hit, axis] *= scale
        key_words = view(table, segment, _KEY_WORDS, np.uint16)
        for place in range(KEY_WORDS):
            word = key_words[document * KEY_WORDS + place]
            if word < len(opening_strengths):
                words[hit, place], strengths[hit, place] = word, 1 / np.sqrt(np.float32(place + 3))
        opening_words = view(table, segment, _OPENING_WORDS, np.uint16)
        for place in range(OPENING_WORDS):
            word = opening_words[document * OPENING_WORDS + place]
            if word < len(opening_strengths):
                words[hit, KEY_WORDS + place], strengths[hit, KEY_WORDS + place] = (
                    word,
                    opening_strengths[word],
                )
        lengths[hit] = postings_of(postings_table, segment).lengths[document]
    return vectors, words, strengths, lengths


class Descriptions:
    """Of one snapshot, which the caller keeps alive."""

    def __init__(self, snapshot: Snapshot, model: SenseModel) -> None:
        rows = [_addresses(live.segment, model) for live in snapshot.segments]
        holders = model.tables["document_frequencies"][:NO_WORD].clip(1)
        rarity = 1 - np.log(holders) / np.log(max(model.tables["totals"][0], 1) + 1)
        strengths = (_OPENING_STRENGTH * rarity.clip(0) * (holders > 1)).astype(np.float32)
        self._fixed = np.array(rows, np.int64).reshape(-1, 6), snapshot.table, vector_bytes(model), strengths

    def read(self, found: Longs) -> Described:
        return Described(found, *_gather(found, *self._fixed))


_known: WeakKeyDictionary[Snapshot, Descriptions] = WeakKeyDictionary()


def descriptions_of(snapshot: Snapshot, model: SenseModel) -> Descriptions:
    if snapshot not in _known:
        _known[snapshot] = Descriptions(snapshot, model)
    return _known[snapshot]
