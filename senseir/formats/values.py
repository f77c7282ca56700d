"""Numbers and dates as people spell them. What could be read in two ways is never guessed."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime

from senseir.errors import DataError

Comparable = int | float | datetime | str

_LONGEST = 64  # characters; longer text is no number or date
_UNIT = r"[$€£¥₹%]|USD|EUR|GBP|CHF"
_AMOUNT = re.compile(rf"([-+]?)(?:(?:{_UNIT}) ?)?(-?)([\d.,' ]*\d)([eE][-+]?\d{{1,3}})?(?: ?(?:{_UNIT}))?")
_SAME_MARKS = str.maketrans("\u2212\u2019\xa0\u202f\u2009", "-'   ")
_WITH_POINT = re.compile(r"(\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?")
_WITH_COMMA = re.compile(r"(\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d+))?")
_CODE = re.compile(r"0\d+")

_TIME = r"(?:,?[ T]+(\d{1,2}:\d\d.*))?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})([-/.])(\d\d?)\2(\d\d?){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_TIME}")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_NAMED_MONTH = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:{_DAY}[ /-](?:of )?{_MONTH}|{_MONTH}[ /-]{_DAY}),?[ /-](?:\d{{4}}|\d\d){_TIME}",
    re.IGNORECASE,
)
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
    """Return the number or the moment (in UTC, without a zone) that a value spells, or else its text.

    With `codes`, digits with a leading zero, such as "007", stay text; turn it off for a range.
    Raises AmbiguousValueError for "01/02/2024" or "1,234", unless `spelling` settles it.
    """
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return value
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    if len(text) > _LONGEST or (codes and _CODE.fullmatch(text)):
        return text
    point, comma = _numbers(text)
    if point is not None and comma is not None and point != comma:
        if spelling.decimal_comma is None and "," in text:
            raise AmbiguousValueError(f"{text!r} could be {point} or {comma}. Write it as one of those.")
        return comma if spelling.decimal_comma else point
    if (number := comma if point is None else point) is not None:
        return number
    month_first, day_first = _dates(text)
    if month_first and day_first and month_first != day_first:
        if spelling.day_first is None:
            raise AmbiguousValueError(
                f"{text!r} could be {month_first:%Y-%m-%d} or {day_first:%Y-%m-%d}. Write it as one of those."
            )
        return day_first if spelling.day_first else month_first
    return month_first or day_first or text


class SpellingEvidence:
    """Collects what a column's values show: one "25/12/2024" settles every "01/02/2024" beside it."""

    def __init__(self) -> None:
        self._day_first: set[bool] = set()
        self._decimal_comma: set[bool] = set()

    def add(self, value: object) -> None:
        if not isinstance(value, str) or len(value) > _LONGEST or value.isdigit():
            return
        text = value.strip()
        readings: tuple[object, object] = _numbers(text)
        shown = self._decimal_comma
        if readings == (None, None):
            readings, shown = _dates(text), self._day_first
        if (readings[0] is None) != (readings[1] is None):
            shown.add(readings[0] is None)

    def spelling(self) -> Spelling:
        """Return the conventions that some value shows and none contradicts."""
        shown = (self._day_first, self._decimal_comma)
        return Spelling(*(True in seen if len(seen) == 1 else None for seen in shown))


def spelling_of(column: Iterable[object]) -> Spelling:
    evidence = SpellingEvidence()
    for value in column:
        evidence.add(value)
    return evidence.spelling()


def _numbers(text: str) -> tuple[int | float | None, int | float | None]:
    """Return the text's value with a decimal point, and with a decimal comma."""
    text = text.translate(_SAME_MARKS)
    if text.startswith("(") and text.endswith(")"):  # an accountant's negative
        text = f"-{text[1:-1]}"
    if not (amount := _AMOUNT.fullmatch(text)):
        return None, None
    sign, exponent = "-" if "-" in amount.group(1, 2) else "", amount[4] or ""

    def read(pattern: re.Pattern[str]) -> int | float | None:
        if not (parts := pattern.fullmatch(amount[3])):
            return None
        whole = sign + (re.sub(r"\D", "", parts[1]) or "0")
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
    if (parts := _NAMED_MONTH.fullmatch(text)) and (parts[1] is None or _CLOCK.fullmatch(parts[1])):
        moment = _parsed(text)
        return moment, moment
    return None, None


def _moment(year: str, month: str, day: str, clock: str | None) -> datetime | None:
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000  # as POSIX reads short years
    written = f"{century + int(year):04}-{int(month):02}-{int(day):02}"
    try:
        moment = datetime.fromisoformat(written)
        return _in_utc(datetime.fromisoformat(f"{written} {clock}")) if clock else moment
    except (ValueError, OverflowError):
        return (
            _parsed(f"{written} {clock}") if clock and int(month) <= 12 and _CLOCK.fullmatch(clock) else None
        )


def _parsed(text: str) -> datetime | None:
    from dateutil import parser

    try:
        return _in_utc(parser.parse(text))
    except (ValueError, OverflowError):
        return None


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
