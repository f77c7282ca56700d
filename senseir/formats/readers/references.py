"""Bibliographic references in tagged lines: RIS, and PubMed's MEDLINE format."""

import re
from collections.abc import Iterator
from typing import Any

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.files import BLANKS, InputFile, filled_lines, require_decoded, too_large
from senseir.formats.records.conversion import checked
from senseir.formats.records.ids import DistinctIds
from senseir.formats.records.options import NotDocumentsError, ReadContext
from senseir.limits import MAX_RECORD_BYTES

Tags = dict[str, list[str]]

_TAGGED = re.compile(r"([A-Z][A-Z0-9]{1,3})\s{0,3}[-–—](?:\s+(.*)|$)", re.DOTALL)
_OPENING_TAGS = ("TY", "PMID")
# The tags that may hold each thing, best first.
_TITLE = ("TI", "T1", "CT", "BT", "BTI", "ST")
_TEXT = ("AB", "N2", "OAB", "N1", "RN")
_LISTS = {"authors": ("FAU", "AU", "A1"), "keywords": ("KW", "MH", "OT")}
_FIELDS = {
    "type": ("TY", "PT"),
    "journal": ("JF", "JT", "JO", "T2", "JA", "J2"),
    "publisher": ("PB",),
    "volume": ("VL", "VI"),
    "language": ("LA",),
    "url": ("UR",),
}
_DATES = ("PY", "Y1", "DP", "DA")
_DOI = re.compile(r"10\.\d{4,9}/\S+")


def read_references(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Yield each reference under its PMID, ID or DOI, or under an id made from its content."""
    ids, is_empty = DistinctIds(), True
    for line, tags in _references(file):
        is_empty = False
        try:
            require_decoded("".join(value for values in tags.values() for value in values), file.name, line)
            yield _document(tags, ids, file.name, line)
        except DataError as error:
            context.reject(error)
    if is_empty and file.preview().strip(BLANKS):
        remedy = 'Start each with a line such as "TY  - JOUR".'
        raise NotDocumentsError.at(file.name, None, "there are no references", remedy)


def _references(file: InputFile) -> Iterator[tuple[int, Tags]]:
    """Yield each reference's line and values. Lines between references are a provider's remarks."""
    tags: dict[str, list[list[str]]] = {}
    lines: list[str] = []  # of the latest value
    start = size = 0
    for number, raw in filled_lines(file.line_blocks()):
        line = raw.decode("utf-8", "surrogateescape").strip(BLANKS)
        tagged = _TAGGED.match(line)
        # MEDLINE indents a value's later lines, and one of those may begin "HIV- and".
        if tagged and raw.startswith(b"     ") and tags:
            tagged = None
        name = tagged[1] if tagged else ""
        # Some RIS files give a PMID as well, inside the reference.
        if tags and (name in ("TY", "ER") or (name == "PMID" and name in tags)):
            yield start, _joined(tags)
            tags = {}
        if tagged and name not in ("ER", "EF") and (tags or name in _OPENING_TAGS or name in _TITLE):
            start, size = (start, size) if tags else (number, 0)
            tags.setdefault(name, []).append(lines := [tagged[2] or ""])
        elif tags and line:
            lines.append(line)
        if tags and (size := size + len(raw)) > MAX_RECORD_BYTES:
            raise too_large(file.name, start, "the reference")
    if tags:
        yield start, _joined(tags)


def _joined(tags: dict[str, list[list[str]]]) -> Tags:
    """Join each value's lines. EndNote gives the tag for keywords once, and then one on each line."""
    return {
        name: [
            *filter(
                None, [one for lines in values for one in lines] if name == "KW" else map(" ".join, values)
            )
        ]
        for name, values in tags.items()
    }


def _document(tags: Tags, ids: DistinctIds, source: str, line: int) -> Document:
    def values(names: tuple[str, ...]) -> list[str]:
        return [value.strip() for name in names for value in tags.get(name, ())]

    def first(names: tuple[str, ...]) -> str:
        return next(iter(values(names)), "")

    fields: dict[str, Any] = {name: first(names) for name, names in _FIELDS.items()}
    fields["authors"] = values(("FAU",)) or values(_LISTS["authors"])
    fields["keywords"] = values(_LISTS["keywords"])
    fields["year"] = (year := re.search(r"\b\d{4}\b", " ".join(values(_DATES)))) and int(year[0])
    fields["doi"] = (doi := _DOI.search(" ".join(values(("DO", "DI", "LID", "AID"))))) and doi[0]
    filled = {name: value for name, value in fields.items() if value}
    parts = values(_TEXT if "TY" in tags else _TEXT[:3])  # in MEDLINE, RN is a chemical's number
    title, text = first(_TITLE), "\n\n".join(dict.fromkeys(parts))
    identifier = ids.choose(first(("PMID", "ID")) or filled.get("doi", ""), [title, text, filled])
    searched = tuple(name for name in _LISTS if name in filled)
    return checked(Document(identifier, title, text, filled, source, line, searched=searched))
