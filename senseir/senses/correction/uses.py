"""A word's uses, as corrections see them: each with a lasting key, its context and its neighbours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Bools, Bytes, Floats, Hashes, Ints, Longs
from senseir.senses.corpus import UNKNOWN, TokenBatch
from senseir.senses.model import SenseModel
from senseir.senses.tagging.use_keys import use_keys, words_around

Contexts = NDArray[np.int16]

UNIT = 4_000
"""The length of a stored context. Whole values make products exact, and so the same in any batch."""


class UseTable(NamedTuple):
    """A row for each use of one word."""

    keys: Hashes
    clusters: Bytes  # as the model tags it before any correction
    contexts: Contexts
    neighbours: Ints  # the content word just before and just after, or UNKNOWN

    @classmethod
    def read(cls, model: SenseModel, batch: TokenBatch, positions: Longs, tags: Bytes) -> "UseTable":
        """`positions` holds every use of the word in the batch, and `tags` every token's cluster."""
        beside = words_around(batch, positions, np.array([-1, 1]))
        beside[model.tables["is_stop"][beside]] = UNKNOWN
        contexts = np.asarray(np.rint(model.contexts(batch, positions) * UNIT), np.int16)
        return cls(use_keys(batch, positions), tags[positions], contexts, beside)

    @classmethod
    def joined(cls, parts: Sequence["UseTable"]) -> "UseTable":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, rows: Bools | Longs) -> "UseTable":
        return UseTable(*(column[rows] for column in self))  # type: ignore[arg-type]

    def cosines(self, directions: Floats) -> Floats:
        """Return each context's cosine with a unit vector, or with each row of several."""
        products = self.contexts.astype(np.float32) @ np.rint(directions.T * UNIT).astype(np.float32)
        return np.divide(products, UNIT**2, dtype=np.float32)
