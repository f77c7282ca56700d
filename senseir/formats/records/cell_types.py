"""Whether a table's column holds numbers, dates or text."""

import re
from contextlib import suppress
from datetime import date, datetime

from senseir.errors import DataError, place
from senseir.formats.records.options import ReadContext
from senseir.formats.values import (
    Comparable,
    Spelling,
    SpellingEvidence,
    as_written,
    has_short_year,
    readings,
)

_MISSING = frozenset(
    (
        *("", "-", "–", "—", "?", "n/a", "na", "nan", "null", "none", "\\n"),
        *("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"),  # a spreadsheet's failed formulas
    )
)
# As numbers, these would lose something: a leading zero or plus, a unit, or digits past a float's 15.
_NOT_PLAIN = re.compile(r"^\+|^-?0\d|[^-+−\d.,．，'’\seE]|^-?\d{16}|^\d+[eE]\d+$")
_REMEMBERED = 4096
_DATE_NAME = re.compile(r"(?<![a-z])date|date$|published|created|modified", re.IGNORECASE)
_DAY_COUNT = re.compile(r"[2-6]\d{4}(?:[.,]\d+)?")  # days since 1900: the years 1954 to 2091


class ColumnType:
    """Infers a column's type. Call `observe` with every cell, then `settle`, and then `convert` each cell.

    A column is converted only if most of its cells agree, and outliers such as "about 12" stay text. One
    code, such as "007", keeps the whole column as text, which filters can still compare.
    """

    def __init__(self, name: str, source: str, context: ReadContext, separator: str) -> None:
        self._name, self._source, self._context, self._separator = name, source, context, separator
        self._kind: str | None = None
        self._evidence = SpellingEvidence()
        self._ambiguous: dict[bool, tuple[str, int]] = {}  # the first such cell, by whether it has a comma
        self._seen: set[str] = set()
        self._spelling = Spelling()
        self._text_surplus = 0  # distinct cells of text, minus distinct numbers and dates
        self._full_years: set[int] = set()
        self._short_years: dict[int, int] = {}  # from the usual reading of two digits to this column's

    def observe(self, cell: str, line: int) -> None:
        if self._kind == "text" or cell in self._seen or cell.lower() in _MISSING:
            return
        if len(self._seen) < _REMEMBERED:
            self._seen.add(cell)
        if not (values := {*readings(cell)} - {None}):
            self._text_surplus += 1
            self._kind = "text" if self._text_surplus > _REMEMBERED else self._kind
            return
        self._text_surplus -= 1
        kind = "date" if any(isinstance(value, datetime) for value in values) else "number"
        if kind == "number" and _NOT_PLAIN.search(cell):
            kind = "text"
        self._kind = kind if self._kind in (None, kind) else "text"
        self._evidence.add(cell)
        if isinstance(moment := next(iter(values)), datetime):
            if has_short_year(cell, moment):
                self._short_years[moment.year] = moment.year
            else:
                self._full_years.add(moment.year)
        if len(values) > 1:
            self._ambiguous.setdefault("," in cell, (cell, line))

    def settle(self) -> None:
        shown, options = self._evidence.spelling(), self._context.options
        self._spelling = Spelling(
            shown.day_first if options.day_first is None else options.day_first,
            shown.decimal_comma if options.decimal_comma is None else options.decimal_comma,
        )
        if self._text_surplus > 0:
            self._kind = "text"
        if self._kind == "date" and self._ambiguous and self._spelling.day_first is None:
            self._keep_as_typed("--day-first or --month-first")
        elif self._kind == "number" and self._ambiguous and self._spelling.decimal_comma is None:
            if self._separator == ";" and False in self._ambiguous:
                # Semicolons come from places where 1.234 is over a thousand, yet a filter would read 1.234.
                cell, line = self._ambiguous[False]
                fault = f"{cell!r} in column {self._name!r} could have a decimal point or a thousands mark"
                raise DataError.at(self._source, line, fault, "Use --decimal-point or --decimal-comma.")
            if True in self._ambiguous:
                self._keep_as_typed("--decimal-point or --decimal-comma")
        if self._kind == "date" and self._short_years:
            self._settle_centuries()
        if self._kind == "number" and self._has_versions():
            self._kind = "text"
        if (
            self._kind == "number"
            and _DATE_NAME.search(self._name)
            and all(map(_DAY_COUNT.fullmatch, self._seen))
        ):
            self._note(
                "seems to hold a spreadsheet's day counts, and is stored as numbers. Format it as dates."
            )

    def convert(self, cell: str) -> Comparable | None:
        if self._kind in ("text", None):
            return cell or None
        if cell.lower() in _MISSING:
            return None
        value = as_written(cell, self._spelling)
        if not isinstance(value, datetime):
            return value
        if has_short_year(cell, value):
            with suppress(ValueError):  # 29/02/00 was only in 2000
                value = value.replace(year=self._short_years[value.year])
        return value.isoformat().removesuffix("T00:00:00")

    def _settle_centuries(self) -> None:
        """Put two-digit years nearest to the full ones. Without any, 50 to 68 puts all in the past."""
        first, last = min(self._full_years, default=0), max(self._full_years, default=0)
        is_past = any(1950 <= year < 1969 for year in self._short_years)
        for year in self._short_years:
            if self._full_years:
                candidates = (year, *range(year % 100 or 100, 10_000, 100))
                self._short_years[year] = min(candidates, key=lambda one: max(first - one, one - last, 0))
            elif is_past and year > date.today().year:
                self._short_years[year] = year - 100
        years = sorted(self._short_years.values())
        span = f"{years[0]}{f' to {years[-1]}' * (len(years) > 1)}"
        self._note(f"has two-digit years, which are read as {span}. If that is wrong, write them in full.")

    def _note(self, remark: str) -> None:
        self._context.report.notes.append(f"{self._source}: column {self._name!r} {remark}")

    def _has_versions(self) -> bool:
        """Tell whether cells such as 1.1 and 1.10 would become the same number."""
        return any(re.fullmatch(r"\d+\.[1-9]0", cell) and cell[:-1] in self._seen for cell in self._seen)

    def _keep_as_typed(self, flags: str) -> None:
        cell, line = self._ambiguous.get(True) or self._ambiguous[False]
        self._kind = "text"
        self._context.report.notes.append(
            f"{place(self._source, line)}: {cell!r} is ambiguous, and column {self._name!r} does not show "
            f"how to read it, so the column is stored as text. To filter it by range, use {flags}."
        )
