"""JSON that is not one record a line: an array, a wrapper, or indented objects one after another."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from senseir.formats.document import Document
from senseir.formats.io.files import InputFile
from senseir.formats.io.json_values import json_values
from senseir.formats.records.columns import TITLE_NAMES, find_column
from senseir.formats.records.converter import PlacedRecord, convert_records
from senseir.formats.records.options import NotDocumentsError, ReadContext, ReadOptions
from senseir.formats.records.survey import is_prose, is_record


def read_json(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Read records as they come, so that an array may be larger than memory."""
    records = _records(file, context)
    start = list(islice(records, 2))
    if context.in_folder and start:
        first = start[0].record
        # One object with a "description" and no id is likely a program's settings, as package.json is.
        is_alone = len(start) == 1 and not file.preview().lstrip().startswith("[")
        if type(first) is not dict or (is_alone and not is_record(first, context.options)):
            raise NotDocumentsError(f"{file.name}: there are no records.")
    yield from convert_records(chain(start, records), file.name, context)


def _records(file: InputFile, context: ReadContext) -> Iterator[PlacedRecord]:
    count = previous_line = 0
    is_array, has_lost_text = file.preview().lstrip().startswith("["), False
    for line, value in json_values(file):
        records = [value] if is_array and _has_comments(value) else _unwrapped(value, context.options)
        if records[0] is not value and not has_lost_text and (has_lost_text := _has_own_text(value)):
            context.report.partly_read.append((file.name, "the title or text around a list of records"))
        for record in records:
            count += 1
            # Where records share a line, the line's number would not find them.
            source, at = (f"{file.name}, record {count}", 0) if line == previous_line else (file.name, line)
            previous_line = line
            yield PlacedRecord(source, at, count, record)


def _has_own_text(value: dict[str, Any]) -> bool:
    title = find_column(list(value), *TITLE_NAMES)
    return isinstance(value.get(title or ""), str) or any(map(is_prose, value.values()))


def _has_comments(value: Any) -> bool:
    """Tell a record with a list of comments from a wrapper of records."""
    name = isinstance(value, dict) and find_column(list(value), "comments", "replies")
    return bool(name) and isinstance(value[name], list) and _has_own_text(value)


def _unwrapped(value: Any, options: ReadOptions) -> list[Any]:
    """Return the records of {"documents": [...]} or of {"d1": {...}, "d2": {...}}, or else the value."""
    if not isinstance(value, dict) or not value or is_record(value, options):
        return [value]
    lists = [item for item in value.values() if isinstance(item, list) and item and type(item[0]) is dict]
    if len(lists) == 1 and {str, dict, list} & set(map(type, lists[0][0].values())):
        # A record without an id may have a list of objects too, such as its authors.
        has_records = any(is_record(one, options) or any(map(is_prose, one.values())) for one in lists[0][:1])
        if has_records or not any(isinstance(item, str) for item in value.values()):
            return lists[0]
    if all(type(item) is dict for item in value.values()):
        return [{"id": key, **item} for key, item in value.items()]
    return [value]
