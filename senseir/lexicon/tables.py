"""Documents' fields as the cells of a table."""

from collections.abc import Iterable
from typing import Any

import orjson


def field_header(header: list[str], names: list[str]) -> list[str]:
    """Add a column for each field, under a name that no other column has."""
    return header + [f"document {name}" if name in header else name for name in names]


def field_cells(fields: dict[str, Any], names: list[str]) -> list[Any]:
    return [_cell(_value(fields, name)) for name in names]


def field_column(documents: Iterable[dict[str, Any]], name: str) -> list[Any]:
    return [_cell(fields[name] if name in fields else _value(fields, name)) for fields in documents]


def _cell(value: Any) -> Any:
    if type(value) is list:
        return "; ".join(str(_cell(item)) for item in value if item is not None)
    return orjson.dumps(value).decode() if type(value) is dict else value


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
