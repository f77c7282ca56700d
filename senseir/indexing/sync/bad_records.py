"""Which documents do a file's skipped records stand for? Those keep their last good version."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from senseir.errors import DataError
from senseir.formats.io.files import open_file
from senseir.formats.records.options import ReadOptions
from senseir.formats.sources.folders import SourceFile

_CUT_SHORT = "The rest of this file was not read."
_LINE = re.compile(r", (?:line|row|record) (\d+)")
_KEYED = re.compile(r"""["'<]([^"'<>]{1,80})(?:["']\s*:|>)\s*["']?([^"',<}\n]{1,1000})""")
_ID_KEY = re.compile(r"id$|^(?:docno|doi|key|sku|url)$", re.IGNORECASE)
_CELL = re.compile(r"[^,;\t|\n]+")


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
                return None
            end = 0.0
            for number, line in enumerate(opened.lines(), 1):
                if number in starts:
                    following = bisect_right(good_lines, number)
                    end = good_lines[following] if following < len(good_lines) else float("inf")
                if number < end:
                    ids.update(_possible_ids(line, options))
    except DataError:
        return None
    return {name for name in ids if name.isprintable()} | {f"{file.id}:{start}" for start in starts}


def _possible_ids(line: str, options: ReadOptions) -> Iterator[str]:
    """Yield the values of keys that are named like an id or, for a table's row, every cell."""
    if not line.lstrip().startswith(("{", "<", "[")) and not re.match(r'\s*"[^"]*"\s*:', line):
        yield from (cell.strip(' "') for cell in _CELL.findall(line))
    for key, value in _KEYED.findall(line):
        if key == options.id_column or _ID_KEY.search(key):
            yield value.strip()
