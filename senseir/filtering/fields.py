"""Filtering and counting by stored field."""

import weakref
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cache, cached_property, lru_cache, partial
from itertools import chain
from typing import Any

import numpy as np

from senseir.arrays import Bools
from senseir.errors import DataError, UsageError
from senseir.filtering.conditions import Filter, equality_test, plain_condition, range_test
from senseir.formats.records.columns import fold_name
from senseir.formats.values import (
    AmbiguousValueError,
    Comparable,
    Spelling,
    comparable,
    readings,
    spelling_of,
)
from senseir.storage.segment.columns import Column, Value
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import pack

_VALUES_NAMED = 5
_DATES_SAMPLED = 20
_PERIODS: dict[str, Callable[[datetime], Value]] = {
    "year": lambda moment: moment.year,
    "month": lambda moment: f"{moment.year:04}-{moment.month:02}",
}


def _moments(value: Value) -> list[datetime]:
    """Return the dates that a stored value may spell."""
    return [r for r in readings(value.strip()) if isinstance(r, datetime)] if isinstance(value, str) else []


class Fields:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        weak = weakref.proxy(self)  # a cycle would keep a replaced commit's files mapped
        self._spelling = cache(partial(Fields._find_spelling, weak))
        self._comparables = cache(partial(Fields._read_comparables, weak))
        self._periods = cache(partial(Fields._read_periods, weak))
        self._passing = lru_cache(maxsize=32)(partial(Fields._find_passing, weak))

    @cached_property
    def names(self) -> list[str]:
        return sorted({name for live in self._snapshot.segments for name in live.segment.field_names})

    def resolve(self, name: str) -> str | None:
        """Return the stored name: the same, or else the only one that differs in case or in its nesting.

        Unless such a field is stored, FIELD.year and FIELD.month name the periods of a field's dates.
        """
        if not isinstance(name, str):
            raise UsageError(f"A field's name is a string, not {name!r}.")
        if name in self.names or name in ("id", "title"):
            return name
        close = [n for n in self.names if fold_name(name) in (fold_name(n), fold_name(n.rpartition(".")[2]))]
        dated, _, period = name.rpartition(".")
        if not close and period in _PERIODS and dated in self.names:
            return name
        return close[0] if len(close) == 1 else None

    def holds_dates(self, name: str) -> bool:
        """Judge by the first few values."""
        columns = (live.segment.column(name) for live in self._snapshot.segments)
        values = next((column.values[:_DATES_SAMPLED] for column in columns if column.values), [])
        return sum(bool(_moments(value)) for value in values) > len(values) / 2

    def _unknown(self, name: str) -> str:
        return f"No document has the field {name!r}. The fields are: {', '.join(['id', *self.names][:30])}."

    def columns(self, name: str) -> list[Column]:
        """Return the field's column in each segment."""
        if (stored := self.resolve(name)) is None:
            raise UsageError(self._unknown(name))
        if stored == "id":
            raise UsageError("Each document has an id of its own, so there is nothing to count by id.")
        if stored != "title" and stored not in self.names:
            return self._periods(*stored.rsplit(".", 1))
        return [live.segment.column(stored) for live in self._snapshot.segments]

    def _period_of(self, name: str, period: str, value: Value) -> Value | None:
        possible = set(map(_PERIODS[period], _moments(value)))
        if len(possible) < 2:  # 01/02/2024 is in 2024 either way
            return next(iter(possible), None)
        try:
            moment = comparable(value, self._spelling(name))
        except AmbiguousValueError as error:
            raise DataError(
                f"Cannot tell the {period} of {name}: in the stored documents, {error}"
            ) from error
        return _PERIODS[period](moment) if isinstance(moment, datetime) else None

    def _read_periods(self, name: str, period: str) -> list[Column]:
        columns = []
        for values, documents, codes in self.columns(name):
            periods = [self._period_of(name, period, value) for value in values]
            distinct = [value for value in dict.fromkeys(periods) if value is not None]
            places: dict[Value | None, int] = {value: place for place, value in enumerate(distinct)}
            recoded = np.array([places.get(value, -1) for value in periods], np.int64)[codes]
            columns.append(Column(distinct, documents[recoded >= 0], recoded[recoded >= 0]))
        return columns

    def _find_spelling(self, name: str) -> Spelling:
        return spelling_of(chain.from_iterable(column.values for column in self.columns(name)))

    def _read_comparables(self, name: str) -> list[list[Comparable]]:
        spelling = self._spelling(name)
        return [
            [comparable(v, spelling, codes=False) for v in column.values] for column in self.columns(name)
        ]

    def _find_passing(self, name: str, is_range: bool, wanted: tuple[Any, ...], _types: str) -> list[Bools]:
        segments = self._snapshot.segments
        marks = [np.zeros(len(live.live), np.bool_) for live in segments]
        if name == "id":
            if is_range:
                raise UsageError("A filter on id takes values, not a range.")
            packed = pack(str(value) for value in wanted if "\0" not in str(value))
            for live, marked in zip(segments, marks, strict=True):
                numbers = live.find(packed)
                marked[numbers[numbers >= 0]] = True
            return marks
        columns = self.columns(name)
        test = (
            range_test(name, dict(wanted))
            if is_range
            else equality_test(wanted, lambda: self._spelling(name))
        )
        try:
            values: Sequence[Sequence[Any]] = (
                self._comparables(name) if is_range else [c.values for c in columns]
            )
            for column, distinct, marked in zip(columns, values, marks, strict=True):
                passes = np.fromiter(map(test, distinct), np.bool_, len(distinct))
                marked[column.documents[passes[column.codes]]] = True
        except AmbiguousValueError as error:
            raise DataError(f"Cannot filter by {name}: in the stored documents, {error}") from error
        return marks

    def allowed(self, conditions: Filter, notes: list[str]) -> list[Bools]:
        """Mark each segment's live documents that meet all conditions."""
        if not isinstance(conditions, Mapping):
            raise UsageError(f'A filter is a mapping such as {{"year": 1998}}, not {conditions!r}.')
        marks = [live.live for live in self._snapshot.segments]
        for name, wanted in conditions.items():
            if (stored := self.resolve(name)) is None:
                notes.append(self._unknown(name))
                return [np.zeros_like(marked) for marked in marks]
            is_range, items = isinstance(wanted, Mapping), plain_condition(name, wanted)
            passing = self._passing(stored, is_range, items, repr(items))  # the repr tells True from 1
            marks = [marked & passed for marked, passed in zip(marks, passing, strict=True)]
            if not any(marked.any() for marked in marks):
                notes.append(self._why_none(stored, passing))
                break
        return marks

    def _why_none(self, name: str, passing: list[Bools]) -> str:
        segments = self._snapshot.segments
        if any((live.live & passed).any() for live, passed in zip(segments, passing, strict=True)):
            return "No document passes all the filters at once."
        values: dict[str, None] = {}
        for live, column in zip(segments, self.columns(name), strict=True) if name != "id" else ():
            codes = np.unique(column.codes[live.live[column.documents]])[:_VALUES_NAMED].tolist()
            values |= dict.fromkeys(f"{column.values[code]!r:.60}" for code in codes)
            if len(values) >= _VALUES_NAMED:
                break
        known = f" Its values include {', '.join(list(values)[:_VALUES_NAMED])}." if values else ""
        return f"No document passes the filter on {name}.{known}"

    def counts(self, name: str, marks: list[Bools]) -> dict[Value, int]:
        """Count the marked documents by value, commonest first."""
        total: Counter[Value] = Counter()
        for column, marked in zip(self.columns(name), marks, strict=True):
            kept = marked[column.documents]
            pairs = np.unique(column.codes[kept] << 16 | column.documents[kept])  # a list may repeat a value
            codes, counts = np.unique(pairs >> 16, return_counts=True)
            for code, count in zip(codes.tolist(), counts.tolist(), strict=True):
                total[column.values[code]] += count
        return dict(sorted(total.items(), key=lambda item: (-item[1], str(item[0]))))
