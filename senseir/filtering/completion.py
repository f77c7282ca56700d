"""Completing a filter while it is typed: a field's name, one of its values, or a value of any field."""

from bisect import bisect_right
from calendar import month_name
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from senseir.errors import DataError, UsageError
from senseir.filtering.conditions import read_expression, write_expression
from senseir.filtering.field import Field
from senseir.filtering.fields import Fields
from senseir.filtering.typed_column import fold_value
from senseir.storage.segment.columns import Value

_LONGEST_VALUE = 200  # characters; longer text is prose, which nobody filters by
_MOST_FIELDS = 50  # that a bare word is looked for in
_MOST_VALUES = 100_000  # of such a field


class Completion(NamedTuple):
    expression: str  # a whole filter, or a field's name and "="
    documents: int  # that have the value, or the field


def loose_value(text: str) -> str:
    """Return text without case and accents, and with spaces for hyphens: "West Germany" is west-germany."""
    return fold_value(text).replace("-", " ").replace("_", " ")


class _Values:
    """A field's values, commonest first, as one text in which to look for the start of a word."""

    def __init__(self, counts: dict[Value, int]) -> None:
        self._counts = [(value, n) for value, n in counts.items() if 0 < len(str(value)) <= _LONGEST_VALUE]
        lines = [f"\0{loose_value(str(value))}" for value, _ in self._counts]
        self._text, self._ends = "".join(lines), list(accumulate(map(len, lines)))

    def matching(self, typed: str) -> Iterator[tuple[Value, int]]:
        wanted, at = loose_value(typed.replace("\0", "")), 1
        while self._counts and (at := self._text.find(wanted, at)) >= 0:
            if self._text[at - 1].isalnum() and self._text[at - 1].isascii():
                at += 1
                continue
            number = bisect_right(self._ends, at - 1)
            yield self._counts[number]
            at = self._ends[number] + 1


_values: WeakKeyDictionary[Field, _Values] = WeakKeyDictionary()


def _periods(fields: Fields, field: Field) -> dict[Value, int]:
    """Offer a field of dates by year and by month."""
    counts = fields.counts(f"{field.name}.year", field.visible)
    try:
        months = [(str(month), n) for month, n in fields.counts(f"{field.name}.month", field.visible).items()]
    except DataError:  # its days cannot be told from its months
        return counts
    return counts | {f"{month_name[int(month[5:])]} {month[:4]}": n for month, n in months}


def _complete_value(fields: Fields, field: Field, operator: str, typed: str, k: int) -> list[Completion]:
    if field not in _values:
        has_periods = field.kind == "date" and field.name in fields.names  # date.month has none of its own
        _values[field] = _Values(_periods(fields, field) if has_periods else field.counts(field.visible))
    found = islice(_values[field].matching(typed), k)
    return [Completion(write_expression(field.name, value, operator), count) for value, count in found]


def _document_count(field: Field) -> int:
    pairs = zip(field.columns, field.visible, strict=True)
    return sum(
        int(np.count_nonzero(c.mark(np.ones(len(c.values), np.bool_), len(live)) & live)) for c, live in pairs
    )


def complete_filter(fields: Fields, typed: str, k: int = 10) -> list[Completion]:
    """Return up to k ways to finish a filter: fields by name, and then values, commonest first."""
    try:
        name, operator, value = read_expression(typed)
    except UsageError:
        return [] if any(sign in typed for sign in "=<>") else _complete_word(fields, typed, k)
    if fields.resolve(name) in (None, "id"):
        return []
    return _complete_value(fields, fields.field(name), operator, value.removeprefix('"'), k)


def _complete_word(fields: Fields, typed: str, k: int) -> list[Completion]:
    wanted, names = fold_value(typed), [name for name in fields.names if name != "title"]
    named = [name for name in names if f".{wanted}" in f".{fold_value(name)}"][:k]
    found = [
        Completion(write_expression(name, "x")[:-1], _document_count(fields.field(name))) for name in named
    ]
    values = [
        completion
        for field in map(fields.field, names[:_MOST_FIELDS] if wanted else ())
        if sum(len(column.values) for column in field.columns) <= _MOST_VALUES
        for completion in _complete_value(fields, field, "=", typed, k)
    ]
    values.sort(key=lambda completion: -completion.documents)
    return [completion for completion in found + values if completion.documents][:k]
