"""Keys by which labels and corrections name one use of a word."""

import numpy as np

from senseir.arrays import Hashes, Ints, Longs
from senseir.senses.bayes_windows import documents_at
from senseir.senses.corpus import UNKNOWN, TokenBatch
from senseir.senses.tagging.stretches import scramble_all

_KEY_RADIUS = 4  # tokens either side
_DOCUMENT_BITS = np.uint64(0xFFFF_FFFF_FF00_0000)


def words_around(batch: TokenBatch, positions: Longs, steps: Longs) -> Ints:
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
    for words in words_around(batch, positions, np.arange(-_KEY_RADIUS, _KEY_RADIUS + 1)).T:
        hashes = scramble_all(hashes ^ words.astype(np.uint64))
    order = hashes.argsort(kind="stable")
    repeats = np.empty(len(order), np.uint64)  # tells apart uses with the same words around them
    repeats[order] = np.arange(len(order)) - hashes[order].searchsorted(hashes[order])
    keys: Hashes = document_part(documents) | ((hashes + repeats) & ~_DOCUMENT_BITS)
    return keys
