"""Files of synonyms, in the format of Solr and Elasticsearch or as a spreadsheet saves them."""

import csv
import re

from senseir.errors import DataError
from senseir.formats.io.files import FilePath, display_name, read_lines
from senseir.limits import MAX_SYNONYMS

_SEPARATOR = re.compile(r"[,;\t|]")
_ARROW = re.compile(r"=>|->|→")
_COMMENT = re.compile(r"\s#\s.*")  # "C#" and "#tag" are words
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~ ])")  # as in Solr, a backslash makes punctuation part of a word
_HIDDEN = 0xF0000  # escaped characters move to this private plane while a line is split
_SHOWN = {_HIDDEN + code: code for code in range(128)}
_COLUMN_NAME = re.compile(r"(?:word|term|phrase|synonym|alias|alternative|variant)(?:e?s)?[ _]?\d*", re.I)
_REMEDY = 'Write synonyms as "couch, sofa", or in one direction as "tv => television".'


def _cells(text: str) -> list[str]:
    [cells] = csv.reader([_SEPARATOR.sub(",", text)], skipinitialspace=True)
    return [cell.translate(_SHOWN).strip() for cell in cells]


def _other_columns(cells: list[str]) -> set[int] | None:
    """If these cells are a header, return the columns that hold no synonyms, such as remarks."""
    others = {place for place, name in enumerate(cells) if name and not _COLUMN_NAME.fullmatch(name)}
    return others if sum(map(bool, cells)) - len(others) > 1 else None


def read_synonyms(path: FilePath) -> dict[str, list[str]]:
    """Return, for each word or phrase, the others that a search for it should also find."""
    synonyms: dict[str, list[str]] = {}
    left_out: set[int] = set()
    for number, written in read_lines(path):
        line = _ESCAPED.sub(lambda found: chr(_HIDDEN + ord(found[1])), written.replace("\0", " "))
        if line.lstrip(' "').startswith(("#", "sep=", "```")) or not _SEPARATOR.sub("", line).strip():
            continue
        parts = _ARROW.split(_COMMENT.sub("", line)) if len(line) <= csv.field_size_limit() else []
        rows = [_cells(part) for part in parts]
        if len(rows) == 1 and not synonyms and (others := _other_columns(rows[0])) is not None:
            left_out = others
            continue
        sides = [[cell for place, cell in enumerate(row) if cell and place not in left_out] for row in rows]
        if len(sides) not in (1, 2) or not all(sides):
            raise DataError.at(display_name(path), number, "this is no rule for synonyms", _REMEDY)
        if len(sides) == len(sides[0]) == 1:
            if synonyms:  # before the first rule, it is the file's title
                raise DataError.at(display_name(path), number, f"{sides[0][0]!r:.60} has no synonym", _REMEDY)
            continue
        if max(map(len, sides)) > MAX_SYNONYMS:
            raise DataError.at(
                display_name(path), number, f"it has over {MAX_SYNONYMS} synonyms", "List fewer."
            )
        for word in sides[0]:
            synonyms.setdefault(word, []).extend(other for other in sides[-1] if other != word)
    if not synonyms:
        raise DataError.at(display_name(path), None, "it holds no synonyms", _REMEDY)
    return synonyms
