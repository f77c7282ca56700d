"""Field collapsing: keeping a limited number of hits for each value of a field."""

from collections import Counter

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.filtering.fields import Fields
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.columns import Value

_HITS_AT_ONCE = 64


class Groups:
    """Counts the hits that it has admitted, by value. For the field "id", each document is a group."""

    def __init__(self, fields: Fields, name: str, size: int, notes: list[str]) -> None:
        self._field = None if fields.resolve(name) == "id" else fields.field(name, notes)
        self._size = size
        self._counts = Counter[Value]()
        self._full: set[Value] = set()

    def admit(self, addresses: Longs, most: int) -> Longs:
        """Admit up to `most` hits, skipping any that is in a full group. Return their indexes."""
        places: list[int] = []
        for first in range(0, len(addresses), _HITS_AT_ONCE):
            for place, values in enumerate(self._values(addresses[first : first + _HITS_AT_ONCE]), first):
                if len(places) == most:
                    return np.array(places, np.int64)
                if self._full.isdisjoint(values):
                    places.append(place)
                    self._counts.update(values)
                    self._full.update(value for value in values if self._counts[value] == self._size)
        return np.array(places, np.int64)

    def _values(self, addresses: Longs) -> list[set[Value]]:
        """A document without a value, or with an empty one, is in no group."""
        if self._field is None:
            return [{address} for address in addresses.tolist()]
        values, segments = [set[Value]()] * len(addresses), segment_of(addresses)
        for segment in np.unique(segments).tolist():
            column, places = self._field.columns[segment], np.flatnonzero(segments == segment)
            numbers = self._field.numbers(column)
            for place, codes in zip(
                places.tolist(), column.values_of(document_of(addresses[places])), strict=True
            ):
                values[place] = {numbers.get(code, column.values[code]) for code in codes} - {""}
        return values

    def with_room(self, marks: list[Bools]) -> list[Bools]:
        """Unmark the documents that have the value of a full group."""
        if self._field is None:
            return marks
        narrowed = []
        for column, marked in zip(self._field.columns, marks, strict=True):
            is_full = column.mark_values(self._full.__contains__)
            is_full[[code for code, n in self._field.numbers(column).items() if n in self._full]] = True
            narrowed.append(marked & ~column.mark(is_full, len(marked)))
        return narrowed
