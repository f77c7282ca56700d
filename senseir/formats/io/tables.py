"""Delimited tables as spreadsheets and people save them: any separator, a title, empty rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from senseir.errors import DataError
from senseir.formats.io.files import Block, InputFile, decoded_line, filled_lines, require_decoded, too_large
from senseir.formats.records.columns import fold_name
from senseir.limits import MAX_COLUMNS, MAX_RECORD_BYTES

Row = tuple[int, list[str]]  # the line that it starts on, and its cells

_SEPARATORS = "\t,;|"
_SAMPLE_LINES = 200
_SAMPLE_BYTES = 2**20
_HEADER_ROWS = 30
TOTAL = re.compile(r"(?:grand |sub)?(?:total|sum)s?:?", re.IGNORECASE)  # the first cell of a row of sums
_NO_ROW = re.compile(r"```\w*|\x1a")  # a code fence from a chat or a README, or DOS's end mark
_UNIT = re.compile(r"\(\D{1,12}\)|\[\D{1,12}\]|[-–%#$€£¥]|°[CF]|[kcm]?[gmls]|h|min|USD|EUR|GBP")
_SEPARATOR_HINT = re.compile(r'"?sep=([^"\n])"?[\s,;]*', re.IGNORECASE)  # Excel's first line


@dataclass
class Table:
    separator: str
    header: list[str] | None  # None if no row has a known name
    header_line: int
    rows: Iterator[Row]  # cells are stripped, and there are no empty rows
    above: tuple[int, ...] = ()  # the lines of the rows above the header


def _stop(error: DataError) -> None:
    raise error


def read_table(
    file: InputFile, names: Iterable[str], reject: Callable[[DataError], None] = _stop, *, trim: bool = True
) -> Table:
    """Detect the separator and the header, which is the row with most of these column `names`.

    `reject` gets each row that cannot be parsed; if it returns, reading goes on. With `trim`, a row
    loses the empty cells at its end.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    known = set(map(fold_name, names)) - {""}
    lines = filled_lines(file.line_blocks())
    sample, size = [], 0
    for numbered in islice(lines, _SAMPLE_LINES):
        sample.append(numbered)
        if (size := size + len(numbered[1])) > _SAMPLE_BYTES:
            break
    separators = _SEPARATORS
    if sample and (hint := _SEPARATOR_HINT.fullmatch(decoded_line(sample[0][1]))):
        separators, sample = hint[1], sample[1:]

    def trial(separator: str) -> list[Row]:
        shortened = ((number, line[:_SAMPLE_BYTES]) for number, line in sample)
        return list(_rows(shortened, separator, "", lambda _: None))

    def fit(separator: str) -> tuple[int, float]:
        rows = trial(separator)
        header = _find_header(rows, known)
        return _known_count(header[1], known) if header else 0, _regularity(rows)

    separator = max(separators, key=fit)
    header = _find_header(trial(separator), known)
    return _below(header, _rows(chain(sample, lines), separator, file.name, reject, trim), separator)


def table_of_rows(rows: Iterator[Row], names: Iterable[str]) -> Table:
    """Find the header among rows that are already divided into cells, as a workbook's are."""
    sample = list(islice(rows, _HEADER_ROWS))
    header = _find_header(
        [(line, _trimmed(cells)) for line, cells in sample], set(map(fold_name, names)) - {""}
    )
    return _below(header, chain(sample, rows), "")


def with_header(table: Table, header: Row) -> Table:
    """Return a table in which this row, whose names were not known, is the header."""
    return _below((header[0], _trimmed(header[1])), table.rows, table.separator)


def is_units_row(cells: list[str]) -> bool:
    """Tell whether the row below a header gives its units: "(kg)", "[m]", "%" or "-" in each filled cell."""
    return all(_UNIT.fullmatch(cell) for cell in cells if cell)


def without_units_and_totals(rows: Iterable[Row]) -> Iterator[Row]:
    """Leave out a first row of units, and rows of sums, which have nothing but numbers after their label."""
    for place, (line, cells) in enumerate(rows):
        is_sum = TOTAL.fullmatch(cells[0]) and not re.search(r"[^\W\d]", "".join(cells[1:]))
        if not is_sum and (place or not is_units_row(cells)):
            yield line, cells


def _below(header: Row | None, rows: Iterator[Row], separator: str) -> Table:
    if header is None:
        return Table(separator, None, 0, rows)
    start, cells = header
    above = []
    while (first := next(rows, header))[0] < start:
        above.append(first[0])
    # Tables joined end to end repeat their header.
    below = (row for row in chain([first], rows) if row[0] > start and _trimmed(row[1]) != cells)
    return Table(separator, cells, start, below, tuple(above))


def _known_count(cells: list[str], known: set[str]) -> int:
    return len({fold_name(cell) for cell in cells if len(cell) < 200} & known)


def _find_header(rows: list[Row], known: set[str]) -> Row | None:
    """Return the row that names most columns. A lone known word below full rows is data, not a header."""
    best, best_count, widest = None, 0, 0
    for row in rows[:_HEADER_ROWS]:
        count, filled = _known_count(row[1], known), sum(map(bool, row[1]))
        if count > best_count and (filled > widest or (count > 1 and best_count < 2)):
            best, best_count = row, count
        widest = max(widest, filled)
    return best if best and (widest == 1 or len(best[1]) > 1) else None


def _regularity(rows: list[Row]) -> float:
    """Return the share of rows that have the commonest number of cells, if that is more than one."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths.values()) / len(rows) if widths else 0.0


class _RowSplitter:
    """Divides lines into rows, and backtracks when a quote turns out not to open a cell.

    The csv module gets a row only once its quotes are known to close, since it would hold an unclosed cell
    at four bytes a character.
    """

    def __init__(self, lines: Iterable[tuple[int, bytes]], separator: str, source: str) -> None:
        self._sources = [iter(lines)]  # a stack; backtracking pushes the lines to read again
        self._separator, self._source = separator, source
        self._failed_at = 0  # an open quote has been followed to this line, and did not close

    def next_line(self) -> tuple[int, bytes] | None:
        while (line := next(self._sources[-1], None)) is None and len(self._sources) > 1:
            self._sources.pop()
        return line

    def cells(self, number: int, first: bytes) -> list[str] | None:
        """Return the cells of the row that starts with this line, or None if its quotes are broken."""
        line = decoded_line(first)
        if '"' not in line:
            return line.split(self._separator, MAX_COLUMNS)
        cells, is_open = self._parse(line)
        if is_open and number >= self._failed_at:
            rest, is_closed = self._rest_of_row(number)
            whole = line + rest.decode("utf-8", "surrogateescape") if is_closed else ""
            cells = self._parse(whole)[0] if is_closed else None
            if cells is None or (self._separator == "\t" and _are_whole_rows(whole, len(cells))):
                self._failed_at = number + rest.count(b"\n") if cells is None else self._failed_at
                self._sources.append(filled_lines(_blocks(rest, number + 1)))
                cells = None
        # Many tab-separated files, MS MARCO among them, have no quoting at all.
        return line.split("\t") if cells is None and self._separator == "\t" else cells

    def _parse(self, text: str) -> tuple[list[str] | None, bool]:
        """Return a row's cells, or None and whether the fault is that its last quote is still open."""
        reader = csv.reader(
            (text, ""), delimiter=self._separator, strict=True, skipinitialspace=self._separator != " "
        )
        try:
            return next(reader), False
        except csv.Error:
            return None, reader.line_num > 1

    def _rest_of_row(self, first: int) -> tuple[bytearray, bool]:
        """Take lines up to the one where an open quote closes or breaks. Return them, and which it was."""
        rest, previous = bytearray(), first
        while numbered := self.next_line():
            number, line = numbered
            if len(rest) + number - previous + len(line) > MAX_RECORD_BYTES:
                raise too_large(self._source, first, "the row (is a quote left open?)")
            rest += b"\n" * (number - previous - 1) + line
            previous = number
            if b'"' in line:
                cells, is_open = self._parse(f'"{decoded_line(line)}')
                if not is_open:
                    return rest, cells is not None
        return rest, False


def _blocks(lines: bytearray, first_line: int) -> Iterator[Block]:
    start = 0
    while start < len(lines):
        end = lines.find(b"\n", start + _SAMPLE_BYTES) + 1 or len(lines)
        yield (block := Block(first_line, io.BytesIO(lines[start:end]).readlines()))
        start, first_line = end, first_line + len(block.lines)


def _rows(
    lines: Iterable[tuple[int, bytes]],
    separator: str,
    source: str,
    reject: Callable[[DataError], None],
    trim: bool = True,
) -> Iterator[Row]:
    splitter = _RowSplitter(lines, separator, source)
    for number, line in iter(splitter.next_line, None):
        cells = splitter.cells(number, line)
        try:
            if cells is None:
                fault = "a quoted cell is not closed, or text follows its closing quote"
                raise DataError.at(source, number, fault, 'Write a quote inside a quoted cell as "".')
            if len(cells) > MAX_COLUMNS:
                fault = f"the row has more cells than the limit of {MAX_COLUMNS:,}"
                raise DataError.at(source, number, fault, "Put each record on its own line.")
            require_decoded("".join(cells), source, number)
        except DataError as error:
            reject(error)
            continue
        cells = [cell.strip() for cell in cells]
        if any(cells) and not (len(cells) == 1 and _NO_ROW.fullmatch(cells[0])):
            yield number, _trimmed(cells) if trim else cells


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while not cells[end - 1]:
        end -= 1
    return cells[:end]


def _are_whole_rows(text: str, width: int) -> bool:
    """Tell whether what parsed as one row of several lines is several rows with stray quotes."""
    return width > 1 and all(line.count("\t") >= width - 1 for line in text.split("\n") if line)
