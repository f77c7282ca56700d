"""The values in a JSON file: an array's elements, or objects one after another, with comments between."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

from senseir.errors import DataError
from senseir.formats.io.files import BLANKS, InputFile, require_decoded, too_large
from senseir.limits import MAX_NESTING, MAX_RECORD_BYTES

COMMENT_MARKS = ("#", "//", "```")  # the fence comes with text that was copied from a chat or a README

_COMMENT = rf"(?:{'|'.join(COMMENT_MARKS)})[^\r\n]*+"
_BEFORE_VALUES = re.compile(rf"(?:[{BLANKS}]++|{_COMMENT})*+")
_STARTS_AS_JSON = re.compile(rf'(?:[{BLANKS}\[]++|{_COMMENT})*+\{{(?:\s++|{_COMMENT})*+["}}]')
_CONTENT = re.compile(f"[^{BLANKS},]")
_LINE_END = re.compile("\n")
_DECODER = json.JSONDecoder(strict=False)
_LONGEST_LITERAL = 12  # an error this near the end of the buffer may be a cut through "-Infinity" or "\u00e9"
_SKIP_REMEDY = ", or leave bad records out with --skip-bad"


def is_json(file: InputFile) -> bool:
    """Tell whether a file starts with a JSON object, or with an array of them."""
    return _STARTS_AS_JSON.match(file.preview()) is not None


def without_leading_comments(text: str) -> str:
    return _BEFORE_VALUES.sub("", text, count=1)


def json_values(file: InputFile) -> Iterator[tuple[int, Any]]:
    """Yield each value with its line; one that cannot be parsed comes as its DataError."""
    return _Scanner(file).values()


def json_records(file: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object with its line, and stop at anything else."""
    for line, value in json_values(file):
        if isinstance(value, DataError):
            raise DataError(str(value).replace(_SKIP_REMEDY, ""))
        if not isinstance(value, dict):
            raise DataError.at(file.name, line, "this is not a JSON object", "Write each record in braces.")
        yield line, value


def invalid_json(error: ValueError | RecursionError, source: str, line: int) -> DataError:
    if isinstance(error, RecursionError):
        fault = f"the record is nested deeper than the limit of {MAX_NESTING}"
        return DataError.at(source, line, fault, "Flatten it.")
    detail = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else "number too long"
    return DataError.at(
        source, line, f"this is not valid JSON ({detail})", f"Correct the record{_SKIP_REMEDY}."
    )


class _Scanner:
    """Walks the outer array and hands each element to the json module."""

    def __init__(self, file: InputFile) -> None:
        self._name = file.name
        self._chunks = codecs.iterdecode(file.chunks(), "utf-8", "surrogateescape")
        self._text, self._position, self._line = "", 0, 1

    def values(self) -> Iterator[tuple[int, Any]]:
        in_array = False
        while self._advance_to(_CONTENT):
            if self._is_at_comment():
                if self._advance_to(_LINE_END):
                    continue
                break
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

    def _is_at_comment(self) -> bool:
        while len(self._text) - self._position < 3 and self._read_more():
            pass
        return self._text.startswith(COMMENT_MARKS, self._position)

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
        """At least double the buffer, so that retrying a long record takes linear time in all."""
        pending, parts, size = self._text[self._position :], [], 0
        for chunk in self._chunks:
            parts.append(chunk)
            if (size := size + len(chunk)) > min(len(pending), MAX_RECORD_BYTES - len(pending)):
                break
        if parts:
            self._text, self._position = "".join([pending, *parts]), 0
        return bool(parts)
