"""Filtering and counting by stored field."""

import weakref
from collections.abc import Mapping
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from senseir.arrays import Bools
from senseir.errors import UsageError
from senseir.filtering.conditions import OPERATORS, AnyOf, Filter, condition_of
from senseir.filtering.field import PERIODS, Field, Kind
from senseir.filtering.matching import FieldMatcher, IdMatcher, Marks
from senseir.filtering.typed_column import TypedColumn
from senseir.formats.records.columns import fold_name
from senseir.storage.segment.columns import Column, Value
from senseir.storage.segment.reader import Segment
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import unpack

_VALUES_NAMED = 5
_SIGNS = "!~^*$|&%+-?:/<>= "  # at the end of a field's name, these were meant as an operator

_typed_columns: weakref.WeakKeyDictionary[Segment, dict[str, TypedColumn]] = weakref.WeakKeyDictionary()


def _typed_column(segment: Segment, name: str) -> TypedColumn:
    known = _typed_columns.setdefault(segment, {})
    if name not in known:
        numbers = np.arange(segment.ids.size)
        ids = name == "id"
        known[name] = TypedColumn(
            Column([*unpack(segment.ids.packed)], numbers, numbers) if ids else segment.column(name)
        )
    return known[name]


def _loosely(name: str) -> str:
    """Ignore case and punctuation, but for signs at the end."""
    return fold_name(name) + name[len(name.rstrip(_SIGNS)) :].strip()


class Fields:
    """The stored fields of one snapshot. Thread-safe."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._live = [live.live for live in snapshot.segments]
        self._fields: dict[str, Field] = {}
        weak = weakref.proxy(self)  # a cycle would keep a replaced commit's files mapped
        self._passing = lru_cache(maxsize=32)(partial(Fields._find_passing, weak))

    @cached_property
    def names(self) -> list[str]:
        return sorted({name for live in self.snapshot.segments for name in live.segment.field_names})

    def resolve(self, name: str) -> str | None:
        """Return the stored name: the same, or else the only one that differs in case or in its nesting.

        Unless such a field is stored, FIELD.year and the like name the periods of a field's dates, and
        `path` names the id.
        """
        if not isinstance(name, str):
            raise UsageError(f"A field's name is a string, not {name!r}.")
        if (stored := self._stored(name)) is not None:
            return stored
        dated, _, period = name.rpartition(".")
        stored = self._stored(dated) if period in PERIODS else None
        return stored and f"{stored}.{period}"

    def _stored(self, name: str) -> str | None:
        if name in self.names or name in ("id", "title"):
            return name
        close = [
            other
            for other in self.names
            if _loosely(name) in (_loosely(other), _loosely(other.rpartition(".")[2]))
        ]
        if not close and name.lower() in ("id", "path"):
            return "id"
        return close[0] if len(close) == 1 else None

    def _unknown(self, name: str) -> str:
        return f"No document has the field {name!r}. The fields are: {', '.join(['id', *self.names][:30])}."

    def _dated(self, stored: str) -> str | None:
        """Return the field that this one is the years, or other periods, of."""
        return None if stored in ("id", "title", *self.names) else stored.rpartition(".")[0]

    def field(self, name: str) -> Field:
        if (stored := self.resolve(name)) is None:
            raise UsageError(self._unknown(name))
        if stored not in self._fields:
            if dated := self._dated(stored):
                self._fields[stored] = self.field(dated).by_period(stored.rpartition(".")[2])
            else:
                columns = [_typed_column(live.segment, stored) for live in self.snapshot.segments]
                self._fields[stored] = Field(stored, columns, self._live)
        return self._fields[stored]

    def columns(self, name: str) -> list[Column]:
        """Return the field's column in each segment."""
        return [Column(c.values, c.documents, c.codes) for c in self._countable(name).columns]

    def kind(self, name: str) -> Kind:
        return self.field(name).kind

    def holds_dates(self, name: str) -> bool:
        return self.kind(name) == "date"

    def span(self, name: str) -> tuple[Any, Any] | None:
        """Return a field's lowest and highest number, or its first and last day in ISO form."""
        return self.field(name).span

    def note_undated(self, name: str, marks: Marks, fate: str, notes: list[str]) -> None:
        """For a field such as date.year, say how many marked documents have a date that cannot be read."""
        if dated := self._dated(self.resolve(name) or "id"):
            self.field(dated).note_unreadable(marks, fate, notes)

    def _find_passing(self, name: str, condition: AnyOf) -> tuple[Marks, list[str]]:
        matcher = IdMatcher(self.snapshot.segments) if name == "id" else FieldMatcher(self.field(name))
        self.note_undated(name, self._live, "No range or period holds such a value.", matcher.notes)
        return matcher.any_of(condition), matcher.notes

    def allowed(self, conditions: Filter, notes: list[str]) -> Marks:
        """Mark each segment's live documents that meet all conditions."""
        if not isinstance(conditions, Mapping):
            raise UsageError(f'A filter is a mapping such as {{"year": 1998}}, not {conditions!r}.')
        marks = self._live
        checked = [
            (name, self.resolve(name), condition_of(name, wanted)) for name, wanted in conditions.items()
        ]
        for name, stored, condition in checked:
            if stored is None and (bare := name.rstrip(_SIGNS)) != name and self.resolve(bare):
                raise UsageError(f"The filter on {name} has an operator that senseir lacks. {OPERATORS}")
            if stored is None:
                notes.append(self._unknown(name))
                return [np.zeros_like(marked) for marked in marks]
            passing, remarks = self._passing(stored, condition)
            notes += remarks
            marks = [marked & passed for marked, passed in zip(marks, passing, strict=True)]
            if not any(marked.any() for marked in marks):
                notes.append(self._why_none(stored, condition, passing))
                break
        return marks

    def _why_none(self, name: str, condition: AnyOf, passing: Marks) -> str:
        if any(passed.any() for passed in passing):
            return "No document passes all the filters at once."
        return (
            f"No document passes the filter on {name}.{'' if name == 'id' else self._hint(name, condition)}"
        )

    def _hint(self, name: str, condition: AnyOf) -> str:
        field = self.field(name)
        texts = [value for value in condition.values[:_VALUES_NAMED] if isinstance(value, str)]
        if near := [other for text in texts for other in FieldMatcher(field).near_spellings(text)]:
            return f" Did you mean {near[0]!r:.60}?"
        if field.span:
            return f" Its values run from {field.span[0]} to {field.span[1]}."
        commonest = [f"{value!r:.60}" for value in list(field.counts(self._live))[:_VALUES_NAMED]]
        return f" Its values include {', '.join(commonest)}." if commonest else ""

    def _countable(self, name: str) -> Field:
        if self.resolve(name) == "id":
            raise UsageError("Each document has an id of its own, so there is nothing to count by id.")
        return self.field(name)

    def counts(self, name: str, marks: list[Bools], notes: list[str] | None = None) -> dict[Value, int]:
        """Count the marked documents by value, commonest first. `notes` gets a word on unreadable dates."""
        counts = self._countable(name).counts(marks)
        if notes is not None:
            self.note_undated(name, marks, "Such a value is not counted.", notes)
        return counts
