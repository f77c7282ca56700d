"""One field across the segments of a snapshot, as the visible documents have it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.errors import DataError
from senseir.filtering.typed_column import NOTHING, Readings, TypedColumn, plain_value
from senseir.formats.values import Spelling, SpellingEvidence, loose_readings
from senseir.storage.segment.columns import Column, Value, without_repeats

Kind = Literal["date", "number", "text"]

PERIODS = ("decade", "year", "month", "day")

_VALUES_SAMPLED = 200
_DOTTED = {
    "three parts": re.compile(r"\d+\.\d\d?\.\d\d?"),
    "tenth": re.compile(r"\d+\.10"),
    "hundredths": re.compile(r"\d+\.0\d"),
}


class Field:
    """`visible` marks documents by segment. Whatever is learned about the field comes from those alone."""

    def __init__(self, name: str, columns: list[TypedColumn], visible: list[Bools]) -> None:
        self.name, self.columns, self.visible = name, columns, visible
        self._held: dict[int, Bools] = {}

    def held(self, segment: int) -> Bools:
        """Mark a segment's distinct values that a visible document has."""
        if segment not in self._held:
            column, visible = self.columns[segment], self.visible[segment]
            held = np.full(len(column.values), is_whole := visible.all())
            if not is_whole:
                held[column.codes_in(visible)] = True
            self._held[segment] = held
        return self._held[segment]

    def has_text(self, text: str) -> bool:
        """Say whether a visible document has exactly this text as a value."""
        return any(
            text in column.code_of_text and self.held(segment)[column.code_of_text[text]]
            for segment, column in enumerate(self.columns)
        )

    @cached_property
    def kind(self) -> Kind:
        """Return what most of a sample of the values are. Years among dates count as dates."""
        rows = [column.codes_in(marked) for column, marked in zip(self.columns, self.visible, strict=True)]
        step = sum(map(len, rows)) // _VALUES_SAMPLED | 1
        sample = {
            column.values[code]
            for column, codes in zip(self.columns, rows, strict=True)
            for code in codes[::step].tolist()
        } - {""}
        read = [next(filter(lambda r: r is not None, loose_readings(str(value))), None) for value in sample]
        dates = sum(isinstance(value, datetime) for value in read)
        years = sum(isinstance(value, int) and 1000 <= value < 3000 for value in read)
        if dates and 2 * (dates + years) >= len(sample):
            return "date"
        return "number" if 2 * sum(isinstance(value, int | float) for value in read) > len(sample) else "text"

    def _dotted(self, shape: str) -> Iterator[str]:
        for segment, column in enumerate(self.columns):
            codes = column.keep(shape, lambda: _codes_matching(column, _DOTTED[shape]))  # noqa: B023
            for code in codes[self.held(segment)[codes]] if len(codes) else ():
                yield str(column.values[code])

    @cached_property
    def holds_versions(self) -> bool:
        """Say whether texts such as 1.10 are versions: the field has a 1.2.3, or 1.1 or 1.9 but no 1.05."""
        if any(self._dotted("three parts")):
            return True
        return not any(self._dotted("hundredths")) and any(
            self.has_text(text[:-2] + digit) for text in self._dotted("tenth") for digit in "19"
        )

    @cached_property
    def _evidence(self) -> SpellingEvidence:
        evidence = SpellingEvidence()
        texts = {
            str(column.values[code])
            for segment, column in enumerate(self.columns)
            for codes in column.witnesses
            for code in codes[self.held(segment)[codes]][:1]
        }
        for text in sorted(texts):
            evidence.add_readings(text, *loose_readings(text))
        return evidence

    @cached_property
    def spellings(self) -> list[Spelling]:
        """Return the format of the field's dates and numbers, or both candidates if it is ambiguous."""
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

        def in_spelling(spelling: Spelling) -> list[tuple[Longs, TypedColumn]]:
            return [
                column.keep((period, spelling), partial(_by_period, column, period, spelling))
                for column in self.columns
            ]

        if len(self.spellings) > 1:
            self.in_any_spelling(
                lambda spelling: [keys[self.held(n)] for n, (keys, _) in enumerate(in_spelling(spelling))],
                f"tell the {period} of",
            )
        columns = [column for _, column in in_spelling(self.spellings[0])]
        return Field(f"{self.name}.{period}", columns, self.visible)

    def numbers(self, column: TypedColumn) -> dict[int, Value]:
        """Map the code of each unambiguous numeric text, such as "5.00", to its number."""
        if not len(column.numerals) or self.holds_versions:
            return {}
        return column.keep(("numbers", *self.spellings), partial(_numbers, column, self.spellings))

    def counts(self, marks: list[Bools]) -> dict[Value, int]:
        """Count the marked documents by value, commonest first. The spellings of a number are one value."""
        total, spelt = Counter[Value](), dict[Value, set[Value]]()
        for column, marked in zip(self.columns, marks, strict=True):
            counts, numbers = np.bincount(column.codes_in(marked)), self.numbers(column)
            codes = np.flatnonzero(counts)
            for code, count in zip(codes.tolist(), counts[codes].tolist(), strict=True):
                value = column.values[code]
                total[key := numbers.get(code, value)] += count
                if not isinstance(key, str):
                    spelt.setdefault(key, set()).add(value)
            if numbers and column.has_lists:
                total.subtract(_repeats(column, marked, numbers))
        for number, values in spelt.items():
            count = total.pop(number)
            total[plain_value(values.pop() if len(values) == 1 else number)] = count
        return dict(sorted(total.items(), key=lambda item: (-item[1], str(item[0]))))

    def is_readable(self, readings: Readings) -> Bools:
        """Mark the distinct values that are of the field's kind."""
        return np.not_equal(readings.years if self.kind == "date" else readings.ranks, NOTHING)

    def note_unreadable(self, marks: list[Bools], fate: str, notes: list[str]) -> None:
        """In a field of dates or numbers, note how many marked documents have a value that is neither."""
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
        for column, live in zip(self.columns, self.visible, strict=True) if self.kind != "text" else ():
            for readings in map(column.readings, self.spellings):
                keys = readings.days if self.kind == "date" else readings.ranks
                keys = keys[column.codes_in(live)]
                for key in (keys[keys != NOTHING].min(), keys.max()) if (keys != NOTHING).any() else ():
                    ends.append(str(date.fromordinal(key)) if self.kind == "date" else readings.numbers[key])
        return (plain_value(min(ends)), plain_value(max(ends))) if ends else None


def _codes_matching(column: TypedColumn, pattern: re.Pattern[str]) -> Longs:
    return np.array([code for text, code in column.code_of_text.items() if pattern.fullmatch(text)], np.int64)


def _numbers(column: TypedColumn, spellings: list[Spelling]) -> dict[int, Value]:
    one, other = column.readings(spellings[0]), column.readings(spellings[-1])
    return {
        code: number
        for code in column.numerals.tolist()
        if (number := one.numbers[one.ranks[code]]) == other.numbers[other.ranks[code]]
    }


def _repeats(column: TypedColumn, marked: Bools, numbers: dict[int, Value]) -> Counter[Value]:
    """Count how often a marked document's list has a number again, in another spelling."""
    rows = marked[column.documents]
    keys = (numbers.get(code, column.values[code]) for code in column.codes[rows].tolist())
    pairs = Counter(zip(column.documents[rows].tolist(), keys, strict=True))
    return Counter(key for (_, key), count in pairs.items() for _ in range(count - 1))


def _by_period(column: TypedColumn, period: str, spelling: Spelling) -> tuple[Longs, TypedColumn]:
    """Return the period of each distinct value, and the column of those periods."""
    keys = _period_keys(column.readings(spelling), period)
    distinct, codes = np.unique(keys[keys != NOTHING], return_inverse=True)
    recoded = np.full(len(keys), NOTHING)
    recoded[keys != NOTHING] = codes
    values = [_period_name(key, period) for key in distinct.tolist()]
    kept = recoded[column.codes] != NOTHING
    dated = Column(values, column.documents[kept], recoded[column.codes][kept])
    return keys, TypedColumn(without_repeats(dated))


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
