"""The clusters that sense edits have changed in a segment. They are stored in a small file beside it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Bytes, UInts, check_types
from senseir.storage.array_file import ArrayFile
from senseir.storage.segment.postings import SPLIT, Postings
from senseir.storage.segment.reader import Segment, reading
from senseir.storage.segment.tokens import Tokens
from senseir.text.strings import StringTable, frozen

Table = tuple[NDArray[Any], ...]
"""Columns of equal length. The first rises, and may repeat a key."""


def _updated(table: Table, newer: Table) -> Table:
    """Return the table with the newer rows, which replace all old rows that have one of their keys."""
    if not len(newer[0]):
        return table
    kept = newer[0].take(newer[0].searchsorted(table[0]), mode="clip") != table[0]
    places = table[0][kept].searchsorted(newer[0])
    return tuple(
        frozen(np.insert(column[kept], places, rows)) for column, rows in zip(table, newer, strict=True)
    )


class Retagging(NamedTuple):
    postings: UInts  # these three are rows of the split table
    clusters: Bytes
    counts: UInts
    positions: UInts  # and these are all the tagged tokens of those postings
    token_clusters: Bytes

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Retagging":
        """Raise ValueError unless the rows can be merged into a segment's."""
        own = cls(*(arrays[name] for name in cls._fields))
        check_types(own)
        if not (
            len(own.postings) == len(own.clusters) == len(own.counts)
            and len(own.positions) == len(own.token_clusters)
            and all((keys[1:] >= keys[:-1]).all() for keys in (own.postings, own.positions))
        ):
            raise ValueError("its retagged postings are inconsistent")
        return own

    def followed_by(self, newer: "Retagging") -> "Retagging":
        return Retagging(*_updated(self[:3], newer[:3]), *_updated(self[3:], newer[3:]))


class RetaggedSegment(Segment):
    """A segment with a Retagging applied. Only its codes and small tables are copied."""

    def __init__(self, plain: Segment, retagged: ArrayFile) -> None:
        super().__init__(plain.file)
        self.plain, self._retagged = plain, retagged

    @cached_property
    def ids(self) -> StringTable:
        return self.plain.ids

    @cached_property
    def terms(self) -> StringTable:
        return self.plain.terms

    @cached_property
    def postings(self) -> Postings:
        plain = self.plain.postings
        with reading(self._retagged):
            rows, codes = Retagging.from_arrays(self._retagged), plain.codes.copy()
            codes[rows.postings] = SPLIT
        keys, clusters, counts = _updated(
            (plain.split_postings, plain.split_clusters, plain.split_counts), rows[:3]
        )
        return plain._replace(
            codes=frozen(codes), split_postings=keys, split_clusters=clusters, split_counts=counts
        )

    @cached_property
    def tokens(self) -> Tokens:
        plain = self.plain.tokens
        with reading(self._retagged):
            rows = Retagging.from_arrays(self._retagged)
        positions, clusters = _updated((plain.minority_positions, plain.minority_clusters), rows[3:])
        return plain._replace(minority_positions=positions, minority_clusters=clusters)
