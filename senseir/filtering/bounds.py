"""What a value in a filter stands for: a number, a calendar period, or an instant."""

import re
from calendar import monthrange
from datetime import date, datetime
from typing import Any, NamedTuple

from senseir.errors import UsageError
from senseir.formats.values import AmbiguousValueError, as_written, in_utc, month_of

_YEAR = re.compile(r"[12]\d{3}")
_DECADE = re.compile(r"([12]\d\d0)'?s")
_QUARTER = re.compile(r"q([1-4])[ -]?([12]\d{3})|([12]\d{3})[ -]?q([1-4])", re.IGNORECASE)


class Period(NamedTuple):
    """A run of whole days, or one instant in UTC. Days are compared with dates as written, ignoring zones."""

    first: datetime
    last: datetime
    is_instant: bool = False

    def limit(self, key: str) -> datetime:
        """A period is inside or outside a range as a whole: date<=2020 includes 31 December."""
        return self.last if key in ("gt", "lte") else self.first


class Bound(NamedTuple):
    """A year such as 1998 is both a number and a period."""

    number: int | float | None
    period: Period | None


def _months(year: int, first: int, last: int, years: int = 1) -> Period:
    last_year = year + years - 1
    last_day = datetime(last_year, last, monthrange(last_year, last)[1])
    return Period(datetime(year, first, 1), datetime.combine(last_day, datetime.max.time()))


def _named_period(text: str) -> Period | None:
    if _YEAR.fullmatch(text):
        return _months(int(text), 1, 12)
    if decade := _DECADE.fullmatch(text):
        return _months(int(decade[1]), 1, 12, years=10)
    if quarter := _QUARTER.fullmatch(text):
        last = 3 * int(quarter[1] or quarter[4])
        return _months(int(quarter[2] or quarter[3]), last - 2, last)
    month = month_of(text)
    return _months(month.year, month.month, month.month) if month else None


def read_bound(value: Any, *, codes: bool = False) -> Bound:
    """With `codes`, "007" is no number. Raises AmbiguousValueError for "01/02/2024" or "1,234"."""
    reading = as_written(value, codes=codes)
    if not isinstance(reading, datetime):
        return Bound(None if isinstance(reading, str) else reading, _named_period(str(value).strip()))
    if type(value) is date or ":" not in str(value):
        return Bound(None, Period(reading, datetime.combine(reading, datetime.max.time())))
    return Bound(None, Period(in_utc(reading), in_utc(reading), is_instant=True))


def require_bound(name: str, value: Any) -> Bound:
    try:
        bound = read_bound(value)
    except AmbiguousValueError as error:
        raise UsageError(f"In the filter on {name}, {error}") from error
    if bound == (None, None) or bound.number != bound.number:
        raise UsageError(
            f"The range for {name} needs a number or a date such as 2024-01-31 or March 2024, not {value!r}."
        )
    return bound


def is_before(name: str, one: tuple[str, Any], other: tuple[str, Any]) -> bool:
    """Compare two limits such as ("gte", "2020")."""
    first, second = (require_bound(name, value) for _, value in (one, other))
    if first.period and second.period:
        return first.period.limit(one[0]) < second.period.limit(other[0])
    if first.number is None or second.number is None:
        raise UsageError(f"The range for {name} mixes a number and a date: {one[1]} and {other[1]}.")
    return first.number < second.number
