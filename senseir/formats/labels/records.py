"""What the files of labels and of thesaurus categories share: small records, as a table or as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from senseir.errors import DataError
from senseir.formats.io.tables import Table
from senseir.formats.records.columns import fold_name
from senseir.formats.records.conversion import well_formed
from senseir.limits import MAX_LABEL_ROWS

Roles = Mapping[str, Sequence[str]]
"""For each role, the column names that may hold it, best first and as `fold_name` leaves them."""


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
