"""A word's uses, as corrections see them: each with a lasting key, its context and its neighbours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Bools, Bytes, Floats, Hashes, Ints, Longs
from senseir.senses.bayes_windows import documents_at
from senseir.senses.corpus import UNKNOWN, TokenBatch
from senseir.senses.model import SenseModel
from senseir.senses.tagging.stretches import scramble_all

Contexts = NDArray[np.int16]

UNIT = 4_000
"""The length of a stored context. Whole values make products exact, and so the same in any batch."""

_KEY_RADIUS = 4  # tokens either side
_DOCUMENT_BITS = np.uint64(0xFFFFFF_FFFF_000000)


class WordUses(NamedTuple):
    """A row for each use of one word."""

    keys: Hashes
    clusters: Bytes  # as the model tags it before any correction
    contexts: Contexts
    neighbours: Ints  # the content word just before and just after, or UNKNOWN

    @classmethod
    def read(cls, model: SenseModel, batch: TokenBatch, positions: Longs, tags: Bytes) -> "WordUses":
        """`positions` holds every use of the word in the batch, and `tags` every token's cluster."""
        beside = _around(batch, positions, np.array([-1, 1]))
        beside[model.tables["is_stop"][beside]] = UNKNOWN
        contexts = np.asarray(np.rint(model.contexts(batch, positions) * UNIT), np.int16)
        return cls(use_keys(batch, positions), tags[positions], contexts, beside)

    @classmethod
    def joined(cls, parts: Sequence["WordUses"]) -> "WordUses":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, rows: Bools | Longs) -> "WordUses":
        return WordUses(*(column[rows] for column in self))  # type: ignore[arg-type]

    def cosines(self, directions: Floats) -> Floats:
        """Return each context's cosine with a unit vector, or with each row of several."""
        products = self.contexts.astype(np.float32) @ np.rint(directions.T * UNIT).astype(np.float32)
        return np.divide(products, UNIT**2, dtype=np.float32)


def _around(batch: TokenBatch, positions: Longs, steps: Longs) -> Ints:
    """Return the words at these distances from each position; UNKNOWN beyond its document."""
    documents, places = documents_at(batch, positions)[:, None], positions[:, None] + steps
    inside = (places >= batch.starts[documents]) & (places < batch.starts[documents + 1])
    return np.where(inside, batch.words.take(places, mode="clip"), UNKNOWN).astype(np.int32)


def document_part(keys: Hashes) -> Hashes:
    """Return the bits that a use's key shares with the key of its document."""
    return keys & _DOCUMENT_BITS


def use_keys(batch: TokenBatch, positions: Longs) -> Hashes:
    """Return a key for each use, given all of one word's: a hash of its document's id and the words nearby.

    It holds no text, and outlasts edits elsewhere in the document. Word ids tie it to one model.
    """
    documents = batch.keys[documents_at(batch, positions)]
    hashes = documents
    for words in _around(batch, positions, np.arange(-_KEY_RADIUS, _KEY_RADIUS + 1)).T:
        hashes = scramble_all(hashes ^ words.astype(np.uint64))
    order = hashes.argsort(kind="stable")
    repeats = np.empty(len(order), np.uint64)  # tells apart uses with the same words around them
    repeats[order] = np.arange(len(order)) - hashes[order].searchsorted(hashes[order])
    keys: Hashes = document_part(documents) | ((hashes + repeats) & ~_DOCUMENT_BITS)
    return keys
