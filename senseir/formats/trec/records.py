"""Topics and judgments that come as records: JSON, JSON Lines and ir_datasets."""

import json
import re
from collections.abc import Iterator
from typing import Any

from senseir.errors import DataError
from senseir.formats.io.files import FilePath, InputFile
from senseir.formats.readers.jsonl import BLANKS
from senseir.formats.readers.libraries import IR_DATASETS, load_ir_dataset

_COMMENT = r"(?:#|//|```)[^\r\n]*+"
_BETWEEN_RECORDS = re.compile(rf"(?:[{BLANKS},\[\]]++|{_COMMENT})*+")
_STARTS_AS_JSON = re.compile(rf'(?:[{BLANKS}\[]++|{_COMMENT})*+\{{\s*["}}]')


def is_json(file: InputFile) -> bool:
    return bool(_STARTS_AS_JSON.match(file.preview()))


def json_records(file: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object and its line, whether they stand one on a line or in an array."""
    text, decoder = file.text(), json.JSONDecoder(strict=False)
    start = end = 0
    line = 1
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            record, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            detail = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else "too large"
            raise DataError.at(file.name, line, f"this is not valid JSON ({detail})", "Correct it.") from None
        if not isinstance(record, dict):
            raise DataError.at(file.name, line, "this is not a JSON object", "Write each record in braces.")
        yield line, record


def is_dataset(path: FilePath) -> bool:
    return isinstance(path, str) and path.startswith(IR_DATASETS)


def dataset_records(path: FilePath, part: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the "queries" or the "qrels" of "irds:NAME"."""
    dataset = load_ir_dataset(str(path))
    if not dataset.has(part):
        remedy = "Name one of its splits, as in irds:beir/scifact/test."
        raise DataError.at(path, None, f"the dataset has no {part}", remedy)
    try:
        for record in getattr(dataset, f"{part}_iter")():
            yield 0, record._asdict()
    except Exception as error:  # the other library's: a failed download, a damaged file
        fault = f"its {part} could not be fetched ({error})"
        raise DataError.at(path, None, fault, "Check the network, or name a local file.") from error
