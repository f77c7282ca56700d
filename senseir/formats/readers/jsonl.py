"""JSON Lines: one record on each line."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, tee
from typing import Any

import orjson

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.files import BLANKS, Block, InputFile, filled_lines, require_decoded
from senseir.formats.io.json_values import COMMENT_MARKS, invalid_json
from senseir.formats.records.converter import (
    Converter,
    PlacedRecord,
    convert_each,
    converter_for,
    is_parsed_exactly,
    sampled,
)
from senseir.formats.records.options import ReadContext
from senseir.limits import MAX_DOCUMENT_CHARACTERS


def read_jsonl(file: InputFile, context: ReadContext) -> Iterator[Document]:
    blocks, ahead = tee(file.line_blocks())
    converter = survey_json_lines(ahead, file.name, context)
    del ahead  # otherwise tee would buffer every block for it
    if converter:
        converter.report_columns(file.name)
    return read_json_lines(blocks, file.name, converter, context)


def survey_json_lines(blocks: Iterable[Block], source: str, context: ReadContext) -> Converter | None:
    sample, _ = sampled(_records(blocks, source))
    return converter_for(sample, source, context)


def read_json_lines(
    blocks: Iterable[Block], source: str, converter: Converter | None, context: ReadContext
) -> Iterator[Document]:
    return chain.from_iterable(
        _all_at_once(block, source, converter) or convert_each(_records([block], source), converter, context)
        for block in blocks
    )


def _all_at_once(block: Block, source: str, converter: Converter | None) -> Iterable[Document] | None:
    """Return a block's documents by the fast path, or None if any line is unusual."""
    first, lines = block
    # Only a block's first line can be longer than the chunk that was read.
    if converter is None or len(lines[0]) > MAX_DOCUMENT_CHARACTERS:
        return None
    with suppress(orjson.JSONDecodeError):
        records = list(map(orjson.loads, lines))
        return converter.plain_documents(records, source, range(first, first + len(lines)))
    if b"\n" in lines and (filled := list(filled_lines([block]))):
        with suppress(orjson.JSONDecodeError):
            records = [orjson.loads(line) for _, line in filled]
            return converter.plain_documents(records, source, [number for number, _ in filled])
    return None


def _records(blocks: Iterable[Block], source: str) -> Iterator[PlacedRecord]:
    for number, line in filled_lines(blocks):
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            record = None
        if record is None or not is_parsed_exactly([record]):
            content = line.decode("utf-8", "surrogateescape").strip(BLANKS)
            if not content or content.startswith(COMMENT_MARKS):
                continue
            record = _parse_leniently(content, source, number)
        yield PlacedRecord(source, number, number, record)


def _parse_leniently(content: str, source: str, line: int) -> Any:
    """Accept what Python's own writer makes and orjson refuses: NaN, lone surrogates, long integers."""
    try:
        return json.loads(require_decoded(content, source, line).removesuffix(","), strict=False)
    except DataError as error:
        return error
    except (ValueError, RecursionError) as error:
        return invalid_json(error, source, line)
