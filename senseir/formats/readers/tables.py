"""Documents from a table, one in each row."""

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
from senseir.formats.io.tables import TOTAL, Row, Table, is_units_row, read_table, with_header
from senseir.formats.records.cell_types import ColumnType
from senseir.formats.records.columns import ColumnRoles, RecordError, fold_name, known_names
from senseir.formats.records.conversion import build_document
from senseir.formats.records.converter import Converter
from senseir.formats.records.options import NotDocumentsError, ReadContext
from senseir.formats.records.survey import SAMPLE_RECORDS, is_prose
from senseir.formats.values import readings

_PASSAGES = ["id", "text"]  # the two headerless forms of MS MARCO
_WEB_PAGES = ["id", "url", "title", "text"]
_MOST_TITLES = 5


def read_csv(file: InputFile, context: ReadContext) -> Iterator[Document]:
    table = read_table(file, known_names(context.options), context.reject, trim=False)
    return table_documents(table, file.name, context)


def table_documents(table: Table, source: str, context: ReadContext, sheet: str = "") -> Iterator[Document]:
    """Yield a document for each row. `sheet` names the table, if its file has several."""
    start = list(islice(table.rows, _MOST_TITLES + 1))
    if not start:
        return
    titles = [] if table.header else list(takewhile(_is_title, start[:-1]))
    if len(titles) == len(start) - 1 and _is_title(start[-1]):  # the table has one column
        titles = []
    del start[: len(titles)]
    table = replace(table, rows=chain(start, table.rows))
    try:
        table, names = _with_names(table, start, context)
    except RecordError as error:
        raise NotDocumentsError.at(source, table.header_line or start[0][0], *error.args) from None
    sample = list(islice(table.rows, SAMPLE_RECORDS))
    roles = _surveyed_roles(names, sample, source, table.header_line or start[0][0], context)
    notes = context.report.notes
    for line in (*dict(titles), *table.above):
        notes.append(f"{place(source, line)}: taken for a title, and not indexed.")
    if sample and table.header and is_units_row(sample[0][1]):
        notes.append(f"{place(source, sample.pop(0)[0])}: taken for units, and not indexed.")

    rows = _with_full_width(chain(sample, table.rows), table, names, roles, source, context)
    prose = (roles.title, *roles.texts)
    types = {n: ColumnType(n, source, context, table.separator) for n, _ in roles.fields if n not in prose}
    for line, cells in _after_inferring_types(rows, names, types) if types else rows:
        record: dict[str, object] = dict(zip(names, cells, strict=True))
        written = dict(record)
        numbered = f"{context.file_id}:{line}" if context.options.number_records else ""
        for name, column in types.items():
            record[name] = column.convert(str(record[name]))
        try:
            document = build_document(record, written, roles, source, line, numbered)
        except DataError as error:
            context.reject(error)
            continue
        if (
            TOTAL.fullmatch(cells[0])
            and (document.title + document.text) in ("", cells[0])
            and any(cells[1:])
        ):
            notes.append(f"{place(source, line)}: taken for a sum, and not indexed.")
            continue
        fields = {"sheet": sheet, **(document.fields or {})} if sheet else document.fields or {}
        filled = {name: value for name, value in fields.items() if value not in (None, "")}
        document.fields = filled or None
        yield document


def _with_names(table: Table, start: list[Row], context: ReadContext) -> tuple[Table, list[str]]:
    """Return the table below its header, and a different name for each column, or raise RecordError."""
    if table.header is None:
        # Without a header there is little to go by, so in a folder only MS MARCO's own form counts.
        if (usual := _usual_names(start[0][1])) and (table.separator == "\t" or not context.in_folder):
            return table, usual
        has_groups = len(start) > 1 and not all(start[0][1]) and all(start[1][1]) and _is_header(start[1][1])
        header = start[has_groups and bool(start[0][1][0])]
        widths = [sum(map(bool, cells)) for _, cells in start]
        wide = next(row for row, width in zip(start, widths, strict=True) if 2 * width > max(widths))
        if wide[0] > header[0] + (not header[1][0]) and _is_header(wide[1]):  # the rows above it are notes
            header = wide
        if not _is_header(header[1]):
            remedy = 'Add a header, such as "id" and "text".'
            raise RecordError("no row names the columns", remedy)
        table = with_header(table, header)
    seen: Counter[str] = Counter()
    names = []
    special = set(map(fold_name, known_names(context.options)))
    for position, cell in enumerate(table.header or (), 1):
        name = " ".join(cell.split()) or f"column {position}"
        if seen[name] and fold_name(name) in special:
            raise RecordError(f"two columns are named {name!r}", "Rename one.")
        while seen[name]:
            name = f"{name} ({position})"
        seen[name] += 1
        names.append(name)
    return table, names


def _is_header(cells: list[str]) -> bool:
    """Tell a row of names that we do not know from a row of data."""
    names = [cell for cell in cells if cell]
    is_name = [not cell[0].isdigit() and readings(cell) == (None, None) for cell in names]
    # A questionnaire's header may hold questions, but no header holds many statements.
    statements = sum(is_prose(cell) and not cell.endswith(("?", ":", ")")) for cell in names)
    return 2 * sum(is_name) > len(names) and 3 * statements < len(names) and len(set(names)) == len(names)


def _usual_names(cells: list[str]) -> list[str] | None:
    """Return the columns of a headerless row that holds a passage or a web page."""
    width = max(len(_PASSAGES), *(position for position, cell in enumerate(cells, 1) if cell))
    if width > len(cells):
        return None
    if width == len(_WEB_PAGES) and cells[1].startswith("http"):
        return _WEB_PAGES
    is_header = not re.search(r"\d", cells[0]) and _is_header(cells) and cells[1].count(" ") < 3
    is_number = readings(cells[1]) != (None, None)
    return _PASSAGES if width == len(_PASSAGES) and not (is_header or is_number) else None


def _is_title(row: Row) -> bool:
    _, cells = row
    return " " in cells[0] and not any(cells[1:])


def _surveyed_roles(
    names: list[str], sample: list[Row], source: str, line: int, context: ReadContext
) -> ColumnRoles:
    records = [dict.fromkeys(names, "") | dict(zip(names, cells, strict=False)) for _, cells in sample]
    records = records or [dict.fromkeys(names, "")]
    converter = Converter(records, source, line, context)
    converter.report_columns(source, are_typed=True)
    return converter.survey.roles


def _with_full_width(
    rows: Iterator[Row],
    table: Table,
    names: list[str],
    roles: ColumnRoles,
    source: str,
    context: ReadContext,
) -> Iterator[Row]:
    """Give each row one cell for each column. Empty cells at its end may be missing, or extra."""
    width = len(names)
    needed = 1 + max((names.index(name) for name in (roles.id, *roles.texts[:1]) if name), default=0)
    needed = needed if table.separator else 0  # a workbook leaves out empty cells
    for line, cells in rows:
        if names is _PASSAGES and table.separator == "\t" and len(cells) > width:
            cells = [cells[0], "\t".join(cells[1:]).strip()]
        if len(names) == 1 and table.separator and len(cells) > 1:  # a list of texts, typed without quotes
            cells = [f"{table.separator} ".join(filter(None, cells))]
        if len(cells) < needed or any(cells[width:]):
            fault = f"the row has {len(cells)} cell{'s' * (len(cells) != 1)} for {width} columns"
            remedy = f"Put quotes round a cell that holds {table.separator!r}, or use --skip-bad."
            remedy = remedy if table.separator else "Give every column a name, or use --skip-bad."
            context.reject(DataError.at(source, line, fault, remedy))
        else:
            yield line, cells[:width] + [""] * (width - len(cells))


def _after_inferring_types(
    rows: Iterator[Row], names: list[str], types: dict[str, ColumnType]
) -> Iterator[Row]:
    """Spool the rows to disk while the column types are inferred from all of them, and then yield them."""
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
