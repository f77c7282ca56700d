"""One field in one segment, with its distinct values read as numbers and dates."""

import re
import unicodedata
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.formats.values import CODE, Reading, Spelling, in_utc, loose_readings
from senseir.storage.segment.columns import Column, Value

T = TypeVar("T")

NOTHING = -1
_MICROSECOND = timedelta(microseconds=1)
_HEXADECIMAL = re.compile(r"\d+[eE]\d+")


def is_code(text: str) -> bool:
    """Say whether a text that could be read as a number, as 007 and 12e4 can, equals only itself."""
    return bool(CODE.fullmatch(text) or _HEXADECIMAL.fullmatch(text))


def plain_value(value: Value) -> Value:
    """A column keeps 5 and 5.0 as whichever came first, so both are shown as 5."""
    return int(value) if type(value) is float and value.is_integer() and abs(value) < 2**53 else value


def instant_of(moment: datetime) -> int:
    """Return microseconds since the year 1 began in UTC. A time without a zone counts as UTC."""
    return (in_utc(moment) - datetime.min) // _MICROSECOND


def fold_value(text: str) -> str:
    """Return text without its letter case, accents and outer spaces."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not "\u0300" <= c <= "\u036f")
    return text.casefold().strip()


class Readings(NamedTuple):
    """Each array has an entry for each distinct value, which is NOTHING where it is not of that kind."""

    numbers: list[int | float]  # distinct and rising; a float array would blur long integers
    ranks: Longs  # places in `numbers`
    days: Longs  # ordinals of the dates as they are written, whatever their zone
    instants: Longs
    years: Longs  # of dates, and of whole numbers that look like years

    @property
    def is_read(self) -> Bools:
        return np.not_equal(self.ranks, NOTHING) | np.not_equal(self.days, NOTHING)


class TypedColumn:
    """It depends on nothing but its segment, so it serves every commit that has the segment."""

    def __init__(self, column: Column) -> None:
        self.values, self.documents, self.codes = column
        self._kept: dict[Any, Any] = {}

    def keep(self, key: object, compute: Callable[[], T]) -> T:
        """Return what is derived from this column, computing it only once."""
        if key not in self._kept:
            self._kept[key] = compute()
        kept: T = self._kept[key]
        return kept

    def mark(self, passes: Bools, document_count: int) -> Bools:
        """Given the distinct values that pass, mark the documents that have one."""
        if len(self.codes) == document_count and not self.has_lists:
            return passes.take(self.codes)
        marked = np.zeros(document_count, np.bool_)
        marked[self.documents[passes.take(self.codes)]] = True
        return marked

    def codes_in(self, marked: Bools) -> Longs:
        """Return the code of each value that the marked documents have, once for each of them."""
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
        """The numbers and truth values, by the text that JSON writes for them."""
        return {
            str(spelt).lower(): code
            for code, value in enumerate(self.values)
            if not isinstance(value, str)
            for spelt in (value, plain_value(value))
        }

    @cached_property
    def numerals(self) -> Longs:
        """The codes of the texts that are another spelling of a number, such as "5.00" and "$5"."""
        return np.array(
            [
                code
                for text, code in self.code_of_text.items()
                if text == text.upper()  # this spares nearly all words the reading
                and any(isinstance(reading, int | float) for reading in loose_readings(text))
                and not is_code(text)
            ],
            np.int64,
        )

    @cached_property
    def _parsed(self) -> tuple[list[Reading | None], dict[int, Reading], list[Longs]]:
        """Return each value's reading, the second reading of those that have two, and `witnesses`."""
        first: list[Reading | None] = []
        second, witnesses = dict[int, Reading](), dict[object, list[int]]()
        for code, value in enumerate(self.values):
            if not isinstance(value, str):
                first.append(None if isinstance(value, bool) else value)
                continue
            one, other = loose_readings(value)
            first.append(other if one is None else one)
            if one is not other and one != other:
                shows = isinstance(first[-1], datetime), one is None, other is None, "," in value
                witnesses.setdefault(shows, []).append(code)
                if one is not None and other is not None:
                    second[code] = other
        return (
            first,
            second,
            [
                np.array(sorted(codes, key=lambda code: str(self.values[code])))
                for codes in witnesses.values()
            ],
        )

    @property
    def witnesses(self) -> list[Longs]:
        """The codes of values that settle a spelling or depend on it, in sorted groups that are alike."""
        return self._parsed[2]

    def readings(self, spelling: Spelling) -> Readings:
        return self.keep(spelling if self._parsed[1] else Spelling(), lambda: self._read(spelling))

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
