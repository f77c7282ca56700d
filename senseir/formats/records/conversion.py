"""Turning a record, from any file or from Python, into a document that is safe to store."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.records.columns import (
    ColumnRoles,
    Hints,
    RecordError,
    columns_phrase,
    is_structured,
    lift_nested,
    roles_of,
)
from senseir.formats.records.ids import content_id, without_blanks
from senseir.formats.records.options import ReadOptions
from senseir.formats.records.survey import is_prose, nested_prose, survey
from senseir.limits import MAX_DOCUMENT_CHARACTERS, MAX_NESTING

_DEFAULTS = ReadOptions()
_BY_ID = ReadOptions(id_column="id")
_NO_HINTS = Hints()
_EXACT_FLOATS = 2**53


def as_document(record: object, source: str, line: int, options: ReadOptions = _DEFAULTS) -> Document:
    """Return the document that a mapping from Python describes, or raise a DataError that names the place."""
    if isinstance(record, Document):
        return checked(replace(record, origin=0))
    record, hints = _as_mapping(record, source, line), _NO_HINTS
    if options is _DEFAULTS and "id" in record and "_id" in record:
        options = _BY_ID
    try:
        has_choices = options.text_columns or options.title_column
        if has_choices or not _roles(lift_nested(record, options), options, hints).texts:
            found = survey([record], options)
            options, hints = found.options, found.hints
    except RecordError as error:
        raise DataError.at(source, line, *error.args) from None
    return surveyed_document(record, options, hints, source, line)


def _roles(record: Mapping[str, Any], options: ReadOptions, hints: Hints) -> ColumnRoles:
    roles = roles_of(tuple(record), options, hints)
    structured = tuple(name for name in (roles.title, *roles.texts) if name and is_structured(record[name]))
    return roles_of(tuple(record), options, hints, structured) if structured else roles


def surveyed_document(
    record: object, options: ReadOptions, hints: Hints, source: str, line: int, numbered: str = ""
) -> Document:
    """Return the document in a record of a file whose survey gave these options and hints."""
    written = _as_mapping(record, source, line)
    record = lift_nested(written, options)
    try:
        roles = _roles(record, options, hints)
    except RecordError as error:
        raise DataError.at(source, line, *error.args) from None
    is_bare = not (roles.id or roles.title or roles.texts or any(map(is_prose, record.values())))
    if is_bare and (hints.has_ids or not record):
        fault = f"there is no id and no text among {columns_phrase(tuple(record))}"
        raise DataError.at(source, line, fault, 'Add a "text", or name its column with --text-column.')
    return build_document(record, written, roles, source, line, numbered)


def build_document(
    record: Mapping[str, Any], written: Mapping[str, Any], roles: ColumnRoles, source: str, line: int,
    numbered: str,
) -> Document:  # fmt: skip
    """Return the document in a record whose columns have known roles.

    A record with no id of its own gets `numbered`, or else its public key, or else a hash of `written`. That
    is the record as it stands in its file, since `record` has cell types that depend on other rows.
    """
    try:
        key, values = "", None
        if roles.id or numbered:
            identifier = _id(record[roles.id] if roles.id else numbered)
        else:
            values = {name: _json_value(value, name) for name, value in written.items()}
            key = public_key(values, roles)
            identifier = key or content_id(without_blanks(values))
        title = "" if roles.title is None else _text(record[roles.title], roles.title)
        fields = {well_formed(stored): _json_value(record[name], name) for name, stored in roles.fields}
        text = _joined_text(record, roles)
        _check_length(identifier, title, text)
    except RecordError as error:
        raise DataError.at(source, line, *error.args) from None
    searched = _searched_fields(fields, roles) if fields else ()
    return Document(
        identifier, title, text, fields or None, source, line, 0, None, searched, values, bool(key)
    )


def _searched_fields(fields: dict[str, Any], roles: ColumnRoles) -> tuple[str, ...]:
    nested = (name for name in (*roles.searched, *roles.unsearched) if type(fields.get(name)) in (dict, list))
    return (
        *(name for name in roles.searched if fields.get(name) and _is_text(fields[name])),
        *(name for name in roles.unsearched if is_prose(fields.get(name))),
        *dict.fromkeys(path for name in nested for path in nested_prose(name, fields[name])),
    )


def public_key(record: Mapping[str, Any], roles: ColumnRoles) -> str:
    """Return the record's best well-formed key, such as its PMID, or "" if it has none."""
    for name, form in roles.keys:
        if (key := form.fullmatch(str(record.get(name, "")).strip())) and key[1].isprintable():
            return key[1]
    return ""


def checked(document: Document) -> Document:
    """Validate and normalise a reader's document in place, by the same rules as a record. Return it."""
    try:
        document.id = _id(document.id)
        document.title, document.text = _text(document.title, "title"), _text(document.text, "text")
        _check_length(document.id, document.title, document.text)
        fields = document.fields or {}
        if fields:
            fields = {well_formed(str(name)): _json_value(value, name) for name, value in fields.items()}
    except RecordError as error:
        raise DataError.at(document.source, document.line, *error.args) from None
    document.fields, document.searched = fields or None, tuple(filter(fields.__contains__, document.searched))
    return document


def well_formed(text: str) -> str:
    """Replace halves of surrogate pairs, which UTF-8 cannot hold, with U+FFFD."""
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def _as_mapping(record: object, source: str, line: int) -> Mapping[str, Any]:
    if type(record) is not dict and not isinstance(record, Mapping):
        fault = f"the record is of type {type(record).__name__}, not an object"
        raise DataError.at(source, line, fault, 'Write it as {"id": ..., "text": ...}.')
    if not set(map(type, record)) <= {str}:
        return {str(name): value for name, value in record.items()}
    return record


def _joined_text(record: Mapping[str, Any], roles: ColumnRoles) -> str:
    """Join the text columns. One that is also stored as a field counts only if it is text, and is new."""
    if len(roles.texts) == 1 and not roles.fields:
        return _text(record[roles.texts[0]], roles.texts[0])
    parts: list[str] = []
    for name in roles.texts:
        is_field = len(roles.texts) > 1 and any(name == field for field, _ in roles.fields)
        if not is_field or _is_text(record[name]):
            part = _text(record[name], name)
            if part and not (is_field and any(part in earlier for earlier in parts)):
                parts.append(part)
    return "\n\n".join(parts)


def _is_text(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(v, str) for v in value))


def _check_length(identifier: str, title: str, text: str) -> None:
    if len(identifier) + len(title) + len(text) > MAX_DOCUMENT_CHARACTERS:
        fault = f"the document is longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters"
        raise RecordError(fault, "Split it into several documents.")


def _id(value: object) -> str:
    if type(value) is not str and isinstance(value, Mapping) and "$oid" in value:  # as MongoDB exports it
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
