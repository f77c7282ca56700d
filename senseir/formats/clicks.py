"""A log of queries, and of the documents that people chose for them."""

from collections.abc import Iterator
from typing import Any

from senseir.errors import DataError
from senseir.formats.io.files import FilePath, InputFile, open_file
from senseir.formats.io.json_values import is_json, json_records
from senseir.formats.io.tables import read_table
from senseir.formats.labels.records import as_text, by_role, check_count, data_rows, find_columns

_ROLES = {
    "query": ("query", "q", "search", "searchterm", "question"),
    "id": (
        "chosen",
        "chosenid",
        "clicked",
        "clickedid",
        "click",
        "clicks",
        "docid",
        "documentid",
        "document",
        "ids",
        "id",
    ),
}
_LAYOUT = 'Give each row a "query" and the chosen "id", under that header.'


def read_clicks(path: FilePath) -> list[tuple[str, str]]:
    """Return (query, chosen id) pairs from a table or from JSON. A search with no choice gives none."""
    clicks = []
    with open_file(path) as file:
        records = (
            ((line, by_role(one, _ROLES)) for line, one in json_records(file))
            if is_json(file)
            else _rows(file)
        )
        for line, record in records:
            if "query" not in record:
                raise DataError.at(file.name, line, "the query is missing", _LAYOUT)
            query, chosen = as_text(record["query"], "query", file.name, line), record.get("id", [])
            ids = (
                as_text(one, "id", file.name, line)
                for one in (chosen if isinstance(chosen, list) else [chosen])
            )
            clicks += [(query, one) for one in ids if one]
            check_count(len(clicks), file.name, line)
        if not clicks:
            raise DataError.at(file.name, None, "no query in this file has a chosen id", _LAYOUT)
    return clicks


def _rows(file: InputFile) -> Iterator[tuple[int, dict[str, Any]]]:
    table = read_table(file, [name for names in _ROLES.values() for name in names])
    header = table.header or ["query", "id"]
    if len(columns := find_columns(header, _ROLES)) < len(_ROLES):
        raise DataError.at(file.name, table.header_line, "the header lacks a column", _LAYOUT)
    for line, cells in data_rows(table):
        if any(cells[len(header) :]):
            fault = f"the row has {len(cells)} cells, not {len(header)}"
            raise DataError.at(file.name, line, fault, f"Quote a query that holds the separator. {_LAYOUT}")
        yield line, {role: cells[column].strip() for role, column in columns.items() if column < len(cells)}
