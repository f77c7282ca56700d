"""Topics and judgments from ir_datasets."""

from collections.abc import Iterator
from typing import Any

from senseir.errors import DataError
from senseir.formats.io.files import FilePath
from senseir.formats.readers.libraries import IR_DATASETS, load_ir_dataset

DEFAULT_TEXT = "default"  # the field that holds the query which the dataset itself prefers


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
            values = record._asdict()
            if hasattr(record, "default_text"):
                values[DEFAULT_TEXT] = record.default_text()
            yield 0, values
    except Exception as error:  # the other library's: a failed download, a damaged file
        fault = f"its {part} could not be fetched ({error})"
        raise DataError.at(path, None, fault, "Check the network, or name a local file.") from error
