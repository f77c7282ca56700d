"""The rows of qrels and runs: separated by whitespace as TREC has them, or saved from a spreadsheet."""

import re
from collections.abc import Collection, Iterator

from senseir.formats.io.files import BLANKS, InputFile, require_decoded
from senseir.formats.io.tables import Row, read_table, without_units_and_totals
from senseir.formats.records.columns import fold_name

# Column names after `fold_name`, in order of preference.
TOPIC_NAMES = ("queryid", "qid", "topicid", "topic", "topicnumber", "querynumber", "query")
DOCUMENT_NAMES = ("corpusid", "docid", "docno", "documentid", "pid", "passageid", "document", "doc")

COMMENT = ("#", "```")  # the fence comes with text that was copied from a chat or a README

_DELIMITED = re.compile(r'"|[^\s,;|]+ ?[,;|]|.*[,;|] ?"?-?[0-9.]+"?[,;|\s]*$')
_EMPTY = BLANKS + ',;|"'
_ITERATION_FIRST = re.compile(r"[Qq]?0 ")


def read_rows(file: InputFile, names: Collection[str]) -> tuple[list[str] | None, Iterator[Row]]:
    """Return the folded header, if there is one, and the rows below it, without comments."""
    sample = sample_lines(file)
    header_line = next((line for line in sample if _is_header(line, names)), "")
    is_delimited = 2 * sum(bool(_DELIMITED.match(line)) for line in sample) > len(sample)
    if is_delimited or ("\t" in header_line and all("\t" in line for line in sample[-2:])):
        table = read_table(file, names if header_line else ())
        uncommented = (
            row for row in without_units_and_totals(table.rows) if not row[1][0].startswith(COMMENT)
        )
        return table.header and [*map(fold_name, table.header)], uncommented
    rows = _spaced_rows(file)
    if not header_line:
        return None, rows
    header = next((cells for _, cells in rows if _is_header("\t".join(cells), names)), [])
    return [*map(fold_name, header)], (row for row in rows if row[1] != header)


def sample_lines(file: InputFile) -> list[str]:
    """Return the first lines that are neither empty nor comments."""
    lines = (line.strip(BLANKS)[:1000] for line in file.preview().splitlines())
    return [line for line in lines if line.strip(_EMPTY) and not line.startswith(COMMENT)][:30]


def column(header: list[str], names: Collection[str]) -> int | None:
    """Return the position of the first of these names that the header has."""
    return next((header.index(name) for name in names if name in header), None)


def _is_header(line: str, names: Collection[str]) -> bool:
    cells = re.split(r"[\t,;|]", line) if re.search(r"[\t,;|]", line) else line.split()
    folded = [*map(fold_name, cells)]
    return sum(cell in names for cell in folded) > 1 and not any(map(str.isdigit, folded))


def _spaced_rows(file: InputFile) -> Iterator[Row]:
    for number, line in file.filled_lines():
        line = require_decoded(line, file.name, number).strip(BLANKS)
        if line and not line.startswith(COMMENT):
            yield number, _cells(line)


def _cells(line: str) -> list[str]:
    """Split at tabs alone where they separate all the columns, since an id may then hold spaces."""
    if "\t" in line and " " in line:
        cells = [cell.strip() for cell in line.split("\t") if cell.strip()]
        if len(cells) > 3 or (
            len(cells) == 3 and " " not in cells[0] + cells[2] and not _ITERATION_FIRST.match(cells[1])
        ):
            return cells
    return line.split()
