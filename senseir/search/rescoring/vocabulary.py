"""One numbering of words for all segments, since each segment numbers its own terms.

A word's *key* is its id in the sense model. Any other word's key follows those, and comes from its hash.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

import numpy as np

from senseir.arrays import Floats, Hashes, Int8s, Ints, Longs
from senseir.compiled import unsigned
from senseir.storage.segment.lookup import locate
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import frozen

AXES = 64
"""Of the word space, the first this many are used. Loops of a fixed length are the fastest."""

_HASHED_BESIDE_MODEL, _HASHED_ALONE = 1 << 15, 1 << 20

_RARITY_POWER = 3.5
_UNKNOWN_DOCUMENTS = 20  # that are taken to hold a word which the model lacks


def _relative_idf(document_frequencies: Longs, documents: int) -> Floats:
    """A word in one document cannot be shared, so it counts for nothing."""
    idf = np.log((documents + 1) / document_frequencies.clip(1, max(documents, 1)), dtype=np.float32)
    relative: Floats = idf / np.float32(np.log(documents + 2)) * (document_frequencies > 1)
    return relative


def _hashed_document_frequencies(snapshot: Snapshot) -> Longs:
    frequencies = np.zeros(_HASHED_ALONE, np.int64)
    for place, live in enumerate(snapshot.segments):
        terms, row = live.segment.terms, slice(place, place + 1)
        counts = locate(snapshot.table[row], snapshot.live.table[row], terms.packed, terms.size)[1]
        np.add.at(frequencies, (terms.hashes() % unsigned(_HASHED_ALONE)).astype(np.int64), counts)
    return frequencies


class KeyedWords:
    """What rescoring knows about each word, by key."""

    idfs: Floats  # from 0 to 1
    rarities: Floats  # a high power of that, so that names count and everyday words hardly do
    vectors: Int8s  # the last row is zeros, and stands for all later keys

    def __init__(self, snapshot: Snapshot) -> None:
        self.known = 0
        if snapshot.model:
            model = snapshot.model.senses
            known, documents = model.tables["document_frequencies"], int(model.tables["totals"][0])
            unknown = np.full(_HASHED_BESIDE_MODEL, min(_UNKNOWN_DOCUMENTS, documents // 100 + 2))
            self.known, self.vectors = len(known), model.word_vectors
            if (axes := self.vectors.shape[1]) != AXES:
                self.vectors = frozen(np.pad(self.vectors[:, :AXES], ((0, 0), (0, max(AXES - axes, 0)))))
            self.idfs = _relative_idf(np.concatenate([known, unknown]), documents)
        else:
            self.vectors = frozen(np.zeros((1, AXES), np.int8))
            self.idfs = _relative_idf(_hashed_document_frequencies(snapshot), snapshot.document_count)
        self.rarities = self.idfs**_RARITY_POWER
        squares = np.einsum("ij,ij->i", self.vectors, self.vectors, dtype=np.float32)
        self.vector_scales: Floats = 1 / np.sqrt(np.maximum(squares, 1))
        self._idle_scratch: list[tuple[Ints, Hashes]] = []

    def keys(self, word_ids: Ints, hashes: Hashes) -> Longs:
        hashed = (hashes % unsigned(len(self.rarities) - self.known)).astype(np.int64)
        return np.where(word_ids >= 0, word_ids, self.known + hashed)

    @contextmanager
    def scratch(self) -> Iterator[tuple[Ints, Hashes]]:
        """Lend two buffers of a zero for each key, to be left as zeros. New ones cost more than a search."""
        try:
            buffers = self._idle_scratch.pop()
        except IndexError:
            buffers = np.zeros(len(self.rarities), np.int32), np.zeros(len(self.rarities), np.uint64)
        yield buffers
        self._idle_scratch.append(buffers)


_known: WeakKeyDictionary[object, KeyedWords] = WeakKeyDictionary()


def keyed_words(snapshot: Snapshot) -> KeyedWords:
    snapshot = snapshot.collection
    owner = snapshot.model or snapshot
    if owner not in _known:
        _known[owner] = KeyedWords(snapshot)
    return _known[owner]
