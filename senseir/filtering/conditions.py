"""What a filter asks of one field's values."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np

from senseir.errors import UsageError
from senseir.formats.values import AmbiguousValueError, Comparable, Spelling, comparable, readings

Filter = Mapping[str, Any]
"""By field: a value, a list of values (any of them), or a range such as {"gte": 1990, "lt": 2000}."""

_COMPARISONS = {"gte": operator.ge, "gt": operator.gt, "lte": operator.le, "lt": operator.lt}
_SIGNS = {">=": "gte", ">": "gt", "<=": "lte", "<": "lt"}
_EXPRESSION = re.compile(r"\s*([^=<>]*[^=<>\s])\s*(>=|<=|>|<|=)\s*(.*?)\s*", re.DOTALL)
_YEAR_OR_MONTH = re.compile(r"([12]\d{3})(?:-(0[1-9]|1[0-2]))?")


def parse_filters(expressions: Iterable[str]) -> dict[str, Any]:
    """Read year=1998, year>=1990 or year=1990..1999. Several values for one field mean any of them."""
    values: dict[str, list[str]] = {}
    ranges: dict[str, dict[str, str]] = {}
    for expression in expressions:
        if not (match := _EXPRESSION.fullmatch(expression)):
            raise UsageError(
                f"Cannot read the filter {expression!r}. Write FIELD=VALUE, FIELD>=VALUE or FIELD=LOW..HIGH."
            )
        name, sign, value = match.groups()
        low, dots, high = value.partition("..")
        ends = {key: end.strip() for key, end in (("gte", low), ("lte", high)) if end.strip()}
        if sign != "=":
            ranges.setdefault(name, {})[_SIGNS[sign]] = value
        elif dots and ends and all(_is_bound(end) for end in ends.values()):
            ranges.setdefault(name, {}).update(ends)
        else:
            values.setdefault(name, []).append(value)
    if both := sorted(values.keys() & ranges.keys()):
        raise UsageError(f"The filter on {both[0]} has both a value and a range. Give one of them.")
    return {**values, **ranges}


def _plain(name: str, value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray) and not value.ndim:
        value = str(value) if value.dtype.kind == "M" else value.item()
    if isinstance(value, str | int | float | date):
        return value
    if value is None or callable(value) or isinstance(value, Iterable):
        raise UsageError(f"The filter on {name} takes text, numbers and dates, not {value!r}.")
    return str(value)


def plain_condition(name: str, wanted: Any) -> tuple[Any, ...]:
    """Return a range's (key, bound) pairs, or else the values, as Python's own types."""
    if isinstance(wanted, Mapping):
        return tuple((key, _plain(name, bound)) for key, bound in wanted.items())
    if isinstance(wanted, Iterator):  # a search may read its filter more than once
        raise UsageError(f"The filter on {name} is an iterator. Give a list.")
    is_several = np.iterable(wanted) and not isinstance(wanted, str | bytes)
    return tuple(_plain(name, value) for value in (wanted if is_several else [wanted]))


def _is_bound(text: str) -> bool:
    return bool(_YEAR_OR_MONTH.fullmatch(text)) or not isinstance(_read(text, codes=False), str)


def _read(value: object, *, codes: bool) -> Comparable:
    try:
        return comparable(value, codes=codes)
    except AmbiguousValueError as error:
        raise UsageError(f"In the filter, {error}") from error


def _period(value: object) -> tuple[datetime, datetime] | None:
    """Return the first and last moments of the year, month, day or instant that a value names."""
    instant = timedelta(microseconds=1)
    if match := _YEAR_OR_MONTH.fullmatch(str(value).strip()):
        year, first, last = int(match[1]), int(match[2] or 1), int(match[2] or 12)
        return datetime(year, first, 1), datetime(year + last // 12, last % 12 + 1, 1) - instant
    moment = _read(value, codes=False)
    if not isinstance(moment, datetime):
        return None
    is_day = ":" not in str(value) or type(value) is date
    return moment, datetime.combine(moment, time.max) if is_day else moment


def range_test(name: str, bounds: Mapping[str, Any]) -> Callable[[Comparable], bool]:
    """A bound that is a year, month or day covers all of it: date<=2020 includes 31 December."""
    numbers: list[tuple[Any, Any]] = []
    moments: list[tuple[Any, Any]] = []
    for key, bound in bounds.items():
        if key not in _COMPARISONS:
            raise UsageError(f"The range for {name} has the key {key!r}. Use gte, gt, lte or lt.")
        number, period = _read(bound, codes=False), _period(bound)
        if isinstance(number, int | float):
            numbers.append((_COMPARISONS[key], number))
        elif not period:
            raise UsageError(
                f"The range for {name} needs a number or a date such as 2024-01-31, not {bound!r}."
            )
        if period:
            moments.append((_COMPARISONS[key], period[key in ("gt", "lte")]))

    def test(value: Comparable) -> bool:
        limits = moments if isinstance(value, datetime) else () if isinstance(value, str) else numbers
        return len(limits) == len(bounds) and all(compare(value, limit) for compare, limit in limits)

    return test


def equality_test(wanted: Iterable[Any], spelling: Callable[[], Spelling]) -> Callable[[Any], bool]:
    """Text must match exactly. A number matches its plain spelling, and a period any date in it."""
    texts, numbers, periods = set(), set(), []
    for value in wanted:
        texts.add(str(value).lower() if isinstance(value, bool) else str(value))
        try:
            reading = comparable(value)
        except AmbiguousValueError:
            continue
        if isinstance(reading, int | float):
            numbers.add(reading)
        if (isinstance(reading, datetime) or _YEAR_OR_MONTH.fullmatch(str(value))) and (
            period := _period(value)
        ):
            periods.append(period)
    truths = {text.lower() for text in texts}

    def is_within(moment: object) -> bool:
        return isinstance(moment, datetime) and any(first <= moment <= last for first, last in periods)

    def test(stored: Any) -> bool:
        if isinstance(stored, bool):
            return str(stored).lower() in truths
        if not isinstance(stored, str):
            return stored in numbers
        if stored in texts or not periods:
            return stored in texts
        one, other = map(is_within, readings(stored.strip()))  # often it does not matter which is meant
        return one if one == other else is_within(comparable(stored, spelling()))

    return test
