"""One field across the segments of a snapshot, as the visible documents have it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, datetime
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.errors import DataError
from senseir.filtering.typed_column import NOTHING, TypedColumn, is_code, plain_value
from senseir.formats.values import Spelling, SpellingEvidence, loose_readings
from senseir.storage.segment.columns import Column, Value, without_repeats

T = TypeVar("T", Bools, Longs)

Kind = Literal["date", "number", "text"]

PERIODS = ("decade", "year", "month", "day")

_VALUES_SAMPLED = 200
_THREE_PARTS, _TENTH, _HUNDREDTHS = r"\d+\.\d\d?\.\d\d?", r"\d+\.10", r"\d+\.0\d"


class Field:
    """`visible` marks documents by segment. The field's kind and format are inferred from those alone."""

    def __init__(self, name: str, columns: list[TypedColumn], visible: list[Bools]) -> None:
        self.name, self.columns, self.visible = name, columns, visible
        self._visible_values: dict[int, Bools] = {}

    def visible_values(self, segment: int) -> Bools:
        """Mark a segment's distinct values that a visible document has."""
        if segment not in self._visible_values:
            column, visible = self.columns[segment], self.visible[segment]
            marked = np.full(len(column.values), is_whole := visible.all())
            if not is_whole:
                marked[column.codes_in(visible)] = True
            self._visible_values[segment] = marked
        return self._visible_values[segment]

    def _visible_texts(self, segment: int, codes: Longs) -> Iterator[str]:
        visible = codes[self.visible_values(segment)[codes]] if len(codes) else ()
        return (str(self.columns[segment].values[code]) for code in visible)

    def has_text(self, text: str) -> bool:
        """Say whether a visible document has exactly this text as a value."""
        return any(
            text in column.code_of_text and self.visible_values(segment)[column.code_of_text[text]]
            for segment, column in enumerate(self.columns)
        )

    @cached_property
    def kind(self) -> Kind:
        """The kind of most values in a sample. Years among dates count as dates."""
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

    def _texts_matching(self, pattern: str) -> Iterator[str]:
        for segment, column in enumerate(self.columns):
            yield from self._visible_texts(segment, column.cached(_codes_matching, pattern))

    @cached_property
    def holds_versions(self) -> bool:
        """Whether texts such as 1.10 are versions: the field has a 1.2.3, or has 1.1 or 1.9 but no 1.05."""
        if any(self._texts_matching(_THREE_PARTS)):
            return True
        return not any(self._texts_matching(_HUNDREDTHS)) and any(
            self.has_text(text[:-2] + digit) for text in self._texts_matching(_TENTH) for digit in "19"
        )

    @cached_property
    def _evidence(self) -> SpellingEvidence:
        evidence = SpellingEvidence()
        texts = {
            next(self._visible_texts(segment, codes), "")
            for segment, column in enumerate(self.columns)
            for codes in column.format_clues
        }
        for text in sorted(texts):
            evidence.add_readings(text, *loose_readings(text))
        return evidence

    @cached_property
    def spellings(self) -> list[Spelling]:
        """The format of the field's dates and numbers, or both candidates if it is ambiguous."""
        shown = self._evidence.spelling()
        doubts = {name: True for name in self._evidence.doubts if getattr(shown, name) is None}
        return [shown, replace(shown, **doubts)] if doubts else [shown]

    def unambiguous(
        self, compute: Callable[[Spelling], list[T]], action: str, may_quote: bool = True
    ) -> list[T]:
        """Return some arrays, or raise if they depend on how "01/02/2024" or "1,234" is read."""
        result, *others = map(compute, self.spellings)
        if not others or all(map(np.array_equal, result, others[0])):
            return result
        if not may_quote:
            raise DataError(
                f"Cannot {action} {self.name}: a stored date or number could be read in two ways, "
                "and no other value shows which. Store dates as YYYY-MM-DD, and numbers as numbers."
            )
        shown = self.spellings[0]
        doubt = next(text for name, text in self._evidence.doubts.items() if getattr(shown, name) is None)
        raise DataError(f"Cannot {action} {self.name}: in the stored documents, {doubt}")

    def by_period(self, period: str) -> "Field":
        """Return the field of this one's decades, years, months or days."""

        def visible_keys(spelling: Spelling) -> list[Longs]:
            keys = (column.cached(_period_keys, period, spelling) for column in self.columns)
            return [own[self.visible_values(segment)] for segment, own in enumerate(keys)]

        if len(self.spellings) > 1:
            self.unambiguous(visible_keys, f"tell the {period} of")
        columns = [column.cached(_by_period, period, self.spellings[0]) for column in self.columns]
        return Field(f"{self.name}.{period}", columns, self.visible)

    def numbers(self, column: TypedColumn) -> dict[int, Value]:
        """Map the code of each unambiguous numeric text, such as "5.00", to its number."""
        if not column.cached(_numerals) or self.holds_versions:
            return {}
        return column.cached(_numbers, self.spellings[0], self.spellings[-1])

    def counts(self, marks: list[Bools]) -> dict[Value, int]:
        """Count the marked documents by value, commonest first. The spellings of a number are one value."""
        total, written = Counter[Value](), dict[Value, set[Value]]()
        for column, marked in zip(self.columns, marks, strict=True):
            counts, numbers = np.bincount(column.codes_in(marked)), self.numbers(column)
            codes = np.flatnonzero(counts)
            for code, count in zip(codes.tolist(), counts[codes].tolist(), strict=True):
                value = column.values[code]
                total[key := numbers.get(code, value)] += count
                if not isinstance(key, str):
                    written.setdefault(key, set()).add(value)
            if numbers and column.has_lists:
                total.subtract(_repeats(column, marked, numbers))
        for number, values in written.items():
            count = total.pop(number)
            total[plain_value(values.pop() if len(values) == 1 else number)] = count
        return dict(sorted(total.items(), key=lambda item: (-item[1], str(item[0]))))

    def note_unreadable(self, marks: list[Bools], consequence: str, notes: list[str]) -> None:
        """In a field of dates or numbers, note how many marked documents have a value that is neither."""
        count, example = 0, None
        for column, marked in zip(self.columns, marks, strict=True) if self.kind != "text" else ():
            is_unread = column.cached(_unreadable, self.kind)
            if is_unread.any() and (rows := is_unread[column.codes] & marked[column.documents]).any():
                count += len(np.unique(column.documents[rows]))
                example = column.values[column.codes[rows][0]] if example is None else example
        if count:
            have = "1 document has" if count == 1 else f"{count:,} documents have"
            note = f"{have} a value of {self.name} that is no {self.kind}, such as {example!r:.60}. "
            note += consequence
            notes += [note] * (note not in notes)

    @cached_property
    def span(self) -> tuple[Any, Any] | None:
        """The lowest and the highest number, or the first and last day in ISO form."""
        ends: list[Any] = []
        for column, live in zip(self.columns, self.visible, strict=True) if self.kind != "text" else ():
            for readings in map(column.readings, self.spellings):
                keys = readings.days if self.kind == "date" else readings.ranks
                keys = keys[column.codes_in(live)]
                for key in (keys[keys != NOTHING].min(), keys.max()) if (keys != NOTHING).any() else ():
                    ends.append(str(date.fromordinal(key)) if self.kind == "date" else readings.numbers[key])
        return (plain_value(min(ends)), plain_value(max(ends))) if ends else None


def _codes_matching(column: TypedColumn, pattern: str) -> Longs:
    matches = re.compile(pattern).fullmatch
    return np.array([code for text, code in column.code_of_text.items() if matches(text)], np.int64)


def _unreadable(column: TypedColumn, kind: Kind) -> Bools:
    readings = column.readings(Spelling())
    return column.mark_values(lambda value: value != "") & np.equal(
        readings.years if kind == "date" else readings.ranks, NOTHING
    )


def _numerals(column: TypedColumn) -> list[int]:
    """Return the codes of the texts that spell a number, such as "5.00" and "$5"."""
    return [
        code
        for text, code in column.code_of_text.items()
        if text == text.upper()  # a quick test that rules out nearly all words
        and any(isinstance(reading, int | float) for reading in loose_readings(text))
        and not is_code(text)
    ]


def _numbers(column: TypedColumn, spelling: Spelling, other_spelling: Spelling) -> dict[int, Value]:
    one, other = column.readings(spelling), column.readings(other_spelling)
    return {
        code: number
        for code in column.cached(_numerals)
        if (number := one.numbers[one.ranks[code]]) == other.numbers[other.ranks[code]]
    }


def _repeats(column: TypedColumn, marked: Bools, numbers: dict[int, Value]) -> Counter[Value]:
    """Count how often a marked document's list repeats a number in another spelling."""
    rows = marked[column.documents]
    keys = (numbers.get(code, column.values[code]) for code in column.codes[rows].tolist())
    pairs = Counter(zip(column.documents[rows].tolist(), keys, strict=True))
    return Counter(key for (_, key), count in pairs.items() for _ in range(count - 1))


def _by_period(column: TypedColumn, period: str, spelling: Spelling) -> TypedColumn:
    keys = column.cached(_period_keys, period, spelling)[column.codes]
    distinct, codes = np.unique(keys[keys != NOTHING], return_inverse=True)
    values = distinct.tolist()
    if period in ("month", "day"):
        values = [str(date.fromordinal(key))[: 7 if period == "month" else 10] for key in values]
    return TypedColumn(without_repeats(Column(values, column.documents[keys != NOTHING], codes)))


def _period_keys(column: TypedColumn, period: str, spelling: Spelling) -> Longs:
    """Return the period of each distinct value, as a year or as the ordinal of its first day."""
    readings = column.readings(spelling)
    if period in ("year", "decade"):
        years = readings.years
        return years if period == "year" else np.where(years == NOTHING, NOTHING, years - years % 10)
    if period == "day":
        return readings.days
    dates = np.datetime64(date.min) + (readings.days - 1)
    months = (dates.astype("M8[M]").astype("M8[D]") - np.datetime64(date.min)).astype(np.int64) + 1
    return np.where(readings.days == NOTHING, NOTHING, months)
