"""A word's concordance and shares as CSV, for the command and the web page."""

from collections.abc import Iterator
from typing import Any

import orjson

from senseir.formats.io.csv_output import csv_lines
from senseir.lexicon.word_senses import WordSenses


def _flat(value: Any) -> Any:
    return orjson.dumps(value).decode() if isinstance(value, list | dict) else value


def field_header(header: list[str], names: list[str]) -> list[str]:
    """Add a column for each field, under a name that no other column has."""
    return header + [f"document {name}" if name in header else name for name in names]


def field_cells(fields: dict[str, Any], names: list[str]) -> list[Any]:
    return [_flat(_value(fields, name)) for name in names]


def concordance_csv(
    senses: WordSenses, sense: int | str | None = None, limit: int | None = None
) -> Iterator[bytes]:
    """A row for each use, with its document's fields."""
    known = {s.number: (s.number, s.name, s.label) for s in senses}
    header = ["left", "word", "right", "sense", "name", "label", "cluster", "id", "title"]
    fields = senses.field_names
    rows = (
        [
            line.left,
            line.word,
            line.right,
            *known[line.sense],
            line.cluster,
            line.id,
            line.title,
            *field_cells(line.fields, fields),
        ]
        for line in senses.lines(sense, limit=limit)
    )
    return csv_lines(field_header(header, fields), rows)


def _value(fields: Any, name: str) -> Any:
    """Follow a dotted name into nested fields, and through lists of them."""
    if isinstance(fields, list):
        return [value for item in fields if (value := _value(item, name)) is not None] or None
    if not isinstance(fields, dict):
        return None
    nested = (
        _value(inner, name[len(key) + 1 :]) for key, inner in fields.items() if name.startswith(f"{key}.")
    )
    return fields[name] if name in fields else next(nested, None)


def breakdown_csv(senses: WordSenses, field: str) -> Iterator[bytes]:
    """A row for each value of the field and each sense."""
    rows = [
        [row.value, s.number, s.name, s.label, row.counts[s.number], row.shares[s.number]]
        for row in senses.by(field)
        for s in senses
    ]
    return csv_lines([field, "sense", "name", "label", "documents", "share"], rows)
