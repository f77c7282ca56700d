"""The SMART format of Cranfield, CISI, MEDLINE and CACM: ".I 1" opens a record, ".W" a section."""

import re
from collections.abc import Iterator

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.files import InputFile, require_decoded, too_large
from senseir.formats.records.conversion import checked
from senseir.formats.records.options import ReadContext
from senseir.limits import MAX_RECORD_BYTES

_MARKER = re.compile(r"\.(?:I(?:\s+(\S*))?|([A-Z]))\s*")
_FIELDS = {"A": "authors", "B": "published", "C": "categories", "N": "entry"}
_LINKS = "X"  # rows of record numbers, which nobody searches for


def read_smart(file: InputFile, context: ReadContext) -> Iterator[Document]:
    for line, lines in _records(file):
        try:
            require_decoded("".join(lines), file.name, line)
            if opening := _MARKER.fullmatch(lines[0]):
                yield _document(opening[1] or "", lines[1:], file.name, line)
            elif "".join(lines).strip():
                raise DataError.at(file.name, line, "there is text before the first .I line", "Remove it.")
        except DataError as error:
            context.reject(error)


def _records(file: InputFile) -> Iterator[tuple[int, list[str]]]:
    start, size = 1, 0
    lines: list[str] = []
    for number, line in file.filled_lines():
        start = start if lines else number
        if lines and line.startswith(".I") and _MARKER.fullmatch(line):
            yield start, lines
            start, size, lines = number, 0, []
        lines.append(line)
        if (size := size + len(line)) > MAX_RECORD_BYTES:
            raise too_large(file.name, start, "the record")
    if lines:
        yield start, lines


def _document(identifier: str, lines: list[str], source: str, line: int) -> Document:
    sections: dict[str, list[str]] = {}
    section = "W"
    for content in lines:
        if marker := _MARKER.fullmatch(content):
            # Cranfield has stray .A and .B lines inside three abstracts; what follows them is abstract.
            is_stray = section == "W" and marker[2] in "AB" and marker[2] in sections
            section = section if is_stray else marker[2]
        elif content.strip():
            sections.setdefault(section, []).append(content.strip())
    sections.pop(_LINKS, None)
    title = " ".join(sections.pop("T", ()))
    fields = {
        name: ("; " if letter == "A" else " ").join(sections.pop(letter))
        for letter, name in _FIELDS.items()
        if letter in sections
    }
    text = "\n\n".join("\n".join(part) for part in sections.values())
    return checked(Document(identifier, title, text, fields, source, line))
