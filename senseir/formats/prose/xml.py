"""XML that is one piece of writing, such as DocBook, JATS or TEI."""

from senseir.formats.document import Document
from senseir.formats.io.elements import Element
from senseir.formats.io.files import InputFile, require_decoded
from senseir.formats.prose.builder import CELL_SEPARATOR, LINE, PARAGRAPH, TextBuilder
from senseir.formats.records.options import NotDocumentsError, ReadContext
from senseir.formats.records.survey import is_prose

_CODE = ("pre", "code", "programlisting", "screen", "preformat", "codeblock", "ab")


def xml_document(root: Element, file: InputFile, context: ReadContext) -> Document:
    builder = TextBuilder()
    add_xml(builder, root, 0)
    text = require_decoded(builder.text(), file.name, 1)
    if not text or (context.in_folder and not any(map(is_prose, text.split("\n\n")))):
        raise NotDocumentsError.at(
            file.name, None, "there is no repeated record, and no prose", "Check the file."
        )
    return builder.document(file, context, builder.first_heading())


def add_xml(builder: TextBuilder, parent: Element, level: int) -> None:
    """Append each element that holds text as a paragraph. A title heads the element that it stands in."""
    if parent.own_text():
        builder.add(" ".join(parent.text().split()))
        return
    anchor, previous = parent.attributes.get("id") or parent.attributes.get("xml:id", ""), ""
    for child in parent.children():
        if child.name in ("title", "head", "article-title") and child.own_text():
            builder.add_heading(child.text(), max(level, 1), anchor)
        elif child.name in _CODE and "\n" in child.own_text():
            builder.add_code("".join(one if isinstance(one, str) else one.text() for one in child.content))
        elif child.name in ("row", "tr") and not child.own_text():
            cells = (" ".join(cell.text().split()) for cell in child.children())
            builder.add(CELL_SEPARATOR.join(cells).strip("| "), LINE if previous == child.name else PARAGRAPH)
        else:
            add_xml(builder, child, level + bool(child.children("title", "head")))
        previous = child.name
