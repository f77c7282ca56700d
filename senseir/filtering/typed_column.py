"""One field in one segment, with its distinct values read as numbers and dates."""

import re
import unicodedata
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.formats.values import CODE, Reading, Spelling, in_utc, loose_readings
from senseir.storage.segment.columns import Column, Value

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

NOTHING = -1
_MICROSECOND = timedelta(microseconds=1)
_HEXADECIMAL = re.compile(r"\d+[eE]\d+")


def is_code(text: str) -> bool:
    """Say whether a text is a code such as 007 or 12e4, which looks like a number but equals only itself."""
    return bool(CODE.fullmatch(text) or _HEXADECIMAL.fullmatch(text))


def plain_value(value: Value) -> Value:
    """Return 5 for 5.0. A column stores the two as one value, in whichever form came first."""
    return int(value) if type(value) is float and value.is_integer() and abs(value) < 2**53 else value


def instant_of(moment: datetime) -> int:
    """Return the microseconds since the start of the year 1, in UTC. A time without a zone counts as UTC."""
    return (in_utc(moment) - datetime.min) // _MICROSECOND


def fold_value(text: str) -> str:
    """Return text without its letter case, accents and outer spaces."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not "\u0300" <= c <= "\u036f")
    return text.casefold().strip()


class Readings(NamedTuple):
    """A column's distinct values as numbers and dates. An entry is NOTHING for a value of another kind."""

    numbers: list[int | float]  # distinct and sorted; a float array would round long integers
    ranks: Longs  # places in `numbers`
    days: Longs  # ordinals of the dates as they are written, whatever their zone
    instants: Longs
    years: Longs  # of dates, and of whole numbers that look like years


class TypedColumn:
    """A column with its caches. It depends only on its segment, so later commits reuse it.

    A value's code is its index in `values`. Row i says that documents[i] has the value codes[i].
    """

    def __init__(self, column: Column) -> None:
        self.values, self.documents, self.codes = column
        self._cache: dict[Any, Any] = {}

    def cached(self, compute: "Callable[[TypedColumn, *Arguments], T]", *arguments: *Arguments) -> T:
        """Return compute(self, *arguments), computing it only once."""
        if (key := (compute, arguments)) not in self._cache:
            self._cache[key] = compute(self, *arguments)
        result: T = self._cache[key]
        return result

    def mark_values(self, test: Callable[[Value], object]) -> Bools:
        return np.fromiter(map(test, self.values), np.bool_, len(self.values))

    def mark(self, passes: Bools, document_count: int) -> Bools:
        """Given the distinct values that pass, mark the documents that have one."""
        if len(self.codes) == document_count and not self.has_lists:
            return passes.take(self.codes)
        marked = np.zeros(document_count, np.bool_)
        marked[self.documents[passes.take(self.codes)]] = True
        return marked

    def codes_in(self, marked: Bools) -> Longs:
        """Return the codes in the rows of the marked documents."""
        is_dense = len(self.codes) == len(marked) and not self.has_lists
        return self.codes.compress(marked if is_dense else marked.take(self.documents))

    def values_of(self, documents: Longs) -> list[list[int]]:
        """Return the codes of each document's values."""
        starts, ends = self.documents.searchsorted([documents, documents + 1]).tolist()
        return [self.codes[start:end].tolist() for start, end in zip(starts, ends, strict=True)]

    @cached_property
    def has_lists(self) -> bool:
        return not np.diff(self.documents).all()

    @cached_property
    def code_of_text(self) -> dict[str, int]:
        return {value: code for code, value in enumerate(self.values) if isinstance(value, str)}

    @cached_property
    def code_of_literal(self) -> dict[str, int]:
        """The codes of numbers and booleans, by their text in JSON."""
        return {
            str(form).lower(): code
            for code, value in enumerate(self.values)
            if not isinstance(value, str)
            for form in (value, plain_value(value))
        }

    @cached_property
    def _parsed(self) -> tuple[list[Reading | None], dict[int, Reading], list[Longs]]:
        """Return each value's reading, the second reading of the ambiguous ones, and `format_clues`."""
        first: list[Reading | None] = []
        second, clues = dict[int, Reading](), dict[object, list[int]]()
        for code, value in enumerate(self.values):
            if not isinstance(value, str):
                first.append(None if isinstance(value, bool) else value)
                continue
            one, other = loose_readings(value)
            first.append(other if one is None else one)
            if one is not other and one != other:
                group = isinstance(first[-1], datetime), one is None, other is None, "," in value
                clues.setdefault(group, []).append(code)
                if one is not None and other is not None:
                    second[code] = other
        groups = [sorted(codes, key=lambda code: str(self.values[code])) for codes in clues.values()]
        return first, second, list(map(np.array, groups))

    @property
    def format_clues(self) -> list[Longs]:
        """The codes of the values that reveal the format, as 25/12/2024 does, or need it, as 01/02/2024 does.

        They are grouped by what they show, so one value of each group is enough evidence.
        """
        return self._parsed[2]

    def readings(self, spelling: Spelling) -> Readings:
        return self.cached(TypedColumn._read, spelling if self._parsed[1] else Spelling())

    def _read(self, spelling: Spelling) -> Readings:
        values = self._parsed[0].copy()
        for code, other in self._parsed[1].items():
            if spelling.day_first if isinstance(other, datetime) else spelling.decimal_comma:
                values[code] = other
        ranks, days, instants, years = np.full((4, len(values)), NOTHING, np.int64)
        numbers = {code: value for code, value in enumerate(values) if isinstance(value, int | float)}
        rank_of = {number: rank for rank, number in enumerate(sorted(set(numbers.values())))}
        ranks[list(numbers)] = [rank_of[number] for number in numbers.values()]
        years[list(numbers)] = [n if 1000 <= n < 3000 and n == int(n) else NOTHING for n in numbers.values()]
        moments = {code: value for code, value in enumerate(values) if isinstance(value, datetime)}
        days[list(moments)] = [moment.toordinal() for moment in moments.values()]
        instants[list(moments)] = list(map(instant_of, moments.values()))
        years[list(moments)] = [moment.year for moment in moments.values()]
        return Readings(list(rank_of), ranks, days, instants, years)
