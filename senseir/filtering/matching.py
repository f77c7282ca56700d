"""Which documents meet a condition on one field?"""

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from senseir.arrays import Bools
from senseir.errors import DataError, UsageError
from senseir.filtering.bounds import Bound, Period, read_bound, require_bound
from senseir.filtering.conditions import ISO_DATE, AllOf, AnyOf, TypedText
from senseir.filtering.field import Field
from senseir.filtering.typed_column import NOTHING, Readings, TypedColumn, fold_value, instant_of, is_code
from senseir.formats.values import AmbiguousValueError
from senseir.storage.segment.reader import LiveSegment
from senseir.text.strings import StringTable, pack

Marks = list[Bools]  # by segment, by document
Limits = tuple[tuple[str, Any], ...]

_COMPARISONS = {"gte": operator.ge, "gt": operator.gt, "lte": operator.le, "lt": operator.lt}


class Matcher:
    """Combines the tests of values, prefixes and ranges that a subclass makes."""

    def __init__(self, live: Marks) -> None:
        self._live = live
        self.inexact: list[
            str
        ] = []  # the texts that no document has exactly, and that matched other spellings

    def equal(self, values: tuple[Any, ...]) -> Marks:
        raise NotImplementedError

    def starting(self, prefixes: tuple[str, ...]) -> Marks:
        raise NotImplementedError

    def within(self, limits: Limits) -> Marks:
        raise NotImplementedError

    def any_of(self, condition: AnyOf) -> Marks:
        marks = self.equal(condition.values) if condition.values else list(map(np.zeros_like, self._live))
        for other in condition.others:
            marks = list(map(operator.or_, marks, self._all_of(other)))
        return marks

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
        return [np.logical_and.reduce(marks) for marks in zip(*parts, strict=True)]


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
    """Typed text is looked up in `wider`, so that the conditions beside it do not change what it means."""

    def __init__(self, field: Field, wider: Field) -> None:
        super().__init__(field.visible)
        self._field, self._wider = field, wider

    def _marks(self, test: Callable[[TypedColumn], Bools]) -> Marks:
        """`test` marks a column's distinct values."""
        pairs = zip(self._field.columns, self._live, strict=True)
        return [column.mark(test(column), len(live)) & live for column, live in pairs]

    def _by_readings(self, test: Callable[[TypedColumn, Readings], Bools]) -> Marks:
        marks, *others = (
            self._marks(lambda column: test(column, column.readings(spelling)))  # noqa: B023
            for spelling in self._field.spellings
        )
        if others and not all(map(np.array_equal, marks, others[0])):
            # The message quotes no value, since its document may be outside the filter.
            raise DataError(
                f"Cannot filter by {self._field.name}: a stored date or number could be read in two ways, "
                "and no other value shows which. Store dates as YYYY-MM-DD, and numbers as numbers."
            )
        return marks

    def starting(self, prefixes: tuple[str, ...]) -> Marks:
        return self._marks(lambda column: _each(column, lambda value: str(value).startswith(prefixes)))

    def within(self, limits: Limits) -> Marks:
        bounds = [(key, require_bound(self._field.name, value)) for key, value in limits]
        return self._by_readings(lambda _, readings: _within(readings, bounds))

    def equal(self, values: tuple[Any, ...]) -> Marks:
        """Text matches the same text, a number any spelling of it, and a period any date in it."""
        texts = {str(value).lower() if isinstance(value, bool) else str(value) for value in values}
        typed = [value for value in values if isinstance(value, TypedText)]
        literals = texts | {text.lower() for text in typed if text.lower() in ("true", "false")}
        texts.update(*map(self._other_spellings, typed))
        bounds = list(map(self._bound, filter(self._is_read, values)))
        numbers = [bound.number for bound in bounds if bound.number is not None]
        periods = [bound.period for bound in bounds if bound.period]

        def same_text(column: TypedColumn) -> Bools:
            passes = np.zeros(len(column.values), np.bool_)
            for codes, wanted in ((column.code_of_text, texts), (column.code_of_literal, literals)):
                passes[[codes[text] for text in codes.keys() & wanted]] = True
            return passes

        def same_reading(column: TypedColumn, readings: Readings) -> Bools:
            passes = np.isin(readings.ranks, _ranks_of(readings, numbers))
            for code in np.flatnonzero(passes).tolist():
                value = column.values[code]
                passes[code] = not isinstance(value, str) or not (
                    is_code(value) or self._field.holds_versions
                )
            return passes | _in_periods(readings, periods) | same_text(column)

        return self._by_readings(same_reading) if numbers or periods else self._marks(same_text)

    def _is_read(self, value: Any) -> bool:
        """Say whether a value stands for a number or a period, and not only for its own text."""
        if type(value) is not str:
            return not isinstance(value, str | bool) or (isinstance(value, TypedText) and not is_code(value))
        # JSON has no other way to write a date.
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
        near = near_spellings(self._wider, text)
        if not near or (self._field.kind == "date" and self._bound(text).period):
            return []
        self.inexact.append(text)
        return near


def near_spellings(field: Field, text: str) -> list[str]:
    """Return the visible values that differ from a text only in letter case, accents or outer spaces."""
    wanted, found = fold_value(text), set[str]()
    for column in field.columns:
        found.update(column.keep("folded", lambda: _by_folded(column)).get(wanted, ()))  # noqa: B023
    return sorted(filter(field.has_text, found))


def _by_folded(column: TypedColumn) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for text in column.code_of_text:
        texts.setdefault(fold_value(text), []).append(text)
    return texts


def _each(column: TypedColumn, test: Callable[[Any], bool]) -> Bools:
    return np.fromiter(map(test, column.values), np.bool_, len(column.values))


def _ranks_of(readings: Readings, numbers: list[int | float]) -> list[int]:
    places = ((bisect_left(readings.numbers, number), number) for number in numbers)
    return [place for place, number in places if readings.numbers[place : place + 1] == [number]]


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


def _in_periods(readings: Readings, periods: list[Period]) -> Bools:
    """One pass serves any number of periods. A year that is stored as a number lies in a decade too."""
    spans = [(one.first.toordinal(), one.last.toordinal()) for one in periods if not one.is_instant]
    firsts, lasts = np.array(sorted([(NOTHING, NOTHING - 1), *spans])).T
    passes: Bools = (
        readings.days <= np.maximum.accumulate(lasts)[firsts.searchsorted(readings.days, "right") - 1]
    )
    decades = [one.first.year for one in periods if one.last.year > one.first.year]
    passes |= np.isin(readings.years - readings.years % 10, decades)
    return passes | np.isin(readings.instants, [instant_of(one.first) for one in periods if one.is_instant])


def _within(readings: Readings, bounds: list[tuple[str, Bound]]) -> Bools:
    passes = readings.is_read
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
