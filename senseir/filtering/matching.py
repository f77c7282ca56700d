"""Finding the documents that meet a condition on one field."""

import operator
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import numpy as np

from senseir.arrays import Bools
from senseir.errors import UsageError
from senseir.filtering.bounds import Bound, Period, read_bound, require_bound
from senseir.filtering.conditions import ISO_DATE, AllOf, AnyOf, TypedText
from senseir.filtering.field import Field
from senseir.filtering.typed_column import NOTHING, Readings, TypedColumn, fold_value, instant_of, is_code
from senseir.formats.values import AmbiguousValueError, Spelling
from senseir.storage.segment.reader import LiveSegment
from senseir.text.strings import StringTable, pack

Marks = list[Bools]  # by segment, by document
Limits = tuple[tuple[str, Any], ...]

_COMPARISONS = {"gte": operator.ge, "gt": operator.gt, "lte": operator.le, "lt": operator.lt}


def combined(operation: Callable[[Any, Any], Bools], parts: Iterable[Marks]) -> Marks:
    return [reduce(operation, marks) for marks in zip(*parts, strict=True)]


class Matcher(ABC):
    """Evaluates a condition from the tests of values, prefixes and ranges that a subclass provides."""

    def __init__(self, live: Marks) -> None:
        self._live = live
        self.inexact: list[str] = []  # texts that no document has exactly, but that matched other spellings

    @abstractmethod
    def equal(self, values: tuple[Any, ...]) -> Marks: ...

    @abstractmethod
    def starting(self, prefixes: tuple[str, ...]) -> Marks: ...

    @abstractmethod
    def within(self, limits: Limits) -> Marks: ...

    def any_of(self, condition: AnyOf) -> Marks:
        parts = [
            *([self.equal(condition.values)] if condition.values else []),
            *map(self._all_of, condition.others),
        ]
        return combined(operator.or_, parts or [list(map(np.zeros_like, self._live))])

    def _all_of(self, condition: AllOf) -> Marks:
        parts = [self._live]
        if condition.limits:
            parts.append(self.within(condition.limits))
        if condition.prefixes is not None:
            parts.append(self.starting(condition.prefixes))
        if condition.wanted:
            parts.append(self.any_of(condition.wanted))
        if condition.unwanted:
            parts.append([~marked for marked in self.any_of(condition.unwanted)])
        return combined(operator.and_, parts)


class IdMatcher(Matcher):
    def __init__(self, segments: list[LiveSegment], visible: Marks) -> None:
        super().__init__(visible)
        self._segments = segments

    def equal(self, values: tuple[Any, ...]) -> Marks:
        packed = pack(str(value) for value in values if "\0" not in str(value))
        marks = list(map(np.zeros_like, self._live))
        for live, marked in zip(self._segments, marks, strict=True):
            numbers = live.find(packed)
            marked[numbers[numbers >= 0]] = True
        return marks

    def starting(self, prefixes: tuple[str, ...]) -> Marks:
        return [_starting(live.segment.ids, prefixes) for live in self._segments]

    def within(self, limits: Limits) -> Marks:
        raise UsageError("A filter on id takes values or a prefix, not a range.")


def _starting(strings: StringTable, prefixes: Iterable[str]) -> Bools:
    """Compare one byte of all candidates at a time. A short string fails at its closing NUL."""
    marked = np.zeros(strings.size, np.bool_)
    for prefix in (prefix for prefix in prefixes if "\0" not in prefix):
        numbers = np.arange(strings.size)
        for offset, byte in enumerate(prefix.encode(errors="surrogatepass")):
            if not len(numbers := numbers[strings.packed[strings.offsets[numbers] + offset] == byte]):
                break
        marked[numbers] = True
    return marked


class FieldMatcher(Matcher):
    """`wider` is the field before the other conditions of the same mapping narrowed it.

    Typed text is looked up there, so that those conditions do not change which stored value it stands for.
    """

    def __init__(self, field: Field, wider: Field) -> None:
        super().__init__(field.visible)
        self._field, self._wider = field, wider

    def _marks(self, passing_values: Iterable[Bools]) -> Marks:
        """Given each column's distinct values that pass, mark the visible documents that have one."""
        rows = zip(self._field.columns, passing_values, self._live, strict=True)
        return [column.mark(passes, len(live)) & live for column, passes, live in rows]

    def _by_readings(self, test: Callable[[TypedColumn, Readings], Bools]) -> Marks:
        def marks(spelling: Spelling) -> Marks:
            return self._marks(test(column, column.readings(spelling)) for column in self._field.columns)

        # The error may quote no value, since the document that has it may be outside the filter.
        return self._field.unambiguous(marks, "filter by", may_quote=False)

    def starting(self, prefixes: tuple[str, ...]) -> Marks:
        return self._marks(
            column.mark_values(lambda value: str(value).startswith(prefixes))
            for column in self._field.columns
        )

    def within(self, limits: Limits) -> Marks:
        bounds = [(key, require_bound(self._field.name, value)) for key, value in limits]
        return self._by_readings(lambda _, readings: _within(readings, bounds))

    def equal(self, values: tuple[Any, ...]) -> Marks:
        """Text matches the same text, a number any spelling of it, and a period any date in it."""
        texts = {str(value).lower() if isinstance(value, bool) else str(value) for value in values}
        typed = [value for value in values if isinstance(value, TypedText)]
        literals = texts | {text.lower() for text in typed if text.lower() in ("true", "false")}
        texts.update(*map(self._other_spellings, typed))
        bounds = list(map(self._bound, filter(self._is_number_or_period, values)))
        numbers = [bound.number for bound in bounds if bound.number is not None]
        periods = [bound.period for bound in bounds if bound.period]
        in_periods = _period_test(periods)

        def same_text(column: TypedColumn) -> Bools:
            passes = np.zeros(len(column.values), np.bool_)
            for codes, wanted in ((column.code_of_text, texts), (column.code_of_literal, literals)):
                passes[[codes[text] for text in codes.keys() & wanted]] = True
            return passes

        def same_reading(column: TypedColumn, readings: Readings) -> Bools:
            passes = _is_among(readings, numbers)
            for code in np.flatnonzero(passes).tolist():
                if isinstance(value := column.values[code], str):
                    passes[code] = not (is_code(value) or self._field.holds_versions)
            return passes | in_periods(readings) | same_text(column)

        if numbers or periods:
            return self._by_readings(same_reading)
        return self._marks(map(same_text, self._field.columns))

    def _is_number_or_period(self, value: Any) -> bool:
        if type(value) is not str:
            return not isinstance(value, str | bool) or (isinstance(value, TypedText) and not is_code(value))
        # A string in ISO form may be a date, since JSON has no other way to write one.
        is_date = bool(ISO_DATE.fullmatch(value)) and self._field.kind == "date"
        if is_date := is_date and not self._wider.has_text(value):
            self.inexact.append(value)
        return is_date

    def _bound(self, value: Any) -> Bound:
        try:
            return read_bound(value, codes=True)
        except AmbiguousValueError as error:
            if self._field.kind != "text" and not self._field.has_text(value):
                raise UsageError(f"In the filter on {self._field.name}, {error}") from error
            return Bound(None, None)

    def _other_spellings(self, text: str) -> list[str]:
        if not any(map(str.isalpha, text)) or self._wider.has_text(text):
            return []
        near = similar_values(self._wider, text)
        if not near or (self._field.kind == "date" and self._bound(text).period):
            return []
        self.inexact.append(text)
        return near


def similar_values(field: Field, text: str) -> list[str]:
    """Return the visible values that differ from a text only in letter case, accents or outer spaces."""
    wanted, found = fold_value(text), set[str]()
    for column in field.columns:
        found.update(column.cached(_by_folded).get(wanted, ()))
    return sorted(filter(field.has_text, found))


def _by_folded(column: TypedColumn) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for text in column.code_of_text:
        texts.setdefault(fold_value(text), []).append(text)
    return texts


def _is_among(readings: Readings, numbers: list[int | float]) -> Bools:
    is_wanted = np.zeros(len(readings.numbers) + 1, np.bool_)  # by rank; NOTHING indexes the last
    ranks = ((bisect_left(readings.numbers, number), number) for number in numbers)
    is_wanted[[rank for rank, number in ranks if readings.numbers[rank : rank + 1] == [number]]] = True
    return is_wanted[readings.ranks]


def _compare_dates(readings: Readings, key: str, period: Period) -> Bools:
    limit = period.limit(key)
    compare = _COMPARISONS[key]
    passes: Bools = (
        compare(readings.instants, instant_of(limit))
        if period.is_instant
        else compare(readings.days, limit.toordinal())
    )
    passes &= readings.days != NOTHING
    return passes


def _period_test(periods: list[Period]) -> Callable[[Readings], Bools]:
    """Return a test for the values in any of these periods. A year stored as a number is in its decade."""
    spans = [(one.first.toordinal(), one.last.toordinal()) for one in periods if not one.is_instant]
    firsts, lasts = np.array(sorted([(NOTHING, NOTHING - 1), *spans])).T
    latest = np.maximum.accumulate(lasts)  # the last day that any span so far covers
    decades = [one.first.year for one in periods if one.last.year > one.first.year]
    instants = [instant_of(one.first) for one in periods if one.is_instant]

    def test(readings: Readings) -> Bools:
        passes: Bools = readings.days <= latest[firsts.searchsorted(readings.days, "right") - 1]
        if decades:
            passes |= np.isin(readings.years - readings.years % 10, decades)
        return passes | np.isin(readings.instants, instants) if instants else passes

    return test


def _within(readings: Readings, bounds: list[tuple[str, Bound]]) -> Bools:
    passes = np.ones(len(readings.ranks), np.bool_)
    for key, (number, period) in bounds:
        meets = _compare_dates(readings, key, period) if period else np.zeros_like(passes)
        if number is not None:
            place = (bisect_right if key in ("gt", "lte") else bisect_left)(readings.numbers, number)
            is_above = readings.ranks >= place
            meets |= (is_above if key.startswith("g") else ~is_above) & (readings.ranks != NOTHING)
        elif period:  # a year that is stored as a number must lie wholly within the limit
            year = period.limit(key).year
            is_whole = f"{period.last:%m%d}" == "1231" if key == "lte" else f"{period.first:%m%d}" == "0101"
            compare = _COMPARISONS[key if is_whole else key[:2]]
            meets |= compare(readings.years, year) & (readings.years != NOTHING) & (readings.days == NOTHING)
        passes &= meets
    return passes
