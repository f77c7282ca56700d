"""The SMART format of Cranfield, CISI, MEDLINE and CACM: ".I 1" opens a record, ".W" a section."""

import re
from collections.abc import Iterator
from itertools import chain

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.files import InputFile, require_decoded, too_large
from senseir.formats.records.conversion import checked
from senseir.formats.records.options import ReadContext
from senseir.limits import MAX_RECORD_BYTES

_MARKER = re.compile(r"\.(?:I(?:\s+(\S*))?|([A-Z]))\s*", re.IGNORECASE)
_FIELDS = {"A": "authors", "B": "published", "C": "categories", "N": "entry"}
_LINKS = "X"  # rows of record numbers, which nobody searches for


Sections = dict[str, list[str]]  # the lines under each letter


def smart_records(file: InputFile, any_case: bool = False) -> Iterator[tuple[int, str | None, Sections]]:
    """Yield the line, id and sections of each document or query. Text before the first has the id None.

    A line such as ".w" is text, unless markers may have `any_case`.
    """
    start, identifier, sections, letter, size = 0, None, Sections(), "W", 0
    for number, line in file.filled_lines():
        start, marker = start or number, (any_case or line[1:2].isupper()) and _MARKER.fullmatch(line)
        if marker and not marker[2]:
            if identifier is not None or sections:
                yield start, identifier, sections
            start, identifier, sections, letter, size = number, marker[1] or "", {}, "W", 0
        elif marker:
            # Cranfield has stray .A and .B lines inside three abstracts; what follows them is abstract.
            is_stray = letter == "W" and marker[2] in "AB" and marker[2] in sections
            letter = letter if is_stray else marker[2].upper()
        elif line.strip():
            sections.setdefault(letter, []).append(line.strip())
        if (size := size + len(line)) > MAX_RECORD_BYTES:
            raise too_large(file.name, start, "the record")
    if identifier is not None or sections:
        yield start, identifier, sections


def read_smart(file: InputFile, context: ReadContext) -> Iterator[Document]:
    for line, identifier, sections in smart_records(file):
        try:
            if identifier is None:
                raise DataError.at(file.name, line, "there is text before the first .I line", "Remove it.")
            require_decoded("".join(chain([identifier], *sections.values())), file.name, line)
            yield _document(identifier, sections, file.name, line)
        except DataError as error:
            context.reject(error)


def _document(identifier: str, sections: Sections, source: str, line: int) -> Document:
    sections.pop(_LINKS, None)
    title = " ".join(sections.pop("T", ()))
    fields = {
        name: ("; " if letter == "A" else " ").join(sections.pop(letter))
        for letter, name in _FIELDS.items()
        if letter in sections
    }
    text = "\n\n".join("\n".join(part) for part in sections.values())
    return checked(Document(identifier, title, text, fields, source, line))
