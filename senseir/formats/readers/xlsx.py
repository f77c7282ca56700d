"""Excel workbooks: each sheet is a table."""

import posixpath
import re
import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import date, time
from itertools import chain, islice, zip_longest
from typing import IO, Any

import openpyxl
from lxml import etree
from openpyxl.utils import range_boundaries

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.files import CHUNK_BYTES, InputFile
from senseir.formats.io.packages import open_package
from senseir.formats.io.tables import Row, Table, table_of_rows
from senseir.formats.readers.tables import table_documents
from senseir.formats.records.columns import known_names
from senseir.formats.records.options import NotDocumentsError, ReadContext
from senseir.formats.records.survey import SAMPLE_RECORDS, is_prose

# It warns of each style and extension that it would lose on saving, and we never save.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")

_ESCAPED_CHARACTER = re.compile(r"_x00([01][0-9A-F])_")  # how Excel writes a control character
_MAIN_PART = re.compile(r"(?i)workbook\d*\.xml$")
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument)/(main|relationships)")
_MERGE_OR_FORMULA = re.compile(rb"[<:](?:mergeCell|f)[\s/>]")

Merges = dict[int, list[tuple[int, int]]]  # by its first row, each merged cell's column and last row


def read_xlsx(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Yield the rows of each visible sheet. Where there are several, the field `sheet` tells them apart."""
    # A cell that is a number has been written with a decimal point, whatever the workbook shows.
    context = replace(context, options=replace(context.options, decimal_comma=False))
    with open_package(file, "Excel workbook", streamed="xl/worksheets/") as stream, ExitStack() as stack:
        package = stack.enter_context(zipfile.ZipFile(stream))
        main = min((name for name in package.namelist() if _MAIN_PART.search(name)), key=len)
        if _STRICT.search(package.read(main)):
            _write_transitional(package, stream := stack.enter_context(tempfile.TemporaryFile()))
        workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        stack.enter_context(closing(workbook))
        sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        parts, refusals = _sheet_parts(package, main), []
        for sheet in sheets:
            source, title, own = file.name, "", context
            if len(sheets) > 1:
                source, title = f"{source}, sheet {sheet.title!r}", sheet.title
                # As with a folder's files, a sheet is indexed only if it clearly holds text.
                own = replace(context, file_id=f"{context.file_id}:{title}", in_folder=True)
            merges = _scan_sheet(package, parts[sheet.title], source, context)
            try:
                yield from table_documents(_table(sheet, merges, own), source, own, title)
            except NotDocumentsError as error:
                refusals.append((error, _has_phrases(sheet)))
        if refusals and len(refusals) == len(sheets):
            raise refusals[0][0]
        for refusal, may_hold_documents in refusals:
            if may_hold_documents:
                context.report_fault(refusal)
            else:  # a note and no fault, since a file with a fault never deletes its removed rows
                context.report.notes.append(f"A sheet was not indexed. {refusal}")
        for name in parts.keys() - workbook.sheetnames:
            context.report_fault(
                DataError.at(file.name, None, f"sheet {name!r} is missing", "Save it again.")
            )
        if len(sheets) < len(workbook.worksheets):
            context.report.partly_read.append((file.name, "hidden sheets"))
        if any("comments" in name.lower() for name in package.namelist()):
            context.report.partly_read.append((file.name, "the comments on cells"))


def _write_transitional(package: zipfile.ZipFile, target: IO[bytes]) -> None:
    """Copy a workbook in Strict Open XML, giving it the usual namespaces, which alone openpyxl knows."""
    with zipfile.ZipFile(target, "w") as copy:
        for name in package.namelist():
            with package.open(name) as old, copy.open(name, "w", force_zip64=True) as new:
                start = old.read(CHUNK_BYTES if name.startswith("xl/worksheets/") else -1)
                new.write(_STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/\2", start))
                shutil.copyfileobj(old, new)


def _sheet_parts(package: zipfile.ZipFile, main: str) -> dict[str, str]:
    """Return the name of each sheet's part in the package."""

    def parsed(name: str) -> Any:
        return etree.fromstring(package.read(name), etree.XMLParser(resolve_entities=False))

    folder, name = posixpath.split(main)
    targets = {
        one.get("Id"): one.get("Target") for one in parsed(posixpath.join(folder, f"_rels/{name}.rels"))
    }
    return {
        sheet.get("name"): posixpath.normpath(posixpath.join(folder, targets[key])).lstrip("/")
        for sheet in parsed(main).iterfind("{*}sheets/{*}sheet")
        if (key := sheet.xpath("string(@*[local-name()='id'])"))
    }


def _scan_sheet(package: zipfile.ZipFile, part: str, source: str, context: ReadContext) -> Merges:
    """Find what openpyxl does not show when it streams: merged cells, and formulas that have no value."""
    merges: Merges = {}
    with package.open(part) as stream:
        chunk = b""
        while not _MERGE_OR_FORMULA.search(chunk):  # most sheets have neither, and need no parsing
            if not (more := stream.read(CHUNK_BYTES)):
                return merges
            chunk = chunk[-16:] + more
        stream.seek(0)
        first, count = "", 0
        for _, one in etree.iterparse(stream, tag=("{*}row", "{*}mergeCell"), resolve_entities=False):
            if one.tag.endswith("mergeCell"):
                left, top, _, bottom = range_boundaries(one.get("ref"))
                if left and top and bottom and bottom > top:
                    merges.setdefault(top, []).append((left - 1, bottom))
            for cell in (formula.getparent() for formula in one.iter("{*}f")):
                value = cell.findtext("{*}v")
                if not value and (value is None or cell.get("t") != "str"):  # a text may be empty
                    first, count = first or cell.get("r", "a cell"), count + 1
            one.clear()
            del one.getparent()[: one.getparent().index(one)]
    if count:
        cells = f"{first} and {count - 1:,} more" if count > 1 else first
        fault = f"the formula in {cells} has no value, and counts as empty"
        context.report_fault(DataError.at(source, None, fault, "Open the workbook in Excel, and save it."))
    return merges


def _table(sheet: Any, merges: Merges, context: ReadContext) -> Table:
    table = table_of_rows(_rows(sheet, merges), known_names(context.options))
    if table.header and table.header_line in merges:  # a header of two rows, whose second names the parts
        line, cells = next(table.rows, (0, []))
        if 0 < line <= max(bottom for _, bottom in merges[table.header_line]):
            table.header = [low or high for high, low in zip_longest(table.header, cells, fillvalue="")]
        elif cells:
            table.rows = chain([(line, cells)], table.rows)
    return table


def _rows(sheet: Any, merges: Merges) -> Iterator[Row]:
    """A cell that is merged over several rows belongs to each of them."""
    sheet.reset_dimensions()  # some programs state too few rows, and others a million too many
    merged: list[tuple[int, int, str]] = []  # column, last row and text
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if any(texts := [_typed(cell) for cell in cells]):
            merged = [one for one in merged if one[1] >= number]
            for column, _, text in merged:
                texts += [""] * (column + 1 - len(texts))
                texts[column] = text
            merged += ((c, last, texts[c]) for c, last in merges.get(number, ()) if c < len(texts))
            yield number, texts


def _has_phrases(sheet: Any) -> bool:
    rows = islice(_rows(sheet, {}), 1, SAMPLE_RECORDS)
    return any(is_prose(cell) or cell.count(" ") > 1 for _, cells in rows for cell in cells)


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
