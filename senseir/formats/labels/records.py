"""Small records with named columns, as a table or as JSON: labels, thesauri and click logs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from senseir.errors import DataError
from senseir.formats.io.files import InputFile
from senseir.formats.io.json_values import is_json, json_records
from senseir.formats.io.tables import Table, read_table
from senseir.formats.records.columns import fold_name
from senseir.formats.records.conversion import well_formed
from senseir.limits import MAX_LABEL_ROWS

Roles = Mapping[str, Sequence[str]]
"""For each role, the column names that may hold it, after `fold_name` and in order of preference."""


class Schema(NamedTuple):
    roles: Roles
    required: tuple[tuple[str, ...], ...]  # one role of each; without a header, the first are the columns
    header_names: Sequence[str]  # these mark a row as the header
    remedy: str


def records_by_role(file: InputFile, schema: Schema) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the line of each row or JSON object, and its values by role."""
    if is_json(file):
        yield from ((line, by_role(record, schema.roles)) for line, record in json_records(file))
        return
    table = read_table(file, schema.header_names)
    header = table.header or [roles[0] for roles in schema.required]
    columns, last = find_columns(header, schema.roles), len(header) - 1
    if any(map(columns.keys().isdisjoint, schema.required)):
        raise DataError.at(file.name, table.header_line, "the header lacks a column", schema.remedy)
    for line, cells in data_rows(table):
        if len(cells) > len(header):  # a text in the last column may hold the separator without quotes
            if columns.get("text") != last or (table.header is None and table.separator == "\t"):
                remedy = f"Quote a text that holds the separator. {schema.remedy}"
                raise DataError.at(file.name, line, f"the row has {len(cells)} cells, not {last + 1}", remedy)
            cells[last:] = [f"{table.separator} ".join(cells[last:])]
        yield line, {role: cells[column] for role, column in columns.items() if column < len(cells)}


def find_columns(names: Sequence[str], roles: Roles) -> dict[str, int]:
    """Return the place of each role's column; a role that has none is left out."""
    folded = [fold_name(name) for name in names]
    places = {role: [folded.index(name) for name in roles[role] if name in folded] for role in roles}
    return {role: found[0] for role, found in places.items() if found}


def by_role(record: Mapping[str, Any], roles: Roles) -> dict[str, Any]:
    filled = {name: value for name, value in record.items() if value is not None}
    values = list(filled.values())
    return {role: values[column] for role, column in find_columns(list(filled), roles).items()}


def as_text(value: object, role: str, source: str, line: int) -> str:
    if type(value) is float and value.is_integer():  # pandas makes floats of a column with a gap
        value = int(value)
    if type(value) not in (str, int):
        raise DataError.at(source, line, f"the {role} is neither a text nor a whole number", "Correct it.")
    return well_formed(str(value))


def data_rows(table: Table) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows without comments, and without the title of a table that has no header."""
    started = table.header is not None
    for line, cells in table.rows:
        if cells[0].startswith("# ") or (len(cells) == 1 and (cells[0].startswith("#") or not started)):
            continue
        started = True
        yield line, cells


def check_count(count: int, source: str, line: int) -> None:
    if count > MAX_LABEL_ROWS:
        fault = f"the file has more entries than the limit of {MAX_LABEL_ROWS:,}"
        raise DataError.at(source, line, fault, "Use a part of it.")
