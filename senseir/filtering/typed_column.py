"""One field in one segment, with its distinct values read as numbers and dates."""

import unicodedata
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.formats.values import Reading, Spelling, SpellingEvidence, in_utc, loose_readings
from senseir.storage.segment.columns import Column

T = TypeVar("T")

NOTHING = -1
_MICROSECOND = timedelta(microseconds=1)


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
        marked = np.zeros(document_count, np.bool_)
        marked[self.documents[passes[self.codes]]] = True
        return marked

    @cached_property
    def code_of_text(self) -> dict[str, int]:
        return {value: code for code, value in enumerate(self.values) if isinstance(value, str)}

    @cached_property
    def _parsed(self) -> tuple[list[Reading | None], dict[int, Reading], SpellingEvidence]:
        """Return each value's reading, the second reading of those that have two, and what they show."""
        first: list[Reading | None] = []
        second, evidence = dict[int, Reading](), SpellingEvidence()
        for code, value in enumerate(self.values):
            if not isinstance(value, str):
                first.append(None if isinstance(value, bool) else value)
                continue
            one, other = loose_readings(value)
            first.append(other if one is None else one)
            if one is not other and one != other:
                evidence.add_readings(value, one, other)
                if one is not None and other is not None:
                    second[code] = other
        return first, second, evidence

    @property
    def evidence(self) -> SpellingEvidence:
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
