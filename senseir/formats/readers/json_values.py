"""JSON that is not one record a line: an array, or indented objects one after another."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.files import InputFile, require_decoded, too_large
from senseir.formats.readers.jsonl import BLANKS, invalid_json
from senseir.formats.records.columns import RecordError, layout_of, lift_nested
from senseir.formats.records.conversion import read_record
from senseir.formats.records.options import NotDocumentsError, ReadContext
from senseir.limits import MAX_RECORD_BYTES

_CONTENT = re.compile(f"[^{BLANKS},]")
_DECODER = json.JSONDecoder(strict=False)
_LONGEST_LITERAL = 12  # an error this near the end of the buffer may be a cut through "-Infinity" or "\u00e9"


def read_json(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Read records as they come, so that an array may be larger than memory."""
    count = previous_line = 0
    for line, value in json_values(file):
        for record in _unwrapped(value, context):
            count += 1
            # Where records share a line, the line's number would not find them.
            source, at = (f"{file.name}, record {count}", 0) if line == previous_line else (file.name, line)
            previous_line = line
            try:
                if isinstance(record, DataError):
                    raise record
                yield read_record(record, source, at, context, count)
            except DataError as error:
                if count == 1 and context.in_folder:
                    raise NotDocumentsError(str(error)) from None
                context.reject(error)


def json_values(file: InputFile) -> Iterator[tuple[int, Any]]:
    """Yield each record with its line; one that cannot be parsed comes as its DataError."""
    return _Scanner(file).values()


def _unwrapped(value: Any, context: ReadContext) -> list[Any]:
    """Return the records of {"documents": [...]} or of {"d1": {...}, "d2": {...}}, or else the value."""
    if not isinstance(value, dict) or not value:
        return [value]
    try:
        layout_of(tuple(lift_nested(value, context.options)), context.options)
    except RecordError:
        lists = [item for item in value.values() if isinstance(item, list) and item and type(item[0]) is dict]
        if len(lists) == 1:
            return lists[0]
        if all(type(item) is dict for item in value.values()):
            return [{"id": key, **item} for key, item in value.items()]
    return [value]


class _Scanner:
    """Walks the outer array and hands each element to the json module."""

    def __init__(self, file: InputFile) -> None:
        self._name = file.name
        self._chunks = codecs.iterdecode(file.chunks(), "utf-8", "surrogateescape")
        self._text, self._position, self._line = "", 0, 1

    def values(self) -> Iterator[tuple[int, Any]]:
        in_array = False
        while self._advance_to(_CONTENT):
            if self._text[self._position] == ("]" if in_array else "["):
                in_array = not in_array
                self._position += 1
                continue
            line, indent = self._line, self._indent()
            try:
                value, end = self._decode()
                require_decoded(self._text[self._position : end], self._name, line)
            except (ValueError, RecursionError) as error:
                yield line, self._explained(error)
                if not self._advance_to(re.compile(rf"\n{indent}\{{" + (r"|\n\]" if in_array else ""))):
                    fault = "no later record starts on a line of its own, so the rest was not read"
                    yield line, DataError.at(self._name, line, fault, "Correct the record.")
                    return
            else:
                self._move(end)
                yield line, value
        if in_array:
            fault = "the array is not closed, so the file may be cut short"
            yield self._line, DataError.at(self._name, self._line, fault, "Copy it again, or end it with ].")

    def _explained(self, error: ValueError | RecursionError) -> DataError:
        if isinstance(error, DataError):
            return error
        line = self._line + self._text.count("\n", self._position, getattr(error, "pos", self._position))
        return invalid_json(error, self._name, line)

    def _indent(self) -> str:
        before = self._text[max(self._position - 64, 0) : self._position]
        return before[len(before.rstrip(" \t")) :]

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                return _DECODER.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                is_cut = (
                    error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_LITERAL
                )
                if len(self._text) - self._position > MAX_RECORD_BYTES:
                    raise too_large(self._name, self._line, "the record") from None
                if not (is_cut and self._read_more()):
                    raise

    def _advance_to(self, pattern: re.Pattern[str]) -> bool:
        while not (found := pattern.search(self._text, self._position)):
            self._move(max(self._position, len(self._text) - 80))  # a match may lie across the cut
            if not self._read_more():
                return False
        self._move(found.start())
        return True

    def _move(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        """At least double what is pending, so that parsing a long record again and again stays linear."""
        pending, parts, size = self._text[self._position :], [], 0
        for chunk in self._chunks:
            parts.append(chunk)
            if (size := size + len(chunk)) > min(len(pending), MAX_RECORD_BYTES - len(pending)):
                break
        if parts:
            self._text, self._position = "".join([pending, *parts]), 0
        return bool(parts)
