"""Files of synonyms, in the format of Solr and Elasticsearch or as a spreadsheet saves them."""

import csv
import re

from senseir.errors import DataError
from senseir.formats.io.files import FilePath, display_name, read_lines
from senseir.limits import MAX_SYNONYMS

_SEPARATOR = re.compile(r"[,;\t|]")
_REMEDY = 'Write synonyms as "couch, sofa", or in one direction as "tv => television".'


def _entries(text: str) -> list[str]:
    [cells] = csv.reader([_SEPARATOR.sub(",", text.replace("\\,", " "))], skipinitialspace=True)
    return [cell.strip() for cell in cells if cell.strip()]


def read_synonyms(path: FilePath) -> dict[str, list[str]]:
    """Return, for each word or phrase, the others that a search for it should also find."""
    synonyms: dict[str, list[str]] = {}
    for number, line in read_lines(path):
        if line.lstrip(' "').startswith(("#", "sep=")) or not _SEPARATOR.sub("", line).strip():
            continue
        if (
            len(line) > csv.field_size_limit()
            or len(sides := [*map(_entries, line.split("=>"))]) > 2
            or not all(sides)
        ):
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
