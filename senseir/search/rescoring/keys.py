"""One numbering of words for all segments, since each segment numbers its own terms.

A word's *key* is its id in the sense model. Any other word's key follows those, and comes from its hash.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from senseir.arrays import Floats, Hashes, Int8s, Ints, Longs, UInt16s
from senseir.compiled import inner_kernel, signed, unsigned
from senseir.storage.manifest import STATISTICS
from senseir.storage.segment.lookup import locate
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import StringTable, frozen, pack

AXES = 64
"""Of the word space, the first this many are used. Loops of a fixed length are the fastest."""

HAS_SHARE = 1 << 15
"""Marks a word that has a share of the query's weight, as most stop words do not."""

_HASHED_BESIDE_MODEL, _HASHED_ALONE = 1 << 15, 1 << 20

_RARITY_POWER = 3.5
_UNKNOWN_DOCUMENTS = 20  # the document frequency assumed for a word that the model lacks


class KeyedWords(NamedTuple):
    """What rescoring knows about each word, by key."""

    terms: StringTable  # of the sense model
    rarities: Floats  # a high power of the idf, so that names count and everyday words hardly do
    vectors: Int8s  # the last row is zeros, and stands for all later keys
    vector_scales: Floats  # one over each vector's length
    query_words: UInt16s  # a buffer, as are the rest: one more than its place in the query, and HAS_SHARE
    counts: Ints
    ballots: Hashes  # a bit for each feedback document that has the word


@inner_kernel
def is_in_model(keyed: KeyedWords, key: int) -> bool:
    return key < len(keyed.terms.offsets) - 1


@inner_kernel
def hashed_key(keyed: KeyedWords, hashed: np.uint64) -> int:
    """Return the key of a term that the model lacks."""
    known = len(keyed.terms.offsets) - 1
    return known + signed(hashed % unsigned(len(keyed.rarities) - known))


def _relative_idf(document_frequencies: Longs, documents: int) -> Floats:
    """Return idfs scaled from 0 to 1. A word in one document cannot be shared, so it gets 0."""
    idf = np.log((documents + 1) / document_frequencies.clip(1, max(documents, 1)), dtype=np.float32)
    relative: Floats = idf / np.float32(np.log(documents + 2)) * (document_frequencies > 1)
    return relative


def _hashed_document_frequencies(snapshot: Snapshot) -> Longs:
    frequencies = np.zeros(_HASHED_ALONE, np.int64)

    def add(terms: StringTable, counts: Longs) -> None:
        np.add.at(frequencies, (terms.hashes() % unsigned(_HASHED_ALONE)).astype(np.int64), counts)

    if snapshot.manifest.is_encoder:  # it has stored frequencies in place of segments
        stored = snapshot.files[snapshot.manifest.metadata[STATISTICS]]
        add(StringTable.from_arrays(stored, "terms"), stored["frequencies"].ravel())
    for place, live in enumerate(snapshot.segments):
        terms, row = live.segment.terms, slice(place, place + 1)
        add(terms, locate(snapshot.table[row], snapshot.live.table[row], terms.packed, terms.size)[1])
    return frequencies


class KeyedWordsPool:
    """A pool of one index's KeyedWords. They share their tables, and each has buffers of its own."""

    idfs: Floats  # by key, from 0 to 1

    def __init__(self, snapshot: Snapshot) -> None:
        if snapshot.model:
            model, terms = snapshot.model.senses, snapshot.model.lookup
            known, documents = model.tables["document_frequencies"], int(model.tables["totals"][0])
            unknown = np.full(_HASHED_BESIDE_MODEL, min(_UNKNOWN_DOCUMENTS, documents // 100 + 2))
            vectors = model.word_vectors
            if (axes := vectors.shape[1]) != AXES:
                vectors = frozen(np.pad(vectors[:, :AXES], ((0, 0), (0, max(AXES - axes, 0)))))
            self.idfs = _relative_idf(np.concatenate([known, unknown]), documents)
        else:
            terms, vectors = StringTable.of(pack([])), frozen(np.zeros((1, AXES), np.int8))
            self.idfs = _relative_idf(_hashed_document_frequencies(snapshot), snapshot.document_count)
        squares = np.einsum("ij,ij->i", vectors, vectors, dtype=np.float32)
        self._tables = terms, self.idfs**_RARITY_POWER, vectors, 1 / np.sqrt(np.maximum(squares, 1))
        self._idle: list[KeyedWords] = []

    def take(self) -> KeyedWords:
        """Return a KeyedWords with zeroed buffers. Allocating new buffers costs more than a search."""
        try:
            return self._idle.pop()
        except IndexError:
            size = len(self.idfs)
            return KeyedWords(
                *self._tables, np.zeros(size, np.uint16), np.zeros(size, np.int32), np.zeros(size, np.uint64)
            )

    def give_back(self, keyed: KeyedWords) -> None:
        """Return a KeyedWords to the pool. The caller must have zeroed its buffers again."""
        self._idle.append(keyed)


_pools: WeakKeyDictionary[object, KeyedWordsPool] = WeakKeyDictionary()


def pool_of(snapshot: Snapshot) -> KeyedWordsPool:
    snapshot = snapshot.collection
    owner = snapshot.model or snapshot
    return _pools.get(owner) or _pools.setdefault(owner, KeyedWordsPool(snapshot))
