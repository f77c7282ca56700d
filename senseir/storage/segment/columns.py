"""A segment's field values by field, for filters and counts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson

from senseir.arrays import Arrays, Longs
from senseir.storage.array_file import ArrayFile
from senseir.storage.segment.blocks import Blocks, compress_blocks

Value = str | int | float | bool


class Column(NamedTuple):
    """Document documents[i] has the value values[codes[i]]. It has a row for each value of a list."""

    values: list[Value]
    documents: Longs
    codes: Longs


def without_repeats(column: Column) -> Column:
    """Keep one row for each document and value, even if the document's list repeats the value."""
    if (np.diff(column.documents) > 0).all():
        return column
    pairs = np.unique(column.documents * len(column.values) + column.codes)
    return Column(column.values, *np.divmod(pairs, len(column.values)))


def leaves(name: str, value: Any) -> Iterator[tuple[str, Value]]:
    """Yield the dotted name and the value of each scalar in a nested value."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(f"{name}.{key}" if name else key, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(name, inner)
    elif value is not None:
        yield name, value


def _encode(documents: list[int], values: list[Value]) -> bytes:
    codes: dict[Any, int] = {}
    # True equals 1 in a dict, but not in a filter.
    coded = [codes.setdefault((value,) if type(value) is bool else value, len(codes)) for value in values]
    distinct = [value[0] if type(value) is tuple else value for value in codes]
    steps = np.diff(np.array([documents, coded], np.int64), prepend=0)  # small steps compress to nothing
    return orjson.dumps([distinct, *steps], option=orjson.OPT_SERIALIZE_NUMPY)


def store_columns(titles: Sequence[str], fields: Mapping[int, dict[str, Any]]) -> Arrays:
    """Nested fields are named with dots, as in "metadata.year". The title is a column too."""
    titled = [number for number, title in enumerate(titles) if title]
    columns: dict[str, tuple[list[int], list[Value]]] = {"title": (titled, list(filter(None, titles)))}
    for number, document_fields in fields.items():
        for name, value in leaves("", document_fields):
            numbers, values = columns.setdefault(name, ([], []))
            numbers.append(number)
            values.append(value)
    blocks = [orjson.dumps(list(columns)), *(_encode(*column) for column in columns.values())]
    return compress_blocks("columns", blocks)


class Columns:
    def __init__(self, file: ArrayFile, document_count: int) -> None:
        self._blocks, self._document_count = Blocks(file, "columns"), document_count
        self.names = {str(name): place for place, name in enumerate(orjson.loads(self._blocks[0]), start=1)}
        self._read: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if name not in self._read:
            known = name in self.names
            values, *steps = orjson.loads(self._blocks[self.names[name]]) if known else ([], [], [])
            documents, codes = np.array(steps, np.int64).reshape(2, -1).cumsum(axis=1)
            if not (
                type(values) is list
                and set(map(type, values)) <= {str, int, float, bool}
                and ((documents >= 0) & (documents < self._document_count)).all()
                and ((codes >= 0) & (codes < len(values))).all()
            ):
                raise ValueError(f"the column {name!r} is inconsistent")
            self._read[name] = without_repeats(Column(values, documents, codes))
        return self._read[name]
