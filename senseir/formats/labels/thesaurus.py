"""Thesaurus files: named categories of words."""

import re
from collections.abc import Iterator
from dataclasses import replace

from senseir.errors import DataError
from senseir.formats.io.files import FilePath, InputFile, open_file
from senseir.formats.io.json_values import is_json, json_records
from senseir.formats.io.tables import Row, read_table
from senseir.formats.labels.records import as_text, by_role, check_count, data_rows, find_columns
from senseir.formats.records.columns import fold_name

_ROLES = {
    "category": ("categoryname", "name", "category", "class", "head", "label", "sense"),
    "word": ("word", "words", "term", "terms", "member", "members", "entry"),
}
_HEADER_NAMES = ("category", "categoryname", "class", "word", "words", "term", "terms", "member", "members")
_REMEDY = 'Give each row a "category" and one or more "words", under that header.'
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:[a-z]|e\+\d+)?", re.IGNORECASE)  # Roget has a 16a

_CategoryRow = tuple[int, str, list[str]]  # a line, a category and cells of words


def read_thesaurus(path: FilePath) -> dict[str, list[str]]:
    """Return each category's words. Names that differ only in case or punctuation are one category."""
    names: dict[str, str] = {}
    categories: dict[str, list[str]] = {}
    count = 0
    with open_file(path) as file:
        for line, name, cells in _json_entries(file) if is_json(file) else _table_entries(file):
            words = [word.strip() for cell in cells for word in re.split("[,;|]", cell) if word.strip()]
            if not fold_name(name) or not words:
                fault = f"the {'word' if fold_name(name) else 'category'} is missing"
                raise DataError.at(file.name, line, fault, _REMEDY)
            if _NUMBER.fullmatch(name):
                fault = f"the category {name} is a number, and in a query a number means a sense's own"
                raise DataError.at(file.name, line, fault, 'Add a "name" column, under a header.')
            categories.setdefault(names.setdefault(fold_name(name), " ".join(name.split())), []).extend(words)
            check_count(count := count + len(words), file.name, line)
        if not categories:
            raise DataError.at(file.name, None, "there are no categories in this file", _REMEDY)
    return categories


def _json_entries(file: InputFile) -> Iterator[_CategoryRow]:
    """Read {"category": ..., "words": [...]} records, or one {category: [words]} object."""
    for line, record in json_records(file):
        pairs = list(record.items())
        if not all(type(value) is list for value in record.values()):
            found = by_role(record, _ROLES)
            pairs = [(found.get("category", ""), found.get("word", []))]
        for name, words in pairs:
            cells = [
                as_text(word, "word", file.name, line) for word in (words if type(words) is list else [words])
            ]
            yield line, as_text(name, "category", file.name, line), cells


def _table_entries(file: InputFile) -> Iterator[_CategoryRow]:
    table = read_table(file, _HEADER_NAMES)
    if table.header is None:
        rows = []
        for row in table.rows:
            rows.append(row)
            check_count(len(rows), file.name, row[0])
        if 2 * sum(":" in cells[0] for _, cells in rows) >= len(rows):  # "Birds: heron, stork", as typed
            rows = [(line, [*cells[0].split(":", 1), *cells[1:]]) for line, cells in rows]
        yield from _headerless_entries(list(data_rows(replace(table, rows=iter(rows)))), file.name)
        return
    columns = find_columns(table.header, _ROLES)
    if len(columns) < len(_ROLES):
        raise DataError.at(file.name, table.header_line, "the header lacks a column", _REMEDY)
    category, word = columns["category"], columns["word"]
    end = None if word == len(table.header) - 1 else word + 1  # the last column takes any extra cells
    for line, cells in data_rows(table):
        yield line, "".join(cells[category : category + 1]), cells[word:end]


def _headerless_entries(rows: list[Row], source: str) -> Iterator[_CategoryRow]:
    """Read a category and its words, with or without the category's number in front."""
    if all(_NUMBER.fullmatch(cells[0]) for _, cells in rows) and any(len(cells) > 2 for _, cells in rows):
        rows = [(line, cells[1:] or [""]) for line, cells in rows]
    if all(len(cells) == 2 for _, cells in rows):
        firsts, seconds = ({cells[column].casefold() for _, cells in rows} for column in (0, 1))
        if len(firsts) > len(seconds):
            fault = "the first column has more different values than the second, so it may hold the words"
            raise DataError.at(source, None, fault, 'Add a header that names the "category" and the "word".')
    return ((line, cells[0], cells[1:]) for line, cells in rows)
