"""Writing CSV whose text a spreadsheet shows as text, and never runs as a formula."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

_ROWS_AT_ONCE = 1_000
# A spreadsheet may be set to split at semicolons or tabs, and then sees a new cell or row after each.
_BEFORE_FORMULA = re.compile(r"""[\0;\t\r\n](?=[\s"]*[=+\-@＝＋－＠])""")
_CONTROLS = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def _quoted(texts: list[str]) -> list[str]:
    """Escape a column's texts as one string, with a NUL before each, which is many times faster."""
    joined = "\0" + "\0".join(texts)
    if joined.count("\0") > len(texts):
        joined = "".join("\0" + text.replace("\0", " ") for text in texts)
    joined = _BEFORE_FORMULA.sub(r"\g<0>'", _CONTROLS.sub(" ", joined))
    return (joined.replace('"', '""').replace("\0", '"\0"') + '"').split("\0")[1:]


def _cells(column: Sequence[object]) -> list[str]:
    kinds = set(map(type, column))
    if kinds == {str}:
        return _quoted(list(column))  # type: ignore[arg-type]
    if kinds <= {int, float, bool}:
        return list(map(str, column))
    quoted = iter(_quoted([str(v) for v in column if not (v is None or isinstance(v, int | float))] or [""]))
    return ['""' if v is None else str(v) if isinstance(v, int | float) else next(quoted) for v in column]


def csv_columns(header: Sequence[str], batches: Iterable[Sequence[Sequence[object]]]) -> Iterator[bytes]:
    """Yield UTF-8 for each batch of rows, given by column, after the byte order mark by which Excel knows it.

    Text that could be read as a formula gets an apostrophe in front. Numbers stay numbers.
    """
    yield f"\ufeff{','.join(_cells(header))}\r\n".encode(errors="replace")
    for columns in batches:
        rows = map(",".join, zip(*map(_cells, columns), strict=True))
        yield "\r\n".join([*rows, ""]).encode(errors="replace")


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Do as csv_columns for rows of equal length."""
    remaining = iter(rows)
    batches = iter(lambda: list(zip(*islice(remaining, _ROWS_AT_ONCE), strict=True)), [])
    return csv_columns(header, batches)
