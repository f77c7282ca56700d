"""Parquet files, one document in each row."""

from collections.abc import Iterator
from typing import Any

from senseir.errors import DataError
from senseir.extras import requires_extra
from senseir.formats.document import Document
from senseir.formats.io.files import InputFile
from senseir.formats.records.columns import RecordError, roles_of
from senseir.formats.records.converter import PlacedRecord, convert_records
from senseir.formats.records.options import NotDocumentsError, ReadContext

_BATCH_ROWS = 1024


def read_parquet(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Read rows in batches. A row's number stands where other formats give a line."""
    with requires_extra("parquet"):
        import pyarrow
        from pyarrow import parquet

    with file.seekable() as stream:
        try:
            table = parquet.ParquetFile(stream)
            names = _readable_columns(table.schema_arrow, file.name, context)
            batches = table.iter_batches(_BATCH_ROWS, columns=names, use_threads=False)
            records = enumerate((record for batch in batches for record in _records(batch)), 1)
            placed = (PlacedRecord(file.name, row, row, record) for row, record in records)
            yield from convert_records(placed, file.name, context)
        except RecordError as error:
            raise NotDocumentsError.at(file.name, None, *error.args) from None
        except DataError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            fault = f"this is not a readable Parquet file ({error})"
            raise DataError.at(file.name, None, fault, "Copy or export it again.") from error


def _readable_columns(schema: Any, source: str, context: ReadContext) -> list[str]:
    """Leave out pictures and other binary columns, unless one is the id, title or text."""
    fields = {name for name, _ in roles_of(tuple(schema.names), context.options).fields}
    binary = [column.name for column in schema if column.name in fields and _holds_bytes(column.type)]
    if binary:
        context.report.notes.append(f"{source}: binary columns are not stored ({', '.join(binary)}).")
    return [name for name in schema.names if name not in binary]


def _holds_bytes(kind: Any) -> bool:
    from pyarrow import types

    if getattr(kind, "extension_name", "") != "arrow.uuid":
        kind = getattr(kind, "storage_type", kind)
    if types.is_dictionary(kind):
        return _holds_bytes(kind.value_type)
    tests = (types.is_binary, types.is_large_binary, types.is_fixed_size_binary, types.is_binary_view)
    members = (kind.field(place).type for place in range(kind.num_fields))
    return any(test(kind) for test in tests) or any(map(_holds_bytes, members))


def _records(batch: Any) -> list[dict[str, Any]]:
    import pyarrow

    for position, column in enumerate(batch.schema):
        if pyarrow.types.is_timestamp(column.type):  # Python's datetime has no nanoseconds
            coarser = batch.column(position).cast(pyarrow.timestamp("us", column.type.tz), safe=False)
            batch = batch.set_column(position, column.name, coarser)
    return list(batch.to_pylist())
