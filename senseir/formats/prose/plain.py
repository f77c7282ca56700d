"""Plain text and reStructuredText. Both are stored as they are written."""

import re
import unicodedata
from collections.abc import Iterator

from senseir.formats.document import Document, Outline, Section
from senseir.formats.io.files import InputFile
from senseir.formats.prose.builder import with_file_name
from senseir.formats.records.options import ReadContext

_RULE = r"[!-/:-@\[-`{-~]"
_HEADING = re.compile(
    rf"^(?:(?P<over>{_RULE})(?P=over)++ *+\n[ ]*+)?(?P<heading>\S[^\n]*+)\n"
    rf"(?P<under>(?P<mark>{_RULE})(?P=mark)++) *+$",
    re.MULTILINE,
)
_CODE_OPENING = re.compile(
    r"^( *+)(?:\.\. (?:code|code-block|sourcecode|doctest|testcode)::.*+|(?!\.\. ).*+(?<=::))$", re.MULTILINE
)
_ROLE = re.compile(r":[\w:.-]{1,40}:`[~!]?([^`<]*+)(?:<[^`]*+)?`")


def read_plain_text(file: InputFile, context: ReadContext) -> Iterator[Document]:
    yield with_file_name(Document(context.file_id, "", file.text(), None, file.name), context)


def read_restructured_text(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Find the headings and the code without rendering, which would drop every directive of Sphinx."""
    text = file.text()
    outline = Outline(tuple(_sections(text)), tuple(_code_blocks(text)))
    title = outline.sections[0].heading if outline.sections else ""
    document = Document(
        context.file_id, title, text, None, file.name, outline=outline if any(outline) else None
    )
    yield with_file_name(document, context)


def _sections(text: str) -> Iterator[Section]:
    levels: dict[tuple[str | None, str], int] = {}  # a style's level is its order of appearance
    for found in _HEADING.finditer(text):
        heading = found["heading"].strip()
        if re.search(r"\w", heading) and len(found["under"]) >= min(len(heading), 4):
            heading = re.sub(r"``|\*\*", "", _ROLE.sub(lambda role: role[1].strip(), heading))
            level = levels.setdefault((found["over"], found["mark"]), len(levels) + 1)
            yield Section(found.start(), level, heading, _anchor(heading))


def _anchor(heading: str) -> str:
    """Return the id that docutils gives a section."""
    letters = unicodedata.normalize("NFKD", heading.lower()).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", letters).lstrip("-0123456789").rstrip("-")


def _code_blocks(text: str) -> Iterator[tuple[int, int]]:
    """Yield each run of lines that is indented below a "::" or a directive for code."""
    position = 0
    while opening := _CODE_OPENING.search(text, position):
        indented = re.compile(rf"(?: *+\n)++((?:(?: *+\n)*+ {{{len(opening[1]) + 1},}}+[^\n]++)++)")
        block = indented.match(text, opening.end())
        position = (block or opening).end()
        if block:
            yield block.span(1)
