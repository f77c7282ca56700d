"""Writing CSV whose text a spreadsheet shows as text, and never runs as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

# A spreadsheet may be set to split at semicolons or tabs, and then sees a new cell or row after each.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@＝＋－＠])""")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def _cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    return _FORMULA_START.sub("'", _CONTROLS.sub(" ", str(value)))


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Yield UTF-8, a row at a time, after the byte order mark by which Excel knows it.

    Text that could be read as a formula gets an apostrophe in front. Numbers stay numbers.
    """
    line = io.StringIO("\ufeff", newline="")
    line.seek(0, io.SEEK_END)
    writer = csv.writer(line, quoting=csv.QUOTE_NONNUMERIC)
    for row in chain([header], rows):
        writer.writerow(map(_cell, row))
        yield line.getvalue().encode(errors="replace")
        line.seek(0)
        line.truncate()
