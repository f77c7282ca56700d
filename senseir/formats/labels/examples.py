"""Files of labelled examples: which sense a word has in a text, or in a document of the collection."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from senseir.errors import DataError
from senseir.formats.io.files import FilePath, open_file
from senseir.formats.labels.records import Schema, as_text, check_count, records_by_role

_ROLES = {
    "word": ("word", "term", "lemma", "target"),
    "sense": ("sense", "sensename", "label", "meaning"),
    "text": ("text", "example", "sentence", "context"),
    "document": ("document", "documentid", "docid", "docno", "doc", "id"),
    "start": ("start",),
}
_HEADER_NAMES = ("word", "sense", "label", "meaning", "text", "example", "document", "id")
_REMEDY = 'Give each row a "word", a "sense", and an example "text" or a "document" id, under that header.'
_SCHEMA = Schema(_ROLES, (("word",), ("sense",), ("text", "document")), _HEADER_NAMES, _REMEDY)


class Label(NamedTuple):
    """The sense of a word in an example text, or in the document with an id."""

    word: str
    sense: str
    text: str = ""
    document: str = ""
    start: int | None = None  # where in the text or the document's text the use is; None: every use
    line: int = 0


def read_labels(path: FilePath) -> list[Label]:
    """Read a table (any separator; three columns need no header), JSON Lines or a JSON array."""
    labels = []
    with open_file(path) as file:
        for line, record in records_by_role(file, _SCHEMA):
            labels.append(_label(record, file.name, line))
            check_count(len(labels), file.name, line)
        if not labels:
            raise DataError.at(file.name, None, "there are no labels in this file", _REMEDY)
    return labels


def write_labels(labels: Iterable[Label], path: FilePath) -> None:
    """Write a file for `read_labels`, as JSON Lines."""
    with Path(path).open("wb") as file:
        for label in labels:
            record = {role: value for role in _ROLES if (value := getattr(label, role)) not in ("", None)}
            file.write(orjson.dumps(record) + b"\n")


def _label(record: dict[str, Any], source: str, line: int) -> Label:
    word, sense, text, document, start = (
        as_text(record.get(role, ""), role, source, line) for role in _ROLES
    )
    word, sense = word.strip(), " ".join(sense.split())
    for role, value in (("word", word), ("sense", sense), ("text or document id", text.strip() or document)):
        if not value:
            raise DataError.at(source, line, f"the {role} is missing", _REMEDY)
    if start and not (digits := re.fullmatch(r"(\d{1,9})(?:[.,]0+)?", start)):
        remedy = "Give the number of characters before the word, or leave it empty."
        raise DataError.at(source, line, f"the start {start[:40]!r} is not a whole number", remedy)
    text, document = (text, "") if text.strip() else ("", document)
    return Label(word, sense, text, document, int(digits[1]) if start and digits else None, line)
