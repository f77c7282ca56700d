"""References in tagged lines: RIS, and the dialects of PubMed, Web of Science and Cochrane."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Any

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.files import BLANKS, InputFile, filled_lines, require_decoded, too_large
from senseir.formats.records.conversion import checked
from senseir.formats.records.ids import with_key
from senseir.formats.records.options import NotDocumentsError, ReadContext
from senseir.limits import MAX_RECORD_BYTES


@dataclass
class _Dialect:
    opening: str  # matches the first line of a reference
    tagged: re.Pattern[str]  # matches a line that has a tag, and captures the tag and the value
    tags: dict[str, str]  # for each role, its tags in order of preference
    listed: str = ""  # the tag whose continuation lines are separate values
    has_end_tag: bool = False

    def __post_init__(self) -> None:
        self.tags_of = {role: tags.split() for role, tags in self.tags.items()}
        self.known_tags = {tag for tags in self.tags_of.values() for tag in tags}


_RIS_TAGS = {
    **{"title": "TI T1 CT BT BTI ST", "text": "AB N2 OAB N1 RN", "authors": "FAU AU A1", "type": "TY PT"},
    **{"keywords": "KW MH OT", "journal": "JF JT JO T2 JA J2", "publisher": "PB", "volume": "VL VI"},
    **{"language": "LA", "url": "UR", "year": "PY Y1 DP DA", "doi": "DO DI DOI LID AID", "pmid": "PMID"},
}
_WEB_OF_SCIENCE_TAGS = {
    **{"title": "TI", "text": "AB", "authors": "AU", "type": "DT", "keywords": "DE ID", "journal": "SO"},
    **{"publisher": "PU", "volume": "VL", "language": "LA", "year": "PY", "doi": "DI", "pmid": "PM"},
    "accession": "UT",
}
_COCHRANE_TAGS = {
    **{"title": "TI", "text": "AB", "authors": "AU", "type": "PT", "keywords": "KY", "journal": "SO"},
    **{"volume": "VL", "url": "US", "year": "YR", "doi": "DOI", "pmid": "PM", "accession": "ID"},
}
_DASH = r"[-–—](?:\s+(.*)|$)"
_ANY_SPACING = re.compile(rf"\s*([A-Z][A-Z0-9]|PMID|DOI)\s{{0,3}}{_DASH}")
# A wrapped line may start "HIV - positive" or "TB - free". So where a file gives each tag two spaces, as the
# standard does, a line without them continues the last value. MEDLINE indents such lines.
_TWO_SPACES = re.compile(
    rf"\s*([A-Z][A-Z0-9](?=\s\s)|PMID|DOI|ER(?=\s*-$)|TY(?=\s*-\s*[A-Z]+$))\s{{0,3}}{_DASH}"
)
_MEDLINE = re.compile(rf" ?([A-Z][A-Z0-9]{{1,3}})\s{{0,3}}{_DASH}")
_WEB_OF_SCIENCE = re.compile(r"([A-Z][A-Z0-9])(?: (.*)|$)")
_DIALECTS = (
    _Dialect(r"(?:TY|TI|T1)\s\s+[-–—]", _TWO_SPACES, _RIS_TAGS, "KW", has_end_tag=True),
    _Dialect(r"(?:TY|TI|T1)\s?[-–—]", _ANY_SPACING, _RIS_TAGS, "KW", has_end_tag=True),
    _Dialect(r"PMID\s*-", _MEDLINE, _RIS_TAGS | {"text": "AB OAB"}),  # its RN is a chemical's number
    _Dialect(r"PT [A-Z]$", _WEB_OF_SCIENCE, _WEB_OF_SCIENCE_TAGS, "AU", has_end_tag=True),
    _Dialect(r"ID: \S+$", re.compile(r"([A-Z]{2}|DOI): (.*)"), _COCHRANE_TAGS),
)
_COUNTER = re.compile(r"Record #(\d+) of (\d+)$")
_DOI = re.compile(r"10\.\d{4,9}/\S+")


@dataclass
class _Reference:
    dialect: _Dialect
    line: int
    lines: dict[str, list[list[str]]] = field(default_factory=dict)  # of each value of each tag
    size: int = 0

    def values(self, role: str) -> list[str]:
        """Return the values of all the tags of a role."""
        tags = self.dialect.tags_of.get(role, ())
        return [value for tag in tags if tag in self.lines for value in self.values_of(tag)]

    def values_of(self, tag: str) -> list[str]:
        values = self.lines.get(tag, ())
        joined = (
            [one for lines in values for one in lines]
            if tag == self.dialect.listed
            else map(" ".join, values)
        )
        return [value.strip() for value in joined if value]


def read_references(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Yield each reference under its PMID, DOI or accession number, or under an id made from its content."""
    unread, is_empty = set[str](), True
    for reference in _references(file, context):
        is_empty = False
        unread.update(filterfalse(reference.dialect.known_tags.__contains__, reference.lines))
        try:
            yield _document(reference, file.name)
        except DataError as error:
            context.reject(error)
    if is_empty and file.preview().strip(BLANKS):
        remedy = 'Start each with a line such as "TY  - JOUR".'
        raise NotDocumentsError.at(file.name, None, "there are no references", remedy)
    if unread:
        context.report.partly_read.append((file.name, f"the references' tags {' '.join(sorted(unread))}"))


def _references(file: InputFile, context: ReadContext) -> Iterator[_Reference]:
    """Yield each reference's tagged lines. Lines between references are skipped, and reported if tagged."""
    reference: _Reference | None = None
    lines: list[str] = []  # of the latest value
    is_unfinished = has_end_tags = False
    for number, raw in filled_lines(file.line_blocks()):
        text = raw.decode("utf-8", "surrogateescape").lstrip("\ufeff").rstrip(BLANKS)
        line = text.lstrip(BLANKS)
        tagged = reference and reference.dialect.tagged.match(text)
        tag, counter = (tagged[1], None) if tagged else ("", _COUNTER.match(line))
        is_next = reference and tag in ("TY", "PMID") and (tag == "TY" or tag in reference.lines)
        if reference and (counter or is_next or tag == "ER"):
            yield reference
            has_end_tags |= tag == "ER" or "SO" in reference.lines
            reference = None
        # Cochrane counts its references, and Web of Science puts them between "FN" and "EF".
        if counter or (not reference and (line == "EF" or line.startswith("FN "))):
            is_unfinished = counter[1] != counter[2] if counter else line != "EF"
        elif not reference and (dialect := next((d for d in _DIALECTS if re.match(d.opening, line)), None)):
            reference, tagged = _Reference(dialect, number), dialect.tagged.match(line)
        elif not reference and tag != "ER" and re.match(r"(?!ER|EF)[A-Z][A-Z0-9]  - ", line):
            fault = "this tag stands outside any reference"
            context.report_fault(DataError.at(file.name, number, fault, 'Start each with "TY  - JOUR".'))
        if reference:
            if tagged:
                reference.lines.setdefault(tagged[1], []).append(lines := [tagged[2] or ""])
            elif line:
                lines.append(line)
            reference.size += len(raw)
            if reference.size > MAX_RECORD_BYTES:
                raise too_large(file.name, reference.line, "the reference")
    is_open, end = bool(reference and reference.dialect.has_end_tag), "ER"
    if reference and reference.dialect.tagged is _MEDLINE and (has_end_tags or "OWN" in reference.lines):
        # PubMed ends every article, though not a book, with its source and a full stop.
        is_open, end = reference.lines.keys().isdisjoint(("SO", "BTI")), "SO"
        is_unfinished = not raw.endswith((b"\n", b"."))
    is_unfinished |= is_open
    if reference and not (is_open and has_end_tags):
        yield reference
    if is_unfinished:
        fault = f"the last reference has no {end}" if is_open else "the export's end is missing"
        error = DataError.at(
            file.name,
            reference.line if reference else None,
            f"{fault}, so the file may be cut short",
            "Export it again.",
        )
        (context.reject if is_open and has_end_tags else context.report_fault)(error)


def _document(reference: _Reference, source: str) -> Document:
    def first(role: str) -> str:
        return next(iter(reference.values(role)), "")

    lines = (line for values in reference.lines.values() for value in values for line in value)
    require_decoded("".join(lines), source, reference.line)
    roles = ("type", "journal", "publisher", "volume", "language", "url")
    fields: dict[str, Any] = {role: first(role) for role in roles}
    fields["authors"] = reference.values_of("FAU") or reference.values("authors")
    fields["keywords"] = reference.values("keywords")
    if "accession" in reference.dialect.tags:  # those dialects give all the keywords as one value
        fields["keywords"] = [word for value in fields["keywords"] for word in re.split(r";\s*", value)]
    fields["year"] = (year := re.search(r"\b\d{4}\b", " ".join(reference.values("year")))) and int(year[0])
    fields["doi"] = (doi := _DOI.search(" ".join(reference.values("doi")))) and doi[0]
    filled = {name: value for name, value in fields.items() if value}
    title, text = first("title"), "\n\n".join(dict.fromkeys(reference.values("text")))
    # RIS's own ID is a number within one export, so it is no key.
    key = first("pmid").removeprefix("PUBMED ") or filled.get("doi") or first("accession")
    document = Document("", title, text, filled, source, reference.line)
    document.searched = ("authors", "keywords")
    if "TY" in reference.lines and not first("pmid") and (local := reference.values_of("ID")):
        document.former_id = local[0]
    return checked(with_key(document, key))
