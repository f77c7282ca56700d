"""Delimited tables as spreadsheets and people save them: any separator, a title, empty rows."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from senseir.errors import DataError
from senseir.formats.io.files import InputFile, require_decoded, too_large
from senseir.formats.records.columns import fold_name
from senseir.limits import MAX_COLUMNS, MAX_RECORD_BYTES

Row = tuple[int, list[str]]  # the line that it starts on, and its cells

_SEPARATORS = "\t,;|"
_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 2**20
_SEPARATOR_HINT = re.compile(r'"?sep=([^"\n])"?[\s,;]*', re.IGNORECASE)  # Excel's first line


@dataclass
class Table:
    separator: str
    header: list[str] | None  # None if no row has a known name
    header_line: int
    rows: Iterator[Row]  # cells are stripped, and there are no empty rows


def _stop(error: DataError) -> None:
    raise error


def read_table(
    file: InputFile, names: Iterable[str], reject: Callable[[DataError], None] = _stop, *, trim: bool = True
) -> Table:
    """Find the separator and the header, which is told by the column names that it may hold.

    `reject` gets each row that cannot be parsed; if it returns, reading goes on. With `trim`, a row
    loses the empty cells at its end.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    known = set(map(fold_name, names)) - {""}
    lines = file.lines()
    sample, size = [], 0
    for line in islice(lines, _SAMPLE_LINES):
        sample.append(line)
        if (size := size + len(line)) > _SAMPLE_CHARACTERS:
            break
    separators = _SEPARATORS
    if sample and (hint := _SEPARATOR_HINT.fullmatch(sample[0])):
        separators, sample[0] = hint[1], "\n"

    def trial(separator: str) -> tuple[tuple[int, float], str, Row | None]:
        rows = list(_rows((line[:_SAMPLE_CHARACTERS] for line in sample), separator, "", lambda _: None))
        header = _find_header(rows, known)
        return (_known_count(header[1], known) if header else 0, _regularity(rows)), separator, header

    _, separator, header = max(map(trial, separators), key=lambda result: result[0])
    rows = _rows(chain(sample, lines), separator, file.name, reject, trim)
    if header is None:
        return Table(separator, None, 0, rows)
    start, cells = header
    # Tables joined end to end repeat their header.
    return Table(
        separator, cells, start, (row for row in rows if row[0] > start and _trimmed(row[1]) != cells)
    )


def _known_count(cells: list[str], known: set[str]) -> int:
    return len({fold_name(cell) for cell in cells if len(cell) < 200} & known)


def _find_header(rows: list[Row], known: set[str]) -> Row | None:
    """Return the row that names most columns. A lone known word below full rows is data, not a header."""
    best, best_count, widest = None, 0, 0
    for row in rows[:30]:
        count, filled = _known_count(row[1], known), sum(map(bool, row[1]))
        if count > best_count and (filled > widest or (count > 1 and best_count < 2)):
            best, best_count = row, count
        widest = max(widest, filled)
    return best if best and (widest == 1 or len(best[1]) > 1) else None


def _regularity(rows: list[Row]) -> float:
    """Return the share of rows that have the commonest number of cells, if that is more than one."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return max(widths.values()) / len(rows) if widths else 0.0


class _Lines:
    """Lines for the csv module, which can be put back when a quote turns out not to open a cell."""

    def __init__(self, lines: Iterable[str], source: str) -> None:
        self.taken: list[str] = []
        self.number = 1  # of the first line taken
        self._lines, self._source = iter(lines), source
        self._returned: list[str] = []
        self._size = 0
        self._failed_at = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if self.taken and self.number + len(self.taken) <= self._failed_at:
            raise csv.Error  # an open quote has been followed from here before, and did not close
        line = self._returned.pop() if self._returned else next(self._lines)
        self._size += len(line)
        if self._size > MAX_RECORD_BYTES:
            raise too_large(self._source, self.number, "the row (is a quote left open?)")
        self.taken.append(line)
        return line

    def note_failure(self) -> None:
        self._failed_at = max(self._failed_at, self.number + len(self.taken) - 1)

    def keep_first(self) -> None:
        self._returned += reversed(self.taken[1:])
        del self.taken[1:]

    def start_row(self) -> None:
        self.number += len(self.taken)
        self.taken, self._size = [], 0


def _rows(
    text: Iterable[str], separator: str, source: str, reject: Callable[[DataError], None], trim: bool = True
) -> Iterator[Row]:
    lines = _Lines(text, source)
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=separator != " ")
    while True:
        lines.start_row()
        try:
            cells: list[str] | None = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
            lines.note_failure()
        if separator == "\t" and (cells is None or _are_whole_rows(lines.taken, len(cells))):
            lines.keep_first()  # many tab-separated files, MS MARCO among them, have no quoting at all
            cells = lines.taken[0].split("\t")
        try:
            if cells is None:
                lines.keep_first()
                fault = "a quoted cell is not closed, or text follows its closing quote"
                raise DataError.at(source, lines.number, fault, 'Write a quote inside a quoted cell as "".')
            if len(cells) > MAX_COLUMNS:
                fault = f"the row has more cells than the limit of {MAX_COLUMNS:,}"
                raise DataError.at(source, lines.number, fault, "Put each record on its own line.")
            require_decoded("".join(lines.taken), source, lines.number)
        except DataError as error:
            reject(error)
            continue
        cells = [cell.strip() for cell in cells]
        if any(cells) and cells != ["\x1a"]:  # DOS's end mark
            yield lines.number, _trimmed(cells) if trim else cells


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while not cells[end - 1]:
        end -= 1
    return cells[:end]


def _are_whole_rows(lines: list[str], width: int) -> bool:
    """Tell whether what parsed as one row of several lines is several rows with stray quotes."""
    return (
        len(lines) > 1 and width > 1 and all(line.count("\t") >= width - 1 for line in lines if line != "\n")
    )
