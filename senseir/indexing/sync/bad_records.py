"""Which documents do a file's skipped records stand for? Those keep their last good version."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from senseir.errors import DataError
from senseir.formats.io.files import open_file
from senseir.formats.records.options import ReadOptions
from senseir.formats.sources.folders import SourceFile

_CUT_SHORT = "The rest of this file was not read."
_LINE = re.compile(r", (?:line|row|record) (\d+)")
_KEYED = re.compile(r"""["'<]([^"'<>]{1,80})(?:["']\s*:|>)\s*["']?([^"',<}\n]{1,1000})""")
_ID_KEY = re.compile(r"id$|^(?:docno|doi|key|sku|url)$", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;\t|]")


def ids_in_bad_records(
    file: SourceFile, options: ReadOptions, faults: list[str], good_lines: Sequence[int]
) -> set[str] | None:
    """Return what may be the ids of the skipped records, or None if any record may be among them.

    A bad record runs from the line of its fault to the next good record.
    """
    places = [_LINE.match(fault, len(file.name)) for fault in faults]
    if not all(places) or any(fault.endswith(_CUT_SHORT) for fault in faults):
        return None
    starts, ids = {int(place[1]) for place in places if place}, set[str]()
    try:
        with open_file(file.path, options.encoding, file.name) as opened:
            if b"\0" in opened.preview().encode():  # a binary table, whose rows are no lines
                return ids
            end, id_cell = 0.0, None
            for number, line in enumerate(opened.lines(), 1):
                if number == 1:
                    id_cell = _place_of_id(_cells(line), options)
                if number in starts:
                    following = bisect_right(good_lines, number)
                    end = good_lines[following] if following < len(good_lines) else float("inf")
                if number < end:
                    ids.update(_possible_ids(line, options, id_cell))
    except DataError:
        return None
    return {name for name in ids if name.isprintable()} | {f"{file.id}:{start}" for start in starts}


def _cells(line: str) -> list[str]:
    return [cell.strip(' "\n') for cell in _SEPARATOR.split(line)]


def _place_of_id(names: list[str], options: ReadOptions) -> int | None:
    """Return where the name that is most like an id stands: "id" is likelier than "user_id"."""
    places = [at for at, name in enumerate(names) if name == options.id_column or _ID_KEY.search(name)]
    return min(places, key=lambda at: (names[at] != options.id_column, len(names[at])), default=None)


def _possible_ids(line: str, options: ReadOptions, id_cell: int | None) -> list[str]:
    """Return the value of a record's likeliest key for an id. For a table's row without one, any cell."""
    if line.lstrip().startswith(("{", "<", "[")) or re.match(r'\s*"[^"]*"\s*:', line):
        pairs = _KEYED.findall(line)
        best = _place_of_id([key for key, _ in pairs], options)
        return [value.strip() for key, value in pairs if best is not None and key == pairs[best][0]]
    return _cells(line)[:1] if id_cell == 0 else _cells(line)  # a stray separator shifts all later cells
