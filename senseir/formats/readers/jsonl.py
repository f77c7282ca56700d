"""JSON Lines: one record on each line."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.files import InputFile, require_decoded
from senseir.formats.records.conversion import read_record
from senseir.formats.records.options import ReadContext
from senseir.limits import MAX_DOCUMENT_CHARACTERS, MAX_NESTING

BLANKS = " \t\r\n\ufeff\x1a\0\xa0\f"  # with the byte-order marks of joined files, and DOS's end mark
_PLAIN_TYPES = frozenset((str, int, bool, type(None)))


def read_jsonl(file: InputFile, context: ReadContext) -> Iterator[Document]:
    return read_json_lines(file.line_batches(), file.name, 1, context)


def read_json_lines(
    batches: Iterable[list[bytes]], source: str, first_line: int, context: ReadContext
) -> Iterator[Document]:
    """Read batches of UTF-8 lines. This loop is the serial part of a build, so it is written for speed."""
    options = context.options
    usual_columns = not (
        options.id_column or options.text_columns or options.title_column or options.number_records
    )
    loads, number = orjson.loads, first_line - 1
    for batch in batches:
        for line in batch:
            number += 1
            try:
                record = loads(line)
            except orjson.JSONDecodeError:
                record = None
            if usual_columns and type(record) is dict and len(record) == 2 + ("title" in record):
                identifier = record.get("_id") or record.get("id")
                text = record.get("text") or record.get("contents")
                title = record.get("title", "")
                if (
                    type(identifier) is type(text) is type(title) is str
                    and identifier.isprintable()
                    and not identifier.isspace()
                    and len(line) <= MAX_DOCUMENT_CHARACTERS
                ):
                    yield Document(identifier, title, text, None, source, number)
                    continue
            try:
                if type(record) is not dict or _may_have_lost_digits(record):
                    content = line.decode("utf-8", "surrogateescape").strip(BLANKS)
                    if not content:
                        continue
                    record = _parse_leniently(require_decoded(content, source, number), source, number)
                yield read_record(record, source, number, context, number)
            except DataError as error:
                context.reject(error)


def invalid_json(error: ValueError | RecursionError, source: str, line: int) -> DataError:
    if isinstance(error, RecursionError):
        fault = f"the record is nested deeper than the limit of {MAX_NESTING}"
        return DataError.at(source, line, fault, "Flatten it.")
    detail = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else "number too long"
    remedy = "Correct the record, or leave bad records out with --skip-bad."
    return DataError.at(source, line, f"this is not valid JSON ({detail})", remedy)


def _parse_leniently(content: str, source: str, line: int) -> Any:
    """Accept what Python's own writer makes and orjson refuses: NaN, lone surrogates, long integers."""
    try:
        return json.loads(content.removesuffix(","), strict=False)
    except (ValueError, RecursionError) as error:
        raise invalid_json(error, source, line) from None


def _may_have_lost_digits(record: dict[str, Any]) -> bool:
    """Tell whether orjson may have read an integer of over 64 bits as a float."""
    pending = [*record.values()]
    for value in pending:
        if type(value) in _PLAIN_TYPES:
            continue
        if type(value) is not float:
            pending += value.values() if type(value) is dict else value
        elif abs(value) >= 2**63:
            return True
    return False
