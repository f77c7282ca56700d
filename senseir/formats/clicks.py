"""A log of queries, and of the documents that people chose for them."""

from senseir.errors import DataError
from senseir.formats.io.files import FilePath, open_file
from senseir.formats.labels.records import Schema, as_text, check_count, records_by_role

_QUERY_NAMES = ("query", "q", "search", "searchterm", "question")
_CHOICE_NAMES = ("chosen", "chosenid", "clicked", "clickedid", "click", "clicks")
_ID_NAMES = (*_CHOICE_NAMES, "docid", "documentid", "document", "ids", "id")
_REMEDY = 'Give each row a "query" and the chosen "id", under that header.'
_SCHEMA = Schema(
    {"query": _QUERY_NAMES, "id": _ID_NAMES}, (("query",), ("id",)), _QUERY_NAMES + _ID_NAMES, _REMEDY
)


def read_clicks(path: FilePath) -> list[tuple[str, str]]:
    """Return (query, chosen id) pairs from a table or from JSON. A search with no choice gives none."""
    clicks = []
    with open_file(path) as file:
        for line, record in records_by_role(file, _SCHEMA):
            if "query" not in record:
                raise DataError.at(file.name, line, "the query is missing", _REMEDY)
            query, chosen = as_text(record["query"], "query", file.name, line), record.get("id", [])
            ids = (
                as_text(one, "id", file.name, line)
                for one in (chosen if isinstance(chosen, list) else [chosen])
            )
            clicks += [(query, one) for one in ids if one]
            check_count(len(clicks), file.name, line)
        if not clicks:
            raise DataError.at(file.name, None, "no query in this file has a chosen id", _REMEDY)
    return clicks
