"""The text that senses are learned from, as arrays."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Protocol, TypeVar

import numpy as np

from senseir.arrays import Bools, Bytes, Hashes, Ints, Longs

T = TypeVar("T")

UNKNOWN = -1
"""The word id of a token that is not in the vocabulary."""

NO_CLUSTER = 255
"""The cluster of an occurrence that has no sense."""


@dataclass(frozen=True)
class Vocabulary:
    """A collection's commonest terms, stop words included. A word id is an index into these lists.

    The order is by falling frequency, then by term, so it does not depend on the order of the documents.
    """

    terms: list[str]  # stems, as the analyser gives them
    words: list[str]  # each term's commonest whole spelling, for labels
    frequencies: Longs
    document_frequencies: Longs
    is_stop: Bools
    document_count: int
    token_count: int  # stop words and unknown words included


def _no_bytes() -> Bytes:
    return np.zeros(0, np.uint8)


@dataclass(frozen=True)
class TokenBatch:
    """Documents as word ids in reading order: the title, then the text."""

    words: Ints  # UNKNOWN outside the vocabulary
    starts: Longs  # document d is words[starts[d]:starts[d + 1]]
    keys: Hashes  # a hash of each document's id; these and the seed are the only source of randomness
    # A byte for each token. They default to zeros, which mean lower case, one inflection, and a space before.
    shapes: Bytes = field(default_factory=_no_bytes)  # its case in the low two bits; above, its inflection
    breaks: Bytes = field(default_factory=_no_bytes)  # what stands before it, from a space to a new field

    def __post_init__(self) -> None:
        for name in ("shapes", "breaks"):
            if not len(getattr(self, name)):
                object.__setattr__(self, name, np.zeros(len(self.words), np.uint8))
            if len(getattr(self, name)) != len(self.words):
                raise ValueError(f"a batch's {name} must be as many as its words")

    def _part(self, tokens: slice | Longs, starts: Longs, keys: Hashes) -> "TokenBatch":
        return TokenBatch(self.words[tokens], starts, keys, self.shapes[tokens], self.breaks[tokens])

    def split(self, tokens: int) -> "list[TokenBatch]":
        """Cut between documents into batches of about this many tokens."""
        starts = self.starts
        cuts = np.searchsorted(starts, np.arange(tokens, len(self.words), tokens)).tolist()
        return [
            self._part(slice(starts[a], starts[b]), starts[a : b + 1] - starts[a], self.keys[a:b])
            for a, b in pairwise(sorted({0, *cuts, len(self.keys)}))
        ]

    def select(self, documents: Bools | Longs) -> "TokenBatch":
        """Return the documents that a mask marks, or those with these numbers, in that order."""
        lengths = np.diff(self.starts)[documents]
        starts = np.concatenate([[0], lengths.cumsum()])
        tokens = np.arange(starts[-1]) + np.repeat(self.starts[:-1][documents] - starts[:-1], lengths)
        return self._part(tokens, starts, self.keys[documents])

    def documents_at(self, positions: Longs) -> Longs:
        """Return the document that holds each of these tokens."""
        return self.starts.searchsorted(positions, "right") - 1

    def windows(self, positions: Longs, radius: int) -> Ints:
        """Return a row of words around each of these tokens, with UNKNOWN beyond its document."""
        documents = self.documents_at(positions)[:, None]
        around = np.asarray(positions, np.int64)[:, None] + np.arange(-radius, radius + 1)
        is_inside = (around >= self.starts[documents]) & (around < self.starts[documents + 1])
        return np.where(is_inside, self.words.take(around, mode="clip"), UNKNOWN).astype(np.int32)

    def around(self, positions: Longs) -> "tuple[TokenBatch, Longs]":
        """Return the documents that hold these tokens, and the tokens' positions among those."""
        documents, own = np.unique(self.documents_at(positions), return_inverse=True)
        part = self.select(documents)
        return part, positions + (part.starts[:-1] - self.starts[documents])[own]


class Batches(Protocol):
    """A whole collection, which may be far larger than memory and on other machines."""

    def map(self, step: Callable[[TokenBatch], T]) -> Iterable[T]:
        """Apply a pure, picklable step to every batch, in parallel."""


@dataclass(frozen=True)
class InMemory:
    """Batches that are held in memory."""

    batches: Sequence[TokenBatch]

    def map(self, step: Callable[[TokenBatch], T]) -> Iterable[T]:
        return map(step, self.batches)
