"""Excel workbooks: each sheet is a table."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import date, time
from typing import Any

import openpyxl

from senseir.formats.document import Document
from senseir.formats.io.files import InputFile
from senseir.formats.io.packages import open_package
from senseir.formats.io.tables import Row, table_of_rows
from senseir.formats.readers.tables import table_documents
from senseir.formats.records.columns import known_names
from senseir.formats.records.options import NotDocumentsError, ReadContext

# It warns of each style and extension that it would lose on saving, and we never save.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")

_ESCAPED_CHARACTER = re.compile(r"_x00([01][0-9A-F])_")  # how Excel writes a control character


def read_xlsx(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Yield the rows of each visible sheet. Where there are several, the field `sheet` tells them apart."""
    # A cell that is a number has been written with a decimal point, whatever the workbook shows.
    context = replace(context, options=replace(context.options, decimal_comma=False))
    with open_package(file, "Excel workbook", streamed="xl/worksheets/") as stream:
        workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        with closing(workbook):
            sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            refusals = []
            for sheet in sheets:
                try:
                    yield from _sheet_documents(sheet, file.name, context, len(sheets) > 1)
                except NotDocumentsError as error:
                    refusals.append(error)
            if refusals and len(refusals) == len(sheets):
                raise refusals[0]
            context.report.notes.extend(f"A sheet was not indexed. {error}" for error in refusals)
            if len(sheets) < len(workbook.worksheets):
                context.report.partly_read.append((file.name, "hidden sheets"))


def _sheet_documents(
    sheet: Any, source: str, context: ReadContext, is_one_of_many: bool
) -> Iterator[Document]:
    if is_one_of_many:
        source = f"{source}, sheet {sheet.title!r}"
        # Like a folder, a workbook holds all sorts, so a sheet must show that it has documents.
        context = replace(context, file_id=f"{context.file_id}:{sheet.title}", in_folder=True)
    table = table_of_rows(_rows(sheet), known_names(context.options))
    return table_documents(table, source, context, sheet.title if is_one_of_many else "")


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state too few rows, and others a million too many
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if any(texts := [_typed(cell) for cell in cells]):
            yield number, texts


def _typed(cell: Any) -> str:
    """Return a cell as it would be typed into a CSV file."""
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED_CHARACTER.sub(lambda code: chr(int(code[1], 16)).strip("\r"), value).strip()
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float):
        return f"{value:.15g}"  # as many digits as Excel shows
    if type(value) is int and re.fullmatch("00+", cell.number_format):  # a code such as 00123
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value).lower()
