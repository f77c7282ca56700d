"""One field across the segments of a snapshot."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import cached_property
from typing import Any, Literal

import numpy as np

from senseir.arrays import Bools
from senseir.errors import DataError
from senseir.filtering.typed_column import NOTHING, Readings, TypedColumn
from senseir.formats.values import Spelling, SpellingEvidence, loose_readings
from senseir.storage.segment.columns import Column, Value, without_repeats

Kind = Literal["date", "number", "text"]

PERIODS = ("decade", "year", "month", "day")

_VALUES_SAMPLED = 200
_TWO_PARTS = re.compile(r"\d+\.[1-9]0")
_THREE_PARTS = re.compile(r"\d+\.\d\d?\.\d\d?")


class Field:
    """`live` marks each segment's documents that are not deleted."""

    def __init__(self, name: str, columns: list[TypedColumn], live: list[Bools]) -> None:
        self.name, self.columns, self.live = name, columns, live

    @cached_property
    def kind(self) -> Kind:
        """Return what most of a sample of the values are. Years among dates count as dates."""
        step = sum(len(column.values) for column in self.columns) // _VALUES_SAMPLED + 1
        sample = [value for column in self.columns for value in column.values[::step]]
        read = [next(filter(lambda r: r is not None, loose_readings(str(value))), None) for value in sample]
        dates = sum(isinstance(value, datetime) for value in read)
        years = sum(isinstance(value, int) and 1000 <= value < 3000 for value in read)
        if dates and 2 * (dates + years) >= len(sample):
            return "date"
        return "number" if 2 * sum(isinstance(value, int | float) for value in read) > len(sample) else "text"

    @cached_property
    def holds_versions(self) -> bool:
        """Say whether the field has texts such as 1.2.3, or both 1.1 and 1.10, which are then no numbers."""
        dotted = {text for column in self.columns for text in column.code_of_text if "." in text}
        return any(
            _THREE_PARTS.fullmatch(text) or (_TWO_PARTS.fullmatch(text) and text[:-1] in dotted)
            for text in dotted
        )

    @cached_property
    def _evidence(self) -> SpellingEvidence:
        evidence = SpellingEvidence()
        for column in self.columns:
            evidence.extend(column.evidence)
        return evidence

    @cached_property
    def spellings(self) -> list[Spelling]:
        """Return how the values are spelt: in one way or, if they do not show which, in either of two."""
        shown = self._evidence.spelling()
        doubts = {name: True for name in self._evidence.doubts if getattr(shown, name) is None}
        return [shown, replace(shown, **doubts)] if doubts else [shown]

    def in_any_spelling(self, compute: Callable[[Spelling], Sequence[Any]], action: str) -> Any:
        """Return a result, or raise if it depends on how "01/02/2024" or "1,234" is read."""
        result, *others = map(compute, self.spellings)
        if others and not (len(result) == len(others[0]) and all(map(np.array_equal, result, others[0]))):
            shown = self.spellings[0]
            doubt = next(text for name, text in self._evidence.doubts.items() if getattr(shown, name) is None)
            raise DataError(f"Cannot {action} {self.name}: in the stored documents, {doubt}")
        return result

    def by_period(self, period: str) -> "Field":
        """Return the field of this one's decades, years, months or days."""
        columns = []
        for column in self.columns:
            [keys] = self.in_any_spelling(
                lambda spelling: [_period_keys(column.readings(spelling), period)],  # noqa: B023
                f"tell the {period} of",
            )
            distinct, codes = np.unique(keys[keys != NOTHING], return_inverse=True)
            recoded = np.full(len(keys), NOTHING)
            recoded[keys != NOTHING] = codes
            values = [_period_name(key, period) for key in distinct.tolist()]
            kept = recoded[column.codes] != NOTHING
            dated = Column(values, column.documents[kept], recoded[column.codes][kept])
            columns.append(TypedColumn(without_repeats(dated)))
        return Field(f"{self.name}.{period}", columns, self.live)

    def counts(self, marks: list[Bools]) -> dict[Value, int]:
        """Count the marked documents by value, commonest first."""
        total: Counter[Value] = Counter()
        for column, marked in zip(self.columns, marks, strict=True):
            counts = np.bincount(column.codes[marked[column.documents]])
            codes = np.flatnonzero(counts)
            for code, count in zip(codes.tolist(), counts[codes].tolist(), strict=True):
                total[column.values[code]] += count
        return dict(sorted(total.items(), key=lambda item: (-item[1], str(item[0]))))

    def is_readable(self, readings: Readings) -> Bools:
        """Mark the distinct values that are of the field's kind."""
        return np.not_equal(readings.years if self.kind == "date" else readings.ranks, NOTHING)

    def note_unreadable(self, marks: list[Bools], fate: str, notes: list[str]) -> None:
        """Say how many marked documents have a value that is not the date or number that the others are."""
        count, example = 0, None
        for column, marked in zip(self.columns, marks, strict=True) if self.kind != "text" else ():
            is_unread = column.keep((self.kind, "unread"), lambda: self._unread(column))  # noqa: B023
            if is_unread.any() and (rows := is_unread[column.codes] & marked[column.documents]).any():
                count += len(np.unique(column.documents[rows]))
                example = column.values[column.codes[rows][0]] if example is None else example
        if count:
            have = "1 document has" if count == 1 else f"{count:,} documents have"
            note = f"{have} a value of {self.name} that is no {self.kind}, such as {example!r:.60}. {fate}"
            notes += [note] * (note not in notes)

    def _unread(self, column: TypedColumn) -> Bools:
        is_blank = np.array([value == "" for value in column.values], np.bool_)
        return ~(self.is_readable(column.readings(Spelling())) | is_blank)

    @cached_property
    def span(self) -> tuple[Any, Any] | None:
        """Return the lowest and the highest number, or the first and last day in ISO form."""
        ends: list[Any] = []
        for column, live in zip(self.columns, self.live, strict=True) if self.kind != "text" else ():
            for readings in map(column.readings, self.spellings):
                keys = readings.days if self.kind == "date" else readings.ranks
                keys = keys[column.codes[live[column.documents]]]
                for key in (keys[keys != NOTHING].min(), keys.max()) if (keys != NOTHING).any() else ():
                    ends.append(str(date.fromordinal(key)) if self.kind == "date" else readings.numbers[key])
        return (min(ends), max(ends)) if ends else None


def _period_keys(readings: Readings, period: str) -> Any:
    if period in ("year", "decade"):
        years = readings.years
        return years if period == "year" else np.where(years == NOTHING, NOTHING, years - years % 10)
    if period == "day":
        return readings.days
    dates = np.datetime64(date.min) + (readings.days - 1)
    months = (dates.astype("M8[M]").astype("M8[D]") - np.datetime64(date.min)).astype(np.int64) + 1
    return np.where(readings.days == NOTHING, NOTHING, months)


def _period_name(key: int, period: str) -> Value:
    return (
        key if period in ("year", "decade") else str(date.fromordinal(key))[: 7 if period == "month" else 10]
    )
