"""XML that is one piece of writing, such as DocBook, JATS or TEI."""

import re
from typing import Any

from senseir.formats.document import Document
from senseir.formats.io.elements import INLINE, Element, texts_of
from senseir.formats.io.files import InputFile
from senseir.formats.prose.builder import CELL_SEPARATOR, LINE, PARAGRAPH, TextBuilder, with_file_name
from senseir.formats.records.options import NotDocumentsError, ReadContext
from senseir.formats.records.survey import is_prose

PUBLICATIONS = ("article", "tei", "tei.2")

_CODE = ("pre", "code", "programlisting", "screen", "preformat", "codeblock", "ab")
_TITLES = ("title", "head", "article-title")
_LINES = ("p", "para", "ab", "l", "s")  # one run of text, even where each word is an element
# Each of these holds several forms of one passage. The reader sees the first that is not a variant.
_CHOICES = ("choice", "app", "subst", "alternatives", "name-alternatives")
_VARIANTS = ("sic", "orig", "abbr", "rdg", "rdggrp", "note", "del", "tex-math", "graphic", "inline-graphic")
_UNREAD = ("del", "fw", "am", "surplus", "binaryobject", "annotation")


def xml_document(root: Element, file: InputFile, context: ReadContext, left_out: set[str]) -> Document:
    if work := next(filter(is_publication, root.children()), None):
        document = publication(work, file.name, left_out)
        document.id, document.line = context.file_id, 0
        return with_file_name(document, context)
    add_xml(builder := TextBuilder(), root, 0)
    text = builder.text()
    if not text or (context.in_folder and not any(map(is_prose, text.split("\n\n")))):
        raise NotDocumentsError.at(
            file.name, None, "there is no repeated record, and no prose", "Check the file."
        )
    return builder.document(file, context, builder.first_heading())


def add_xml(builder: TextBuilder, parent: Element, level: int) -> None:
    """Append each element that holds text as a paragraph. A title becomes the heading of its parent."""
    children = parent.children()
    is_run = all(one.name in INLINE for one in children) or (parent.name in _LINES and parent.find("w"))
    if is_run or parent.own_text() or parent.name in ("name", "persname"):
        builder.add(" ".join(parent.text().split()) or parent.attributes.get("name", "") * (not children))
        return
    anchor, previous = parent.attributes.get("id", ""), ""
    for child in children:
        if child.name in _TITLES and not child.children(*_TITLES, "p", "meta"):
            builder.add_heading(child.text(), max(level, 1), anchor)
        elif child.name in _CODE and "\n" in child.own_text() and not child.children("lb"):
            builder.add_code("".join(one if isinstance(one, str) else one.text() for one in child.content))
        elif child.name in ("row", "tr") and not child.own_text():
            cells = (" ".join(cell.text().split()) for cell in child.children())
            builder.add(CELL_SEPARATOR.join(cells).strip("| "), LINE if previous == child.name else PARAGRAPH)
        else:
            add_xml(builder, child, level + bool(child.children("title", "head")))
        previous = child.name


def is_publication(element: Element) -> bool:
    """Tell an article in JATS, or a text in TEI."""
    return (
        bool(element.find("front", "article-meta"))
        if element.name == "article"
        else element.name in PUBLICATIONS
    )


def publication(work: Element, source: str, left_out: set[str]) -> Document:
    """Read JATS or TEI, under its PMID or DOI. The rest of its header follows the abstract and the text."""
    _keep_reading_text(work, left_out)
    header = next(work.descendants("front" if work.name == "article" else "teiheader"), Element("", {}, 0))
    found = _jats_header(header) if work.name == "article" else _tei_header(header)
    values = {name: texts_of(elements) for name, elements in found.items()}
    title, identifier = next(iter(values.pop("title")), ""), next(iter(values.pop("pmid")), "")
    dates = (one.attributes.get("when") or one.text() for one in found["year"])
    fields: dict[str, Any] = {name: texts[0] for name, texts in values.items() if texts}
    fields["authors"] = [*dict.fromkeys(filter(None, map(_person, found["authors"])))]
    fields["keywords"] = values["keywords"]
    fields["year"] = (year := re.search(r"\d{4}", " ".join(dates))) and int(year[0])
    fields["doi"] = (doi := re.search(r"10\.\d+/\S+", fields.get("doi", ""))) and doi[0]
    builder = TextBuilder()
    builder.add_heading(title, 1)
    abstracts = list(header.descendants("abstract"))
    for part in (*abstracts, *(child for child in work.children() if child is not header)):
        add_xml(builder, part, 1)
    for element in (*abstracts, *found["title"][:1], *found["keywords"]):
        element.content = []
    builder.add(" ".join(header.text().split()))
    filled = {name: value for name, value in fields.items() if value}
    document = Document(identifier or filled.get("doi", ""), title, builder.text(), filled, source, work.line)
    document.outline, document.searched = builder.outline(), ("authors", "keywords")
    return document


def _jats_header(front: Element) -> dict[str, list[Element]]:
    ids = front.find("article-id")
    return {
        "title": front.find("title-group", "article-title") or front.find("article-title"),
        "authors": [
            one for one in front.find("article-meta", "contrib") if _is(one, "contrib-type", "author", "")
        ],
        "journal": front.find("journal-title"),
        "year": front.find("pub-date", "year") or front.find("pub-date"),
        "doi": [one for one in ids if _is(one, "pub-id-type", "doi")],
        "pmid": [one for one in ids if _is(one, "pub-id-type", "pmid")],
        "keywords": front.find("kwd"),
    }


def _tei_header(header: Element) -> dict[str, list[Element]]:
    """Return the header's elements by field. The work's own date is preferred to its digital edition's."""
    ids = header.find("filedesc", "idno")
    dated = ("creation", "correspdesc", "sourcedesc", "publicationstmt")
    return {
        "title": header.find("titlestmt", "title"),
        "authors": header.find("titlestmt", "author") or header.find("sourcedesc", "author"),
        "journal": [one for one in header.find("monogr", "title") if _is(one, "level", "j")],
        "year": [date for name in dated for date in header.find(name, "date")],
        "doi": [one for one in ids if _is(one, "type", "doi")],
        "pmid": [one for one in ids if _is(one, "type", "pmid")],
        "keywords": header.find("keywords", "term"),
    }


def _is(element: Element, attribute: str, *values: str) -> bool:
    return element.attributes.get(attribute, "").lower() in values


def _person(author: Element) -> str:
    """Return "Lee, Ann", as the readers of references do, or else the name as it is written."""
    name = next(author.descendants("name", "persname", "string-name", "collab"), author)
    given = " ".join(texts_of(name.children("given-names", "forename")))
    if surname := " ".join(texts_of(name.children("surname"))):
        return f"{surname}, {given}".removesuffix(", ")
    return " ".join((name.own_text() or name.text()).split())


def _keep_reading_text(parent: Element, left_out: set[str]) -> None:
    """Remove deleted words, running heads, and all but one form of a passage that has several."""
    children = parent.children()
    if parent.name in _CHOICES and children:
        best = min(children, key=lambda one: one.name in _VARIANTS)
        kept = [one for one in children if one is best or one.name in ("add", "note")]
        parent.content = list(kept)
    else:
        kept = children
    parent.content = [one for one in parent.content if isinstance(one, str) or one.name not in _UNREAD]
    if len(parent.children()) < len(children):
        left_out.add("deleted words, running heads and variant readings")
    if parent.own_text():  # a note follows its paragraph, so that it divides no phrase
        parent.content.sort(key=lambda one: isinstance(one, Element) and one.name in ("note", "fn"))
    for child in parent.children():
        if child.name == "sup" and parent.name == "aff":  # the number of an affiliation
            child.name = "label"
        _keep_reading_text(child, left_out)
