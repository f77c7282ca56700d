"""The stored fields of the documents that a request may see, and how a filter narrows those."""

import operator
import threading
from functools import cached_property
from itertools import filterfalse

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.errors import UsageError
from senseir.filtering.conditions import OPERATORS, Filter
from senseir.filtering.field import PERIODS, Field
from senseir.filtering.matching import FieldMatcher, IdMatcher, Marks, Matcher, combined
from senseir.filtering.tree import (
    Clause,
    EndOfOwnFilter,
    FieldCondition,
    Junction,
    NegatedFields,
    Node,
    steps_of,
)
from senseir.filtering.typed_column import TypedColumn
from senseir.formats.records.columns import fold_name
from senseir.storage.segment.columns import Column, Value
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.tokens import FIELD
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import unpack

_FILTERS_KEPT = 32
_SIGNS = "!~^*$|&%+-?:/<>= "  # at the end of a field's name, these were meant as an operator

Inexact = list[tuple[str, str]]
"""The fields and values of a filter that no document has exactly, but that matched other spellings."""


def _typed_columns(segment: Segment, _: None) -> dict[str, TypedColumn]:
    """Return an empty cache, which the segment then keeps."""
    return {}


def _typed_column(segment: Segment, name: str) -> TypedColumn:
    if name not in (known := segment.remember(_typed_columns, None)):
        numbers = np.arange(segment.ids.size)
        column = (
            Column([*unpack(segment.ids.packed)], numbers, numbers) if name == "id" else segment.column(name)
        )
        known[name] = TypedColumn(column)
    return known[name]


def _documents_with_words(segment: Segment, name: str) -> Longs:
    passages = np.flatnonzero(segment.field_cells(name)[segment.passages[:-1, FIELD]])
    return segment.tokens.first_passages.searchsorted(passages, side="right") - 1


def _loosely(name: str) -> str:
    """Fold a name's case and punctuation, but keep trailing signs, which may be a mistyped operator."""
    return fold_name(name) + name[len(name.rstrip(_SIGNS)) :].strip()


class Fields:
    """The fields of one snapshot's visible documents, which are all the live ones until `under` narrows them.

    Names, kinds, counts and messages all come from those documents alone. Thread-safe.
    """

    def __init__(self, snapshot: Snapshot, visible: Marks | None = None) -> None:
        self.snapshot, self.is_filtered = snapshot, visible is not None
        self.visible = [live.live for live in snapshot.segments] if visible is None else visible
        self.inexact: Inexact = []
        self.steps: tuple[Node, ...] = ()  # the filter that selected these documents
        self.unknown_negated: list[str] = []  # unknown fields that it negates, so that nothing passes
        self.outer: Fields | None = None  # under restricted(), what passes the application's own filter
        self._fields: dict[str, Field] = {}
        self._has_field: dict[str, bool] = {}
        self._narrower: dict[tuple[Node, ...], Fields] = {}  # an LRU cache; the most recently used is last
        self._lock = threading.Lock()

    def under(self, filter: Filter | None) -> "Fields":
        """Return the fields of the visible documents that pass a filter."""
        steps, fields = steps_of(filter), self
        # The result of each step is cached, so a tenant's filter is reused whatever its users add to it.
        for end in range(1, len(steps) + 1) if steps != self.steps else ():
            with self._lock:
                known = self._narrower.pop(steps[:end], None)
            fields = known or fields._narrowed(steps[end - 1])
            with self._lock:
                self._narrower[steps[:end]] = fields
                if len(self._narrower) > _FILTERS_KEPT:
                    del self._narrower[next(iter(self._narrower))]
        return fields

    def _narrowed(self, node: Node) -> "Fields":
        inexact = self.inexact.copy()
        narrower = Fields(self.snapshot, self._passing(node, inexact))
        narrower.inexact, narrower.steps = inexact, (*self.steps, node)
        narrower.outer = self if isinstance(node, EndOfOwnFilter) else self.outer
        negated = node.names if isinstance(node, NegatedFields) else ()
        narrower.unknown_negated = [*self.unknown_negated, *filterfalse(self.resolve, negated)]
        return narrower

    def _passing(self, node: Node, inexact: Inexact) -> Marks:
        """Mark the visible documents that pass. Each part of a conjunction sees what earlier ones left."""
        remaining = self
        match node:
            case NegatedFields(names) if not all(map(self.resolve, names)):
                return list(map(np.zeros_like, self.visible))
            case Clause(conditions):
                for condition in conditions:
                    remaining = Fields(self.snapshot, remaining._meeting(condition, self, inexact))
            case Junction("$or", members):
                return combined(operator.or_, [self._passing(member, inexact) for member in members])
            case Junction(name, members):
                for member in members:
                    remaining = Fields(self.snapshot, remaining._passing(member, inexact))
                if name == "$not":
                    return combined(operator.xor, [self.visible, remaining.visible])
        return remaining.visible

    def _meeting(self, asked: FieldCondition, wider: "Fields", inexact: Inexact) -> Marks:
        name, condition = asked
        stored = self.resolve(name)
        if stored is None and (bare := name.rstrip(_SIGNS)) != name and self.resolve(bare):
            raise UsageError(f"The filter on {name} has an operator that senseir lacks. {OPERATORS}")
        matcher: Matcher = (
            IdMatcher(self.snapshot.segments, self.visible)
            if stored == "id"
            else FieldMatcher(self._field(stored, name), wider._field(stored, name))
        )
        marks = combined(operator.and_, [matcher.any_of(condition), self.visible])
        inexact += [(name, text) for text in matcher.inexact]
        return marks

    @cached_property
    def _all_names(self) -> set[str]:
        return {name for live in self.snapshot.segments for name in live.segment.field_names}

    def has(self, name: str) -> bool:
        """Say whether a visible document has a field of exactly this name."""
        if name in self._all_names and name not in self._has_field:
            self._has_field[name] = name == "title" or any(
                name in live.segment.field_names
                and (marked.all() or marked[live.segment.column(name).documents].any())
                for live, marked in zip(self.snapshot.segments, self.visible, strict=True)
            )
        return self._has_field.get(name, False)

    def has_words(self, name: str) -> bool:
        """Say whether a visible document has text in this field, which a query can then name."""
        return any(
            name in live.segment.text_fields
            and (marked.all() or marked[live.segment.remember(_documents_with_words, name)].any())
            for live, marked in zip(self.snapshot.segments, self.visible, strict=True)
        )

    @cached_property
    def names(self) -> list[str]:
        return sorted(filter(self.has, self._all_names))

    def resolve(self, name: str) -> str | None:
        """Return the stored name that a user's name stands for, or None.

        That is the same name, or else the only one that differs just in case or nesting. Failing those,
        FIELD.year and the like name the periods of a field's dates, and `path` names the id.
        """
        if not isinstance(name, str):
            raise UsageError(f"A field's name is a string, not {name!r}.")
        if (stored := self._stored(name)) is not None:
            return stored
        dated, _, period = name.rpartition(".")
        stored = self._stored(dated) if period in PERIODS else None
        return stored and f"{stored}.{period}"

    def _stored(self, name: str) -> str | None:
        if name in ("id", "title") or self.has(name):
            return name
        close = [
            other
            for other in self._all_names
            if _loosely(name) in (_loosely(other), _loosely(other.rpartition(".")[2])) and self.has(other)
        ]
        if not close and name.lower() in ("id", "path"):
            return "id"
        return close[0] if len(close) == 1 else None

    def unknown(self, name: str) -> str:
        """Return the message for a name that `resolve` does not know."""
        which = "No document that passes the filter" if self.is_filtered else "No document"
        return f"{which} has the field {name!r}. The fields are: {', '.join(['id', *self.names][:30])}."

    def _dated(self, stored: str) -> str | None:
        """Return "date" for a period such as "date.year", and None for a stored field."""
        return None if stored in ("id", "title") or self.has(stored) else stored.rpartition(".")[0]

    def field(self, name: str, notes: list[str] | None = None) -> Field:
        """An unknown field is an error. Under a filter it is a note, since hidden documents may have it."""
        if (stored := self.resolve(name)) is None:
            if notes is None or not self.is_filtered:
                raise UsageError(self.unknown(name))
            if any(marked.any() for marked in self.visible) and self.unknown(name) not in notes:
                notes.append(self.unknown(name))
        return self._field(stored, name)

    def _field(self, stored: str | None, name: str) -> Field:
        if stored is None:
            empty = TypedColumn(Column([], *np.zeros((2, 0), np.int64)))
            return Field(name, [empty] * len(self.visible), self.visible)
        if stored not in self._fields:
            if dated := self._dated(stored):
                self._fields[stored] = self.field(dated).by_period(stored.rpartition(".")[2])
            else:
                columns = [_typed_column(live.segment, stored) for live in self.snapshot.segments]
                self._fields[stored] = Field(stored, columns, self.visible)
        return self._fields[stored]

    def note_undated(self, name: str, marks: Marks, consequence: str, notes: list[str]) -> None:
        """For a field such as date.year, say how many marked documents have a date that cannot be read."""
        if dated := self._dated(self.resolve(name) or "id"):
            self.field(dated).note_unreadable(marks, consequence, notes)

    def countable(self, name: str, notes: list[str] | None = None) -> Field:
        if self.resolve(name) == "id":
            raise UsageError("Each document has an id of its own, so there is nothing to count by id.")
        return self.field(name, notes)

    def counts(self, name: str, marks: list[Bools], notes: list[str] | None = None) -> dict[Value, int]:
        """Count the marked documents by value, commonest first. Unreadable dates add to `notes`."""
        counts = self.countable(name, notes).counts(marks)
        if notes is not None:
            self.note_undated(name, marks, "Such a value is not counted.", notes)
        return counts
