"""Numbers and dates as people spell them. What could be read in two ways is never guessed."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import lru_cache

from senseir.errors import DataError

Value = int | float | datetime
Comparable = Value | str

_LONGEST = 64  # characters; longer text is no number or date
_UNIT = r"[$€£¥₹%]|USD|EUR|GBP|CHF"
_AMOUNT = re.compile(rf"([-+]?)(?:(?:{_UNIT}) ?)?(-?)([\d.,' ]*\d)([eE][-+]?\d{{1,3}})?(?: ?(?:{_UNIT}))?")
_SAME_MARKS = str.maketrans("\u2212\u2019\xa0\u202f\u2009．，－／：", "-'   .,-/:")
_NO_MARKS = str.maketrans("", "", ".,' ")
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
    first, second = readings(text)
    if first is None or second is None or first == second:
        return next(value for value in (first, second, text) if value is not None)
    is_date = isinstance(first, datetime)
    choice = spelling.day_first if is_date else spelling.decimal_comma
    if choice is None and (is_date or "," in text):  # a lone 1.234 means what it does in JSON
        one, other = (str(value).removesuffix(" 00:00:00") for value in (first, second))
        raise AmbiguousValueError(f"{text!r} could be {one} or {other}. Write it as one of those.")
    return second if choice else first


def readings(text: str) -> tuple[Value | None, Value | None]:
    """Return the text's value with a decimal point or the month first, and with a comma or the day first."""
    return _readings(text) if len(text) <= _LONGEST else (None, None)


class SpellingEvidence:
    """Collects what a column's values show: one "25/12/2024" settles every "01/02/2024" beside it."""

    def __init__(self) -> None:
        self._day_first: set[bool] = set()
        self._decimal_comma: set[bool] = set()

    def add(self, value: object) -> None:
        if isinstance(value, str) and not value.isdigit():
            first, second = readings(value.strip())
            if (first is None) != (second is None):
                is_date = isinstance(first or second, datetime)
                (self._day_first if is_date else self._decimal_comma).add(first is None)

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
def _readings(text: str) -> tuple[Value | None, Value | None]:
    if text.isdecimal():
        return int(text), int(text)
    if not text.isascii():
        text = text.translate(_SAME_MARKS)
    numbers = _numbers(text)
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
