"""Keys by which labels and edits identify one use of a word."""

import numpy as np

from senseir.arrays import Hashes, Longs
from senseir.senses.corpus import TokenBatch
from senseir.senses.tagging.stretches import scramble_all

_KEY_RADIUS = 4  # tokens either side
_DOCUMENT_BITS = np.uint64(0xFFFF_FFFF_FF00_0000)


def document_part(keys: Hashes) -> Hashes:
    """Return the bits that a use's key shares with the key of its document."""
    return keys & _DOCUMENT_BITS


def use_keys(batch: TokenBatch, positions: Longs) -> Hashes:
    """Return a key for each use: a hash of its document's id and the words nearby.

    `positions` must have all uses of one word. A key holds no text, and survives changes elsewhere in the
    document. It is made from word ids, so it is valid for one model only.
    """
    documents = batch.keys[batch.documents_at(positions)]
    hashes = documents
    for words in batch.windows(positions, _KEY_RADIUS).T:
        hashes = scramble_all(hashes ^ words.astype(np.uint64))
    order = hashes.argsort(kind="stable")
    repeats = np.empty(len(order), np.uint64)  # tells apart uses with the same words around them
    repeats[order] = np.arange(len(order)) - hashes[order].searchsorted(hashes[order])
    keys: Hashes = document_part(documents) | ((hashes + repeats) & ~_DOCUMENT_BITS)
    return keys
