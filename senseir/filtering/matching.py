"""Which documents meet a condition on one field?"""

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from senseir.arrays import Bools
from senseir.errors import UsageError
from senseir.filtering.bounds import Bound, Period, read_bound, require_bound
from senseir.filtering.conditions import AllOf, AnyOf, QuotedText, TypedText
from senseir.filtering.field import Field
from senseir.filtering.typed_column import NOTHING, Readings, TypedColumn, fold_value, instant_of
from senseir.formats.values import CODE, AmbiguousValueError
from senseir.storage.segment.reader import LiveSegment
from senseir.text.strings import StringTable, pack

Marks = list[Bools]  # by segment, by document
Limits = tuple[tuple[str, Any], ...]

_COMPARISONS = {"gte": operator.ge, "gt": operator.gt, "lte": operator.le, "lt": operator.lt}


class Matcher:
    """Combines the tests of values, prefixes and ranges that a subclass makes. `notes` are for the user."""

    def __init__(self, live: Marks) -> None:
        self._live = live
        self.notes: list[str] = []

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
    def __init__(self, segments: list[LiveSegment]) -> None:
        super().__init__([live.live for live in segments])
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
    """Narrow the strings a byte at a time. Each ends in a zero, at which it drops out."""
    marked = np.zeros(strings.size, np.bool_)
    for prefix in (prefix for prefix in prefixes if "\0" not in prefix):
        numbers = np.arange(strings.size)
        for offset, byte in enumerate(prefix.encode(errors="surrogatepass")):
            if not len(numbers := numbers[strings.packed[strings.offsets[numbers] + offset] == byte]):
                break
        marked[numbers] = True
    return marked


class FieldMatcher(Matcher):
    def __init__(self, field: Field) -> None:
        super().__init__(field.live)
        self._field = field

    def _marks(self, test: Callable[[TypedColumn], Bools]) -> Marks:
        """`test` marks a column's distinct values."""
        pairs = zip(self._field.columns, self._live, strict=True)
        return [column.mark(test(column), len(live)) & live for column, live in pairs]

    def _by_readings(self, test: Callable[[TypedColumn, Readings], Bools]) -> Marks:
        marks: Marks = self._field.in_any_spelling(
            lambda spelling: self._marks(lambda column: test(column, column.readings(spelling))), "filter by"
        )
        return marks

    def _note_unreadable(self) -> None:
        self._field.note_unreadable(self._live, "No range or period holds such a value.", self.notes)

    def starting(self, prefixes: tuple[str, ...]) -> Marks:
        return self._marks(lambda column: _each(column, lambda value: str(value).startswith(prefixes)))

    def within(self, limits: Limits) -> Marks:
        bounds = [(key, require_bound(self._field.name, value)) for key, value in limits]
        self._note_unreadable()
        return self._by_readings(lambda _, readings: _within(readings, bounds))

    def equal(self, values: tuple[Any, ...]) -> Marks:
        """Text matches the same text, a number any spelling of it, and a period any date in it."""
        texts = {str(value).lower() if isinstance(value, bool) else str(value) for value in values}
        truths = {text.lower() == "true" for text in texts if text.lower() in ("true", "false")}
        bounds = [self._bound(value) for value in values if not isinstance(value, QuotedText)]
        numbers = [bound.number for bound in bounds if bound.number is not None]
        periods = [bound.period for bound in bounds if bound.period]
        texts.update(*(self._other_spellings(value) for value in values if isinstance(value, TypedText)))

        def same_text(column: TypedColumn) -> Bools:
            passes = np.zeros(len(column.values), np.bool_)
            passes[[column.code_of_text[text] for text in texts if text in column.code_of_text]] = True
            return passes | _each(column, lambda v: isinstance(v, bool) and v in truths) if truths else passes

        def same_reading(column: TypedColumn, readings: Readings) -> Bools:
            passes = same_text(column)
            for period in periods:
                passes |= _in_period(readings, period)
            for code in np.flatnonzero(np.isin(readings.ranks, _ranks_of(readings, numbers))).tolist():
                value = column.values[code]
                passes[code] |= not isinstance(value, str) or not (
                    CODE.fullmatch(value) or self._field.holds_versions
                )
            return passes

        if periods and self._field.kind == "date":
            self._note_unreadable()
        return self._by_readings(same_reading) if numbers or periods else self._marks(same_text)

    def _is_stored(self, text: str) -> bool:
        return any(
            text in column.code_of_text
            and live[column.documents[column.codes == column.code_of_text[text]]].any()
            for column, live in zip(self._field.columns, self._live, strict=True)
        )

    def _bound(self, value: Any) -> Bound:
        try:
            return read_bound(value, codes=True)
        except AmbiguousValueError as error:
            if self._field.kind != "text" and not self._is_stored(value):
                raise UsageError(f"In the filter on {self._field.name}, {error}") from error
            return Bound(None, None)

    def near_spellings(self, text: str) -> list[str]:
        """Return the stored values that differ from a text only in letter case, accents or outer spaces."""
        wanted, found = fold_value(text), set[str]()
        for column in self._field.columns:
            found.update(column.keep("folded", lambda: _by_folded(column)).get(wanted, ()))  # noqa: B023
        return sorted(filter(self._is_stored, found))

    def _other_spellings(self, text: str) -> list[str]:
        is_word = any(map(str.isalpha, text)) and not (
            self._field.kind == "date" and self._bound(text).period
        )
        if not is_word or self._is_stored(text) or not (near := self.near_spellings(text)):
            return []
        self.notes.append(f"Read {self._field.name}={text} as {' or '.join(map(repr, near))}.")
        return near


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


def _in_period(readings: Readings, period: Period) -> Bools:
    """A year that is stored as a number lies in a decade too."""
    passes = _compare_dates(readings, "gte", period) & _compare_dates(readings, "lte", period)
    if period.last.year > period.first.year:
        passes |= (readings.years >= period.first.year) & (readings.years <= period.last.year)
    return passes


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
