"""Putting a document together from its paragraphs, headings and code."""

import re
from typing import Any

from senseir.formats.document import Document, Outline, Section
from senseir.formats.io.files import InputFile, file_stem
from senseir.formats.records.conversion import checked
from senseir.formats.records.options import ReadContext

LINE, PARAGRAPH = "\n", "\n\n"
CELL_SEPARATOR = " | "

_LONGEST_HEADING = 1000  # characters; anything longer is text in the wrong style, or after an unclosed tag
_NAME_WORD = re.compile(r"[^\W\d_]{3,}|[^\W\x00-\u024f]+")  # "d12" and "0001" say nothing


class TextBuilder:
    """Collects a text piece by piece, and records where its headings and its code stand."""

    def __init__(self) -> None:
        self.sections: list[Section] = []
        self.size = 0
        self._blocks: list[tuple[int, int]] = []
        self._parts: list[str] = []

    def add(self, text: str, gap: str = PARAGRAPH) -> int:
        """Append text after `gap`, and return where it starts. Empty text adds nothing."""
        if text:
            self._parts += (gap, text) if self.size else (text,)
            self.size += len(text) + (len(gap) if self.size else 0)
        return self.size - len(text)

    def add_heading(self, heading: str, level: int, anchor: str = "") -> None:
        if len(heading := " ".join(heading.split())) > _LONGEST_HEADING:
            self.add(heading)
        elif heading:
            self.sections.append(Section(self.add(heading), level, heading, anchor))

    def add_code(self, code: str) -> None:
        if code := code.rstrip().lstrip("\n"):
            start = self.add(code)
            self._blocks.append((start, self.size))

    def text(self) -> str:
        return "".join(self._parts)

    def outline(self) -> Outline | None:
        return Outline(tuple(self.sections), tuple(self._blocks)) if self.sections or self._blocks else None

    def first_heading(self) -> str:
        return self.sections[0].heading if self.sections else ""

    def document(
        self,
        file: InputFile,
        context: ReadContext,
        title: str,
        fields: dict[str, Any] | None = None,
        searched: tuple[str, ...] = (),
    ) -> Document:
        document = Document(context.file_id, title, self.text(), fields, file.name, outline=self.outline())
        document.searched = searched
        return with_file_name(document, context)


def with_file_name(document: Document, context: ReadContext) -> Document:
    """Make the file's name searchable in its document, and validate the document.

    The name is the title of a file that has none, and otherwise a field, unless the title has its words.
    """
    if name := name_as_title(context):
        if not document.title:
            document.title = name
        elif not _words(name) <= _words(document.title):
            document.fields = {"file_name": name, **(document.fields or {})}
            document.searched += ("file_name",)
    return checked(document)


def name_as_title(context: ReadContext) -> str:
    """Return the file's name without its suffix, or "" if it holds no word that tells files apart."""
    name = file_stem(context.file_id)
    return name if _NAME_WORD.search(name) and name != "index" else ""


def _words(text: str) -> set[str]:
    return set(_NAME_WORD.findall(text.casefold()))
