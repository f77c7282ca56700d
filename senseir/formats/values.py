"""Numbers and dates as people spell them. What could be read in two ways is never guessed."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import lru_cache

from senseir.errors import DataError

Reading = int | float | datetime
Comparable = Reading | str

_LONGEST = 64  # characters; longer text is no number or date
_UNIT = r"[$€£¥₹%]|USD|EUR|GBP|CHF"
_AMOUNT = re.compile(rf"([-+]?)(?:(?:{_UNIT}) ?)?(-?)([\d.,' ]*\d)([eE][-+]?\d{{1,3}})?(?: ?(?:{_UNIT}))?")
_SAME_MARKS = str.maketrans("\u2212\u2019\xa0\u202f\u2009．，－／：", "-'   .,-/:")
_NO_MARKS = str.maketrans("", "", ".,' ")
_WITH_POINT = re.compile(r"(\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?")
_WITH_COMMA = re.compile(r"(\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d+))?")
CODE = re.compile(r"0\d+")

_TIME = r"(?:(?:,? at|,?)[ T]+(\d{1,2}:\d\d.*))?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})([-/.])(\d\d?)\2(\d\d?){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_TIME}")
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelt: str(number)
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelt in (name, name[:3], *["sept"] * (number == 9))
}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR, _SHORT_YEAR = r"(?P<year>[12]\d{3})", r"(?P<year>\d{4}|\d\d)"
_WITH_MONTH_NAME = [
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}}\.?,? +)?{day}{_TIME}", re.IGNORECASE)
    for day in (
        rf"{_DAY}[ /-](?:of )?{_MONTH},?[ /-]{_SHORT_YEAR}",
        rf"{_MONTH}[ /-] ?{_DAY},?[ /-]{_SHORT_YEAR}",
        rf"{_YEAR}[ /-]{_MONTH}[ /-]{_DAY}",
    )
]
_MONTH_ALONE = [
    re.compile(pattern, re.IGNORECASE)
    for month in (_MONTH, r"(?P<month>0?[1-9]|1[0-2])")
    for mark in [",?[ /-]" if month is _MONTH else "[/-]"]
    for pattern in (f"{month}{mark}{_YEAR}", f"{_YEAR}{mark}{month}")
]
_DAY_AND_REST = re.compile(
    r"(.{6,40}?\d)(?:,? at|,?)[ T]+(?=\d+:\d)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?)?", re.I
)
_DIGIT = re.compile(r"\d")
_CLOCK = re.compile(
    r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)?", re.IGNORECASE
)


class AmbiguousValueError(DataError):
    """A number or date has two readings, and nothing shows which is meant."""


@dataclass(frozen=True, slots=True)
class Spelling:
    """A column's conventions. None means that they are not known."""

    day_first: bool | None = None
    decimal_comma: bool | None = None


_UNKNOWN = Spelling()


def comparable(value: object, spelling: Spelling = _UNKNOWN, *, codes: bool = True) -> Comparable:
    """Like `as_written`, but return datetimes in UTC and without a zone, so that any two compare."""
    reading = as_written(value, spelling, codes=codes)
    return in_utc(reading) if isinstance(reading, datetime) else reading


def as_written(value: object, spelling: Spelling = _UNKNOWN, *, codes: bool = True) -> Comparable:
    """Return the number or the moment, with any zone, that a value spells, or else its text.

    With `codes`, digits with a leading zero, such as "007", stay text; turn it off for a range.
    Raises AmbiguousValueError for "01/02/2024" or "1,234", unless `spelling` settles it.
    """
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return value
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    if len(text) > _LONGEST or (codes and CODE.fullmatch(text)):
        return text
    first, second = readings(text)
    if first is None or second is None or first == second:
        return next(value for value in (first, second, text) if value is not None)
    is_date = isinstance(first, datetime)
    choice = spelling.day_first if is_date else spelling.decimal_comma
    if choice is None and (doubt := _doubt(text, first, second)):
        raise AmbiguousValueError(doubt)
    return second if choice else first


def _doubt(text: str, first: Reading, second: Reading) -> str | None:
    if not isinstance(first, datetime) and "," not in text:  # a lone 1.234 means what it does in JSON
        return None
    one, other = (str(value).removesuffix(" 00:00:00") for value in (first, second))
    return f"{text!r} could be {one} or {other}. Write it as one of those."


def readings(text: str) -> tuple[Reading | None, Reading | None]:
    """Parse a number or date in two ways: with a decimal point or month first, and a comma or day first."""
    return _readings(text) if len(text) <= _LONGEST else (None, None)


def loose_readings(text: str) -> tuple[Reading | None, Reading | None]:
    """Like `readings`, but read a month as its first day, and ignore any text after a date's time.

    These serve to filter and sort. They lose something of the text, so they are not for storing.
    """
    if not _DIGIT.search(text := text.strip()[: _LONGEST + 1]):
        return None, None
    if (found := readings(text)) != (None, None):
        return found
    if parts := _DAY_AND_REST.match(text):
        found = _dates(f"{parts[1]} {parts[2]}") if parts[2] else found
        return _dates(parts[1]) if found == (None, None) else found
    return (month := month_of(text)), month


def month_of(text: str) -> datetime | None:
    """Return the start of the month that text such as "1987-03" or "March 1987" names."""
    parts = next(filter(None, (pattern.fullmatch(text) for pattern in _MONTH_ALONE)), None)
    return parts and _moment(parts["year"], _MONTHS.get(parts["month"].casefold(), parts["month"]), "1", None)


def has_short_year(text: str, moment: datetime) -> bool:
    """Tell whether the text that was read as this moment leaves out its century."""
    return f"{moment.year:04}" not in text


def day_as_written(value: object) -> date | None:
    """Return the day that a stored value names, in its own zone, unless it could name two."""
    days = {moment.date() for moment in loose_readings(str(value)) if isinstance(moment, datetime)}
    return days.pop() if len(days) == 1 and not month_of(str(value).strip()) else None


class SpellingEvidence:
    """Infers a column's Spelling: one "25/12/2024" shows that its "01/02/2024" has the day first."""

    def __init__(self) -> None:
        self._day_first: set[bool] = set()
        self._decimal_comma: set[bool] = set()
        self.doubts: dict[str, str] = {}  # for each attribute of Spelling, a message about an ambiguous value

    def add(self, value: object) -> None:
        if isinstance(value, str) and not value.isdigit():
            self.add_readings(value, *readings(value.strip()))

    def add_readings(self, text: str, first: Reading | None, second: Reading | None) -> None:
        is_date = isinstance(first or second, datetime)
        if (first is None) != (second is None):
            (self._day_first if is_date else self._decimal_comma).add(first is None)
        elif first is not None and second is not None and first != second:
            name = "day_first" if is_date else "decimal_comma"
            if name not in self.doubts and (doubt := _doubt(text, first, second)):
                self.doubts[name] = doubt

    def extend(self, other: "SpellingEvidence") -> None:
        self._day_first |= other._day_first
        self._decimal_comma |= other._decimal_comma
        self.doubts = other.doubts | self.doubts

    def spelling(self) -> Spelling:
        """Return the conventions that some value shows and none contradicts."""
        shown = (self._day_first, self._decimal_comma)
        return Spelling(*(True in seen if len(seen) == 1 else None for seen in shown))


def spelling_of(column: Iterable[object]) -> Spelling:
    evidence = SpellingEvidence()
    for value in column:
        evidence.add(value)
    return evidence.spelling()


@lru_cache(maxsize=2**14)
def _readings(text: str) -> tuple[Reading | None, Reading | None]:
    if text.isdecimal():
        return int(text), int(text)
    if not text.isascii():
        text = text.translate(_SAME_MARKS)
    numbers = (None, None) if text[4:5] == text[7:8] == "-" else _numbers(text)
    return _dates(text) if numbers == (None, None) else numbers


def _numbers(text: str) -> tuple[int | float | None, int | float | None]:
    """Return the text's value with a decimal point, and with a decimal comma."""
    if text.startswith("(") and text.endswith(")"):  # an accountant's negative
        text = f"-{text[1:-1]}"
    if not (amount := _AMOUNT.fullmatch(text)):
        return None, None
    sign, exponent = "-" if "-" in amount.group(1, 2) else "", amount[4] or ""

    def read(pattern: re.Pattern[str]) -> int | float | None:
        if not (parts := pattern.fullmatch(amount[3])):
            return None
        whole = sign + (parts[1].translate(_NO_MARKS) or "0")
        if parts[2] is None and not exponent:
            return int(whole)
        number = float(f"{whole}.{parts[2] or 0}{exponent}")
        return number if math.isfinite(number) else None

    return read(_WITH_POINT), read(_WITH_COMMA)


def _dates(text: str) -> tuple[datetime | None, datetime | None]:
    """Return the text's moment with the month before the day, and with the day first."""
    if parts := _YEAR_FIRST.fullmatch(text):
        moment = _moment(parts[1], parts[3], parts[4], parts[5])
        return moment, moment
    if parts := _YEAR_LAST.fullmatch(text):
        first, mark, second, year, clock = parts.groups()
        if mark == "." and len(year) == 2 and len(first + second) < 4:  # a version, such as 1.2.10
            return None, None
        day_first = _moment(year, second, first, clock)
        # No country writes the month first with dots.
        return (day_first if mark == "." else _moment(year, first, second, clock)), day_first
    if parts := next(filter(None, (pattern.fullmatch(text) for pattern in _WITH_MONTH_NAME)), None):
        moment = _moment(parts["year"], _MONTHS.get(parts["month"].lower(), "0"), parts["day"], parts[4])
        return moment, moment
    return None, None


def _moment(year: str, month: str, day: str, clock: str | None) -> datetime | None:
    century = 0 if len(year) == 4 else 1900 if int(year) >= 50 else 2000  # as RFC 5280 reads short years
    try:
        moment = datetime(century + int(year), int(month), int(day))
        if clock:
            moment = datetime.combine(moment, _time(clock))
            in_utc(moment)  # which fails at the very ends of the calendar
    except (ValueError, OverflowError):
        return None
    return moment


def _time(clock: str) -> time:
    try:
        return time.fromisoformat(clock)
    except ValueError:
        if not _CLOCK.fullmatch(clock):
            raise
    from dateutil import parser  # slow, so only for what ISO 8601 lacks

    return parser.parse(clock).timetz()


def in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
