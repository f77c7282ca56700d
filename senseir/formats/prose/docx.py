"""Word files."""

import re
from collections.abc import Iterator
from typing import Any

from senseir.extras import requires_extra
from senseir.formats.document import Document
from senseir.formats.io.encodings import decode_markup
from senseir.formats.io.files import InputFile
from senseir.formats.io.packages import open_package
from senseir.formats.prose.builder import CELL_SEPARATOR, LINE, PARAGRAPH, TextBuilder
from senseir.formats.prose.html import add_html
from senseir.formats.prose.mime import UnreadParts, add_message_body, parse_message
from senseir.formats.records.options import ReadContext

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"

_MARKS = {f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}tab": "\t", f"{_W}ptab": "\t", f"{_W}noBreakHyphen": "-"}
_SPACED = frozenset(_MATH + name for name in ("oMath", "num", "den", "sup", "sub", "e"))
# Text boxes are stored twice, and tracked changes keep deleted and moved text at its old place.
_NOT_SHOWN = frozenset((_FALLBACK, *(_W + name for name in ("moveFrom", "del", "pPr", "rPr", "sdtPr"))))
_SIDE_PARTS = ("footnotes+xml", "endnotes+xml", "comments+xml", "header+xml", "footer+xml")
_DRAWN_PARTS = ("diagramData+xml", "chart+xml")
_CODE_STYLE = re.compile(r"\bcode\b|preformatted|verbatim")
_OFF = ("0", "false", "off")
_MOST_NESTED_FILES = 3


def read_docx(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Yield the body with its tables and text boxes, and then notes, comments, headers and diagrams."""
    builder = TextBuilder()
    title = _WordFile(builder, file, context).read()
    yield builder.document(file, context, title or builder.first_heading())


class _WordFile:
    def __init__(self, builder: TextBuilder, file: InputFile, context: ReadContext, depth: int = 0) -> None:
        self._builder, self._file, self._context, self._depth = builder, file, context, depth
        self._styles: dict[str, Any] = {}
        self._part: Any = None
        self._embedded: set[Any] = set()  # each is read once, however often the file refers to it
        self._code: list[str] = []  # Word has a paragraph for each line

    def read(self) -> str:
        """Append the file's text, and return the title among its properties."""
        with requires_extra("docx"):
            import docx
            from docx.oxml.parser import parse_xml

        with open_package(self._file, "Word file") as stream:
            document = docx.Document(stream)
            parts = list(document.part.package.iter_parts())
            self._styles = {style.get(f"{_W}styleId"): style for style in document.styles.element}
            self._part = document.part
            self._add_blocks(document.element)
            for kind in _SIDE_PARTS:
                for part in (part for part in parts if part.content_type.endswith(kind)):
                    self._part = part
                    self._add_blocks(parse_xml(part.blob))
            self._end_code()
            for part in (part for part in parts if part.content_type.endswith(_DRAWN_PARTS)):
                for paragraph in parse_xml(part.blob).iter(f"{_DRAWING}p"):
                    self._builder.add("".join(t.text or "" for t in paragraph.iter(f"{_DRAWING}t")).strip())
            # Asked for properties that a file lacks, the library invents a title.
            has_properties = any(part.content_type.endswith("core-properties+xml") for part in parts)
            return document.core_properties.title.strip() if has_properties else ""

    def _add_blocks(self, parent: Any) -> None:
        for element in parent:
            if element.tag == f"{_W}p":
                self._add_paragraph(element)
            elif element.tag == f"{_W}tbl":
                self._add_table(element)
            elif element.tag == f"{_W}altChunk":
                self._add_embedded(element)
            elif element.tag not in _NOT_SHOWN:
                self._add_blocks(element)

    def _add_paragraph(self, paragraph: Any) -> None:
        asides: list[Any] = []
        text = _inline_text(paragraph, asides)
        level, style_name = self._style_of(paragraph)
        if _CODE_STYLE.search(style_name):
            self._code.append(text)
        elif level:
            self._end_code()
            names = (mark.get(f"{_W}name", "") for mark in paragraph.iter(f"{_W}bookmarkStart"))
            self._builder.add_heading(text, level, next((name for name in names if name != "_GoBack"), ""))
        elif not re.fullmatch(r"toc \d", style_name):
            self._end_code()
            self._builder.add(re.sub(" {2,}", " ", text).strip())
        for aside in asides:
            if aside.tag == f"{_W}rt":
                self._builder.add(f"({_inline_text(aside, [])})", " ")
            else:
                self._add_blocks(aside)

    def _add_table(self, table: Any) -> None:
        self._end_code()
        gap = PARAGRAPH
        for row in _outermost(table, f"{_W}tr"):
            cells = [_cell_text(cell) for cell in _outermost(row, f"{_W}tc")]
            if any(cells):
                self._builder.add(CELL_SEPARATOR.join(cells).strip(), gap)
                gap = LINE
        for chunk in table.iter(f"{_W}altChunk"):
            self._add_embedded(chunk)

    def _add_embedded(self, chunk: Any) -> None:
        """Append a file that Word would convert and put in this place when it opens the document."""
        self._end_code()
        part, source = self._part.related_parts[chunk.get(_RELATION)], self._file.name
        if part in self._embedded:
            return
        self._embedded.add(part)
        kind, content = part.content_type, part.blob
        if content.startswith(b"PK") and self._depth < _MOST_NESTED_FILES:
            _WordFile(self._builder, InputFile(source, content), self._context, self._depth + 1).read()
        elif kind.startswith(("message/", "multipart/")):
            add_message_body(self._builder, parse_message(content), source, UnreadParts())
        elif "html" in kind:
            add_html(self._builder, decode_markup(content), source)
        elif kind == "text/plain":
            self._builder.add(decode_markup(content).replace("\r\n", "\n").strip())
        else:
            note = f"{source}: an embedded part ({kind}) was not read. Open the file in Word, and save it."
            self._context.report.notes.append(note)

    def _style_of(self, paragraph: Any) -> tuple[int, str]:
        """Return the paragraph's level as a heading, or 0, and its style's name in lower case."""
        level, style_id = _value(paragraph, "pPr", "outlineLvl"), _value(paragraph, "pPr", "pStyle")
        style = self._styles.get(style_id) if style_id else None
        name = (style_id if style is None else _value(style, "name")).lower()
        for _ in range(10):  # styles may be based on each other in a circle
            if level or style is None:
                break
            level, base = _value(style, "pPr", "outlineLvl"), _value(style, "basedOn")
            style = self._styles.get(base) if base else None
        if level:
            return (int(level) + 1 if level in tuple("012345678") else 0), name
        named = re.fullmatch(r"title|heading ?([1-9])", name)
        return (int(named[1] or 1) if named else 0), name

    def _end_code(self) -> None:
        self._builder.add_code("\n".join(self._code))
        self._code.clear()


def _value(element: Any, *path: str) -> str:
    found = element.find("/".join(_W + name for name in path))
    return "" if found is None else str(found.get(f"{_W}val", "true"))


def _inline_text(parent: Any, asides: list[Any]) -> str:
    """Return a paragraph's text. Text boxes and ruby annotations, which would split it, go to `asides`."""
    pieces = []
    for element in parent:
        tag = element.tag
        if tag in (f"{_W}t", f"{_MATH}t"):
            pieces.append(element.text or "")
        elif tag in _MARKS:
            pieces.append(_MARKS[tag])
        elif tag in (f"{_W}txbxContent", f"{_W}rt"):
            asides.append(element)
        elif tag in _SPACED:
            pieces.append(f" {_inline_text(element, asides).strip()} ")
        elif tag not in _NOT_SHOWN and (tag != f"{_W}r" or _value(element, "rPr", "vanish") in ("", *_OFF)):
            pieces.append(_inline_text(element, asides))
    return "".join(pieces)


def _cell_text(cell: Any) -> str:
    pieces = []
    for paragraph in _outermost(cell, f"{_W}p"):
        asides: list[Any] = []
        pieces.append(_inline_text(paragraph, asides))
        pieces += (_inline_text(one, []) if one.tag == f"{_W}rt" else _cell_text(one) for one in asides)
    return " ".join(" ".join(pieces).split())


def _outermost(parent: Any, tag: str) -> Iterator[Any]:
    for element in parent:
        if element.tag == tag:
            yield element
        elif element.tag not in _NOT_SHOWN:
            yield from _outermost(element, tag)
