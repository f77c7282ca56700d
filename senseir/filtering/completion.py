"""Completing a filter while it is typed: a field's name, one of its values, or a value of any field."""

import re
from calendar import month_name
from itertools import islice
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
_MOST_FIELDS = 50  # in which a bare word is looked for
_MOST_VALUES = 100_000  # in each of those fields


class Completion(NamedTuple):
    expression: str  # a whole filter, or a field's name and "="
    documents: int  # that have the value, or the field


def loose_value(text: str) -> str:
    """Return text without case and accents, and with spaces for hyphens: "West Germany" is west-germany."""
    return fold_value(text).replace("-", " ").replace("_", " ")


# By field: each value in loose form, as stored, and its count, with the commonest first.
_values: WeakKeyDictionary[Field, list[tuple[str, Value, int]]] = WeakKeyDictionary()


def _periods(fields: Fields, field: Field) -> dict[Value, int]:
    """Offer a field of dates by year and by month."""
    counts = fields.counts(f"{field.name}.year", field.visible)
    try:
        months = [(str(month), n) for month, n in fields.counts(f"{field.name}.month", field.visible).items()]
    except DataError:  # the order of its days and months is ambiguous
        return counts
    return counts | {f"{month_name[int(month[5:])]} {month[:4]}": n for month, n in months}


def _complete_value(fields: Fields, field: Field, operator: str, typed: str, k: int) -> list[Completion]:
    if field not in _values:
        has_periods = field.kind == "date" and field.name in fields.names  # date.month itself has no periods
        counts = _periods(fields, field) if has_periods else field.counts(field.visible)
        _values[field] = [
            (loose_value(str(value)), value, count)
            for value, count in counts.items()
            if 0 < len(str(value)) <= _LONGEST_VALUE
        ]
    wanted = loose_value(typed.replace("\0", ""))
    starts_a_word = re.compile(f"(?<![a-z0-9]){re.escape(wanted)}").search
    found = (row for row in _values[field] if wanted in row[0] and starts_a_word(row[0]))
    return [Completion(write_expression(field.name, value, operator), n) for _, value, n in islice(found, k)]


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
