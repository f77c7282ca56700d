"""Turning a record, from any file or from Python, into a document that is safe to store."""

import math
from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.records.columns import Layout, RecordError, layout_of, lift_nested
from senseir.formats.records.options import ReadContext, ReadOptions
from senseir.limits import MAX_DOCUMENT_CHARACTERS, MAX_NESTING

_DEFAULTS = ReadOptions()
_EXACT_FLOATS = 2**53


def as_document(
    record: object, source: str, line: int, options: ReadOptions = _DEFAULTS, numbered: str = ""
) -> Document:
    """Return the document that a mapping describes, or raise a DataError that names the place.

    `numbered` is the id to give it if the options ask for numbered records.
    """
    if isinstance(record, Document):
        return checked(record)
    if not isinstance(record, Mapping):
        fault = f"the record is of type {type(record).__name__}, not an object"
        raise DataError.at(source, line, fault, 'Write it as {"id": ..., "text": ...}.')
    if not all(type(name) is str for name in record):
        record = {str(name): value for name, value in record.items()}
    record = lift_nested(record, options)
    try:
        layout = layout_of(tuple(record), options)
    except RecordError as error:
        raise DataError.at(source, line, *error.args) from None
    return laid_out(record, layout, source, line, numbered)


def read_record(record: object, source: str, line: int, context: ReadContext, number: int) -> Document:
    return as_document(record, source, line, context.options, f"{context.file_id}:{number}")


def laid_out(
    record: Mapping[str, Any], layout: Layout, source: str, line: int, numbered: str = ""
) -> Document:
    """Return the document in a record whose columns have known roles."""
    try:
        identifier = _id(numbered if layout.id is None else record[layout.id])
        title = "" if layout.title is None else _text(record[layout.title], layout.title)
        text = "\n\n".join(filter(None, [_text(record[name], name) for name in layout.texts]))
        if len(identifier) + len(title) + len(text) > MAX_DOCUMENT_CHARACTERS:
            fault = f"the document is longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters"
            raise RecordError(fault, "Split it into several documents.")
        fields = {well_formed(stored): _json_value(record[name], name) for name, stored in layout.fields}
    except RecordError as error:
        raise DataError.at(source, line, *error.args) from None
    return Document(identifier, title, text, fields or None, source, line)


def checked(document: Document) -> Document:
    """Return a document that a reader put together, held to the same rules as a record."""
    record = {**(document.fields or {}), "id": document.id, "title": document.title, "text": document.text}
    layout = Layout("id", "title", ("text",), tuple((name, name) for name in document.fields or ()))
    result = laid_out(record, layout, document.source, document.line)
    result.outline = document.outline
    return result


def well_formed(text: str) -> str:
    """Replace halves of surrogate pairs, which UTF-8 cannot hold, with U+FFFD."""
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def _id(value: object) -> str:
    if isinstance(value, Mapping) and "$oid" in value:  # as MongoDB exports it
        value = value["$oid"]
    if type(value) is not str:
        value = _json_value(value, "id")
    if isinstance(value, float):
        if abs(value) >= _EXACT_FLOATS:
            raise RecordError(f"the id {value} has lost digits", "Store ids as text.")
        value = int(value) if value.is_integer() else value  # pandas makes floats of a column with a gap
    if isinstance(value, bool | list | dict):
        raise RecordError(f"the id is a {type(value).__name__}", "Use a string or a whole number.")
    identifier = "" if value is None else str(value)
    if not identifier.strip():
        raise RecordError("the id is empty", "Give every record an id.")
    if "\0" in identifier:
        raise RecordError("the id holds a NUL character", "Remove it.")
    if not identifier.isascii():
        # Escaped, not replaced: two ids that differ only in a broken character must stay apart.
        identifier = identifier.encode("utf-8", "backslashreplace").decode()
    return identifier


def _text(value: object, name: str) -> str:
    value = well_formed(value) if type(value) is str else _json_value(value, name)
    if isinstance(value, str):
        return value
    parts = value if isinstance(value, list) else [value]
    if any(isinstance(part, bool | list | dict) for part in parts):
        raise RecordError(f"{name!r} is a {type(value).__name__}, not text", "Make it a string.")
    return "\n".join(str(part) for part in parts if part is not None)


def _json_value(value: Any, name: str, depth: int = 0) -> Any:
    """Return the value as JSON can hold it: dates in ISO form, and None for NaN and its kin."""
    if type(value) is str:
        return well_formed(value)
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, str):
        return well_formed(str(value))
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value) if -(2**63) <= value < 2**64 else str(Decimal(value))
    if isinstance(value, float | Decimal):
        if isinstance(value, Decimal) and value.is_finite() and value == value.to_integral_value():
            return _json_value(int(value), name)
        return float(value) if math.isfinite(value) else None
    if depth >= MAX_NESTING:
        raise RecordError(f"{name!r} is nested deeper than the limit of {MAX_NESTING}", "Flatten it.")
    if isinstance(value, Mapping):
        return {well_formed(str(key)): _json_value(item, name, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_value(item, name, depth + 1) for item in value]
    return _json_value(_built_in(value, name), name, depth + 1)


def _built_in(value: Any, name: str) -> object:
    if type(value).__name__ in ("NAType", "NaTType"):  # pandas' missing values
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, UUID | PurePath):
        return str(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise RecordError(f"{name!r} holds binary data", "Decode it, or leave it out.") from None
    if hasattr(value, "dtype") and hasattr(value, "tolist"):  # numpy's scalars and arrays
        return (value.astype("datetime64[us]") if value.dtype == "datetime64[ns]" else value).tolist()
    fault = f"{name!r} is of type {type(value).__name__}, which cannot be stored"
    raise RecordError(fault, "Use strings, numbers, dates, lists and dicts.")
