"""XML that is one piece of writing, such as DocBook, JATS or TEI."""

from senseir.formats.document import Document
from senseir.formats.io.elements import Element
from senseir.formats.io.files import InputFile, require_decoded
from senseir.formats.prose.builder import TextBuilder
from senseir.formats.records.options import NotDocumentsError, ReadContext
from senseir.formats.records.survey import is_prose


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
    for child in parent.children():
        if child.name in ("title", "head", "article-title") and child.own_text():
            builder.add_heading(child.text(), max(level, 1), parent.attributes.get("id", ""))
        else:
            add_xml(builder, child, level + bool(child.children("title", "head")))
