"""EPUB books: the chapters in reading order, as one document."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from lxml import etree

from senseir.errors import DataError
from senseir.formats.document import Document, Section
from senseir.formats.io.encodings import decode_markup
from senseir.formats.io.files import InputFile
from senseir.formats.io.packages import open_package
from senseir.formats.prose.builder import TextBuilder
from senseir.formats.prose.html import add_html
from senseir.formats.records.options import ReadContext

_FIELDS = {"creator": "authors", "date": "date", "language": "language", "publisher": "publisher"}
# XHTML may close these in their opening tag. To an HTML parser, they would then hold the rest of the page.
_EMPTY_ELEMENT = re.compile(r"<(?:title|script|style|iframe|textarea)\b[^<>]*+(?<=/)>")


def read_epub(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Yield the book. A heading's anchor is its chapter's file, and its own fragment if it has one."""
    builder, faults = TextBuilder(), 0
    with open_package(file, "EPUB file") as stream, zipfile.ZipFile(stream) as book:
        path = _xml(book, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        package, folder = _xml(book, path), posixpath.dirname(path)
        items = {item.get("id"): item for item in package.iterfind(".//{*}manifest/{*}item")}
        labels, encrypted = _chapter_labels(book, folder, items), _encrypted(book)
        for href in _spine(package, items):
            member = _member(book, folder, href)
            if member in encrypted:
                raise DataError.at(file.name, None, "the book is encrypted", "Use a copy without DRM.")
            try:
                content = book.read(member)
            except (KeyError, zipfile.BadZipFile, zlib.error):
                fault = f"the chapter {href!r} is missing or damaged"
                context.report_fault(DataError.at(file.name, None, fault, "Copy the book again."))
                faults += 1
            else:
                _add_chapter(builder, content, href, labels.get(href, ""), file.name)
        if faults and not builder.size:
            raise DataError.at(file.name, None, "none of its chapters can be read", "Copy the book again.")
        fields = {field: _metadata(package, name) for name, field in _FIELDS.items()}
        title = " ".join((package.findtext(".//{*}metadata//{*}title") or "").split())
    filled = {name: value for name, value in fields.items() if value}
    yield builder.document(file, context, title or builder.first_heading(), filled, ("authors",))


def _spine(package: Any, items: dict[str, Any]) -> list[str]:
    """Return each chapter's path once, in reading order. One that the manifest lacks goes by its id."""
    paths = []
    for reference in package.iterfind(".//{*}itemref"):
        item = items.get(reference.get("idref"))
        if item is None:
            paths.append(reference.get("idref", ""))
        elif "nav" not in item.get("properties", "").split() and "html" in item.get("media-type", "html"):
            paths.append(_path(item.get("href", "")))
    return list(dict.fromkeys(paths))


def _add_chapter(builder: TextBuilder, content: bytes, href: str, label: str, source: str) -> None:
    first, end = len(builder.sections), builder.size
    add_html(builder, _EMPTY_ELEMENT.sub("", decode_markup(content)), source)
    builder.sections[first:] = [
        section._replace(anchor=f"{href}#{section.anchor}" if section.anchor else href)
        for section in builder.sections[first:]
    ]
    if label and len(builder.sections) == first and builder.size > end:  # its title is a styled paragraph
        builder.sections.append(Section(end + 2 * (end > 0), 1, label, href))


def _chapter_labels(book: zipfile.ZipFile, folder: str, items: dict[str, Any]) -> dict[str, str]:
    """Return the name that the table of contents gives each file."""
    labels: dict[str, str] = {}
    for item in items.values():
        href = _path(item.get("href", ""))
        if not ("nav" in item.get("properties", "").split() or href.endswith(".ncx")):
            continue
        member = _member(book, folder, href)
        contents = _xml(book, member) if member in book.NameToInfo else None
        for entry in () if contents is None else contents.iter("{*}a", "{*}navPoint"):
            link = entry if entry.get("href") else entry.find("{*}content")
            if link is not None:
                target = _path(link.get("href") or link.get("src", ""))
                label = "".join(entry.itertext()) if link is entry else entry.findtext(".//{*}text") or ""
                target = posixpath.normpath(posixpath.join(posixpath.dirname(href), target))
                labels.setdefault(target, " ".join(label.split()))
    return labels


def _path(href: str) -> str:
    return posixpath.normpath(unquote(href.partition("#")[0]))


def _member(book: zipfile.ZipFile, folder: str, path: str) -> str:
    """Return a path's name in the zip file. A book made on Windows may spell it in another case."""
    member = posixpath.normpath(posixpath.join(folder, path)).lstrip("/")
    if member in book.NameToInfo:
        return member
    return next((name for name in book.NameToInfo if name.lower() == member.lower()), member)


def _encrypted(book: zipfile.ZipFile) -> set[str]:
    if "META-INF/encryption.xml" not in book.NameToInfo:
        return set()
    references = _xml(book, "META-INF/encryption.xml").iter("{*}CipherReference")
    return {unquote(reference.get("URI", "")) for reference in references}


def _metadata(package: Any, name: str) -> str:
    values = [" ".join((e.text or "").split()) for e in package.iterfind(f".//{{*}}metadata//{{*}}{name}")]
    return "; ".join(filter(None, values if name == "creator" else values[:1]))


def _xml(book: zipfile.ZipFile, member: str) -> Any:
    return etree.fromstring(book.read(member), etree.XMLParser(recover=True, resolve_entities=False))
