"""The text that senses are learned from, as arrays."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol, TypeVar

import numpy as np

from senseir.arrays import Bools, Hashes, Ints, Longs

T = TypeVar("T")

UNKNOWN = -1
"""The word id of a token that is not in the vocabulary."""

NO_CLUSTER = 255
"""The cluster of an occurrence that has no sense."""


@dataclass(frozen=True)
class Vocabulary:
    """A collection's commonest terms, stop words included. A word id is a place in these lists.

    The order is by falling frequency, then by term, so it does not depend on the order of the documents.
    """

    terms: list[str]  # stems, as the analyser gives them
    words: list[str]  # each term's commonest whole spelling, for labels
    frequencies: Longs
    document_frequencies: Longs
    is_stop: Bools
    document_count: int
    token_count: int  # stop words and unknown words included


@dataclass(frozen=True)
class TokenBatch:
    """Documents as word ids in reading order: the title, then the text."""

    words: Ints  # UNKNOWN outside the vocabulary
    starts: Longs  # document d is words[starts[d]:starts[d + 1]]
    keys: Hashes  # a hash of each document's id; with the seed, the only source of chance

    def split(self, tokens: int) -> "list[TokenBatch]":
        """Cut between documents into batches of about this many tokens."""
        cuts = np.searchsorted(self.starts, np.arange(tokens, len(self.words), tokens)).tolist()
        bounds = pairwise(sorted({0, *cuts, len(self.keys)}))
        starts = self.starts
        return [
            TokenBatch(self.words[starts[a] : starts[b]], starts[a : b + 1] - starts[a], self.keys[a:b])
            for a, b in bounds
        ]

    def select(self, documents: Bools) -> "TokenBatch":
        lengths = np.diff(self.starts)
        starts = np.concatenate([[0], lengths[documents].cumsum()])
        return TokenBatch(self.words[np.repeat(documents, lengths)], starts, self.keys[documents])


class Batches(Protocol):
    """A whole collection, which may be far larger than memory and on other machines."""

    def map(self, step: Callable[[TokenBatch], T]) -> Iterable[T]:
        """Apply a pure, picklable step to every batch, in parallel."""


@dataclass(frozen=True)
class InMemory:
    """Batches that are already at hand."""

    batches: Sequence[TokenBatch]

    def map(self, step: Callable[[TokenBatch], T]) -> Iterable[T]:
        return map(step, self.batches)
