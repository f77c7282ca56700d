"""Documents from CSV and TSV files, one in each row."""

import marshal
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile

from senseir.errors import DataError, place
from senseir.formats.document import Document
from senseir.formats.io.files import InputFile
from senseir.formats.io.tables import Row, Table, read_table
from senseir.formats.records.cell_types import ColumnType
from senseir.formats.records.columns import Layout, RecordError, fold_name, known_names, layout_of
from senseir.formats.records.conversion import laid_out
from senseir.formats.records.options import NotDocumentsError, ReadContext
from senseir.formats.values import readings

_PASSAGES = ["id", "text"]  # the two headerless forms of MS MARCO
_WEB_PAGES = ["id", "url", "title", "text"]
_MOST_TITLES = 5
_TOTAL = re.compile(r"(?:grand |sub)?(?:total|sum)s?:?", re.IGNORECASE)


def read_spreadsheet(file: InputFile, context: ReadContext) -> Iterator[Document]:
    table = read_table(file, known_names(context.options), context.reject, trim=False)
    start = list(islice(table.rows, _MOST_TITLES + 1))
    if not start:
        return
    titles = [] if table.header else list(takewhile(_is_title, start[:-1]))
    del start[: len(titles)]
    try:
        names = _column_names(table, start[0][1], context)
        layout = _layout(names, context)
    except RecordError as error:
        raise NotDocumentsError.at(file.name, table.header_line or start[0][0], *error.args) from None
    context.report.notes.extend(
        f"{place(file.name, line)}: taken for a title, and not indexed." for line, _ in titles
    )

    rows = _fitted(chain(start, table.rows), table, names, layout, file.name, context)
    types = {name: ColumnType(name, file.name, context, table.separator) for name, _ in layout.fields}
    for line, cells in _after_survey(rows, names, types) if types else rows:
        record: dict[str, object] = dict(zip(names, cells, strict=True))
        for name, column in types.items():
            record[name] = column.convert(str(record[name]))
        try:
            document = laid_out(record, layout, file.name, line, f"{context.file_id}:{line}")
        except DataError as error:
            context.reject(error)
            continue
        if not (document.text or document.title) and _TOTAL.fullmatch(document.id):
            context.report.notes.append(f"{place(file.name, line)}: taken for a sum, and not indexed.")
            continue
        filled = {name: value for name, value in (document.fields or {}).items() if value is not None}
        document.fields = filled or None
        yield document


def _column_names(table: Table, first_row: list[str], context: ReadContext) -> list[str]:
    """Return a different name for each column, or raise RecordError."""
    if table.header is None:
        # Without a header there is little to go by, so in a folder only MS MARCO's own form counts.
        if (names := _usual_names(first_row)) and (table.separator == "\t" or not context.in_folder):
            return names
        remedy = 'Add a header with "id" and "text", or name the columns with --id-column and --text-column.'
        raise RecordError("no row names an id or a text column", remedy)
    seen: Counter[str] = Counter()
    names = []
    roles = set(map(fold_name, known_names(context.options)))
    for position, cell in enumerate(table.header, 1):
        name = " ".join(cell.split()) or f"column {position}"
        if seen[name] and fold_name(name) in roles:
            raise RecordError(f"two columns are named {name!r}", "Rename one.")
        while seen[name]:
            name = f"{name} ({position})"
        seen[name] += 1
        names.append(name)
    return names


def _usual_names(cells: list[str]) -> list[str] | None:
    """Return the columns of a headerless row that holds a passage or a web page."""
    width = max(len(_PASSAGES), *(position for position, cell in enumerate(cells, 1) if cell))
    if width > len(cells):
        return None
    if width == len(_WEB_PAGES) and cells[1].startswith("http"):
        return _WEB_PAGES
    is_header = cells[0].isalpha() and cells[1].isidentifier()
    is_number = readings(cells[1]) != (None, None)
    return _PASSAGES if width == len(_PASSAGES) and not (is_header or is_number) else None


def _is_title(row: Row) -> bool:
    _, cells = row
    return " " in cells[0] and not any(cells[1:])


def _layout(names: list[str], context: ReadContext) -> Layout:
    options = context.options
    guesses = [options]
    if not options.id_column and not options.number_records and names[0] == "column 1":
        guesses.append(replace(options, id_column=names[0]))  # pandas and R leave the row labels unnamed
    if not options.text_columns and len(names) == 2 and not context.in_folder:
        guesses.append(replace(options, text_columns=(names[1],)))
    errors = []
    for guess in guesses:
        try:
            layout = layout_of(tuple(names), guess)
        except RecordError as error:
            errors.append(error)
        else:
            if guess is options or layout.id not in layout.texts:
                return layout
    raise errors[0]


def _fitted(
    rows: Iterator[Row], table: Table, names: list[str], layout: Layout, source: str, context: ReadContext
) -> Iterator[Row]:
    """Give each row one cell for each column. Empty cells at its end may be missing, or extra."""
    width = len(names)
    needed = 1 + max((names.index(name) for name in (layout.id, *layout.texts[:1]) if name), default=0)
    for line, cells in rows:
        if names is _PASSAGES and table.separator == "\t" and len(cells) > width:
            cells = [cells[0], "\t".join(cells[1:]).strip()]
        if len(cells) < needed or any(cells[width:]):
            fault = f"the row has {len(cells)} cell{'s' * (len(cells) != 1)} for {width} columns"
            remedy = f"Put quotes round a cell that holds {table.separator!r}, or use --skip-bad."
            context.reject(DataError.at(source, line, fault, remedy))
        else:
            yield line, cells[:width] + [""] * (width - len(cells))


def _after_survey(rows: Iterator[Row], names: list[str], types: dict[str, ColumnType]) -> Iterator[Row]:
    """Show every row to the column types before yielding any. The rows wait on disk."""
    columns = [(position, types[name]) for position, name in enumerate(names) if name in types]
    with tempfile.TemporaryFile() as spool:
        for line, cells in rows:
            for position, column in columns:
                column.observe(cells[position], line)
            packed = marshal.dumps((line, cells))
            spool.write(len(packed).to_bytes(8) + packed)
        for column in types.values():
            column.settle()
        spool.seek(0)
        while size := spool.read(8):
            yield marshal.loads(spool.read(int.from_bytes(size)))
