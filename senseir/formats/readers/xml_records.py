"""XML and SGML in which one element is repeated: PubMed, feeds, Reuters-21578, the export of a database."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.elements import Element, ElementParser
from senseir.formats.io.files import InputFile, require_decoded
from senseir.formats.prose.builder import TextBuilder
from senseir.formats.prose.html import add_html
from senseir.formats.prose.message import iso_date
from senseir.formats.records.columns import ID_NAMES, PROSE_NAMES, TEXT_NAMES, TITLE_NAMES
from senseir.formats.records.conversion import checked
from senseir.formats.records.converter import PlacedRecord, convert_records
from senseir.formats.records.ids import DistinctIds
from senseir.formats.records.options import NotDocumentsError, ReadContext
from senseir.formats.records.survey import is_prose

_SAMPLE_CHUNKS = 4
_PUBMED = ("pubmedarticle", "pubmedbookarticle")
_FEEDS = ("rss", "feed", "rdf:rdf")
_RECORDS = ("reuters", "record", "row", "doc", "document", "item", "entry", "page", "article")
_PARTS = frozenset(("p", "para", "div", "sec", "section", "sect1", "chapter", "part", "li", "line", "sp"))
_ROLES = frozenset((*TITLE_NAMES, *TEXT_NAMES, *PROSE_NAMES))
_NOTABLE_TEXT = 1000  # characters; a feed's own title and a file's header are shorter
_HTML = re.compile(r"</\w+>|<br\s*/?>|&#?\w+;")


def read_xml(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Yield a document for each record, or one for a file that has no repeated record."""
    file.honour_declared_encoding()
    chunks = file.chunks()
    start = list(islice(chunks, _SAMPLE_CHUNKS))
    sample = ElementParser(file.name)
    with suppress(DataError):  # the sample may end anywhere
        list(sample.elements(start))
    names, read_known = _record_names(sample.root)
    parser = ElementParser(file.name, names)
    elements = parser.elements(chain(start, chunks))
    if not names:
        yield _whole_file(next(elements), file, context)
    elif read_known and not (context.options.id_column or context.options.text_columns):
        yield from _known_documents(elements, read_known, file.name, context)
    else:
        yield from convert_records(_records(elements, file.name), file.name, context)
    if parser.outside > _NOTABLE_TEXT and not read_known:
        context.report.partly_read.append((file.name, f"the text outside <{names[0]}>"))


def _record_names(root: Element) -> tuple[tuple[str, ...], Callable[[Element, str], Document] | None]:
    """Return the names of the elements that are records, and the reader for them if they are well known."""
    if any(root.descendants(*_PUBMED)):
        return _PUBMED, _pubmed_article
    if root.children(*_FEEDS) and any(root.descendants("item", "entry")):
        return ("item", "entry"), _feed_entry
    parent = root
    while children := parent.children():
        sizes: Counter[str] = Counter()
        for child in children:
            sizes[child.name] += _size(child)
        name = max(sizes, key=sizes.__getitem__)
        largest = parent.children(name)
        has_columns = any(one.attributes or (one.children() and not one.own_text()) for one in largest)
        if name in _PARTS or (parent.own_text() and parent is not root):
            break
        is_alone = len(largest) == 1
        if not is_alone and (has_columns or name in _RECORDS):
            return (name,), None
        is_lone_record = name == "reuters" or (parent is not root and name in _RECORDS and has_columns)
        if is_alone and is_lone_record and (largest[0].children(*ID_NAMES, *_ROLES) or largest[0].attributes):
            return (name,), None
        if not is_alone:
            break
        parent = largest[0]
    return (), None


def _size(element: Element) -> int:
    inside = sum(len(one.strip()) if isinstance(one, str) else _size(one) for one in element.content)
    return inside + sum(map(len, element.attributes.values()))


def _whole_file(root: Element, file: InputFile, context: ReadContext) -> Document:
    builder = TextBuilder()
    _add_blocks(builder, root, 0)
    text = require_decoded(builder.text(), file.name, 1)
    if not text or (context.in_folder and not any(map(is_prose, text.split("\n\n")))):
        raise NotDocumentsError.at(
            file.name, None, "there is no repeated record, and no prose", "Check the file."
        )
    return builder.document(file, context, builder.first_heading())


def _add_blocks(builder: TextBuilder, parent: Element, level: int) -> None:
    if parent.own_text():
        builder.add(" ".join(parent.text().split()))
        return
    for child in parent.children():
        if child.name in ("title", "head", "article-title") and child.own_text():
            builder.add_heading(child.text(), max(level, 1), parent.attributes.get("id", ""))
        else:
            _add_blocks(builder, child, level + bool(child.children("title", "head")))


def _checked(element: Element, source: str) -> Element:
    if not element.is_closed:
        fault = f"this <{element.name}> is not closed, so the file may be cut short"
        raise DataError.at(source, element.line, fault, "Copy it again, or close the element.")
    require_decoded(element.text().replace("\n", " "), source, element.line)
    return element


def _records(elements: Iterable[Element], source: str) -> Iterator[PlacedRecord]:
    for number, element in enumerate(elements, 1):
        try:
            yield PlacedRecord(source, element.line, number, _columns(_checked(element, source)))
        except DataError as error:
            yield PlacedRecord(source, element.line, number, error)


def _columns(record: Element) -> dict[str, Any]:
    """Flatten a record. Each name stands for the outermost elements that have it; others get their path."""
    values: dict[str, list[str]] = {}
    path_of_name: dict[str, str] = {}
    lists = set()
    pending = [("", record)] if record.own_text() and not record.children(*_ROLES) else []
    pending = pending or [("", child) for child in record.children()]
    for path, element in pending:
        name = "text" if element is record else element.name.rpartition(":")[2]
        if name in ("field", "column", "str") and "name" in element.attributes:  # as Solr and MySQL write
            name = element.attributes["name"]
        children, texts = element.children(), [element.text()]
        if children and name not in _ROLES and not element.own_text() and _is_list(children):
            texts = [child.text() for child in children]
            lists.add(name)
        elif element is not record and children and _has_parts(element, name):
            pending += ((f"{path}{name}.", child) for child in children)
            texts = [element.own_text()] if is_prose(element.own_text()) else []
        elif children and not element.own_text():
            texts = ["\n\n".join(filter(None, (child.text() for child in children)))]
        if texts := [*filter(None, texts)]:
            key = name if path_of_name.setdefault(name, path) == path else path + name
            values.setdefault(key, []).extend(texts)
    # An empty element still outweighs an attribute of its name: Reuters has TOPICS="YES" and <TOPICS>.
    taken = {*values, *(child.name for child in record.children())}
    attributes = {
        name.rpartition(":")[2]: value
        for name, value in record.attributes.items()
        if name not in taken and not name.startswith("xmlns")
    }
    return attributes | {name: v if len(v) > 1 or name in lists else v[0] for name, v in values.items()}


def _is_list(children: list[Element]) -> bool:
    """Tell the children of <tags><tag>a</tag></tags> from those of <author><name>A</name></author>."""
    name = children[0].name
    is_item = len(children) > 1 or len(name) == 1 or name in ("item", "value", "tag", "keyword", "category")
    return is_item and name not in _PARTS and all(one.name == name and not one.children() for one in children)


def _has_parts(element: Element, name: str) -> bool:
    """Tell an element that groups columns from one whose children mark up its text."""
    if name in _ROLES or element.own_text():
        return bool(element.children(*_ROLES)) and not element.children(*_PARTS)
    return not element.children(*_PARTS)


def _known_documents(
    elements: Iterable[Element], read: Callable[[Element, str], Document], source: str, context: ReadContext
) -> Iterator[Document]:
    ids = DistinctIds()
    for element in elements:
        try:
            document = read(_checked(element, source), source)
            document.fields = {name: value for name, value in (document.fields or {}).items() if value}
            document.id = ids.choose(document.id, [document.title, document.text, document.fields])
            yield checked(document)
        except DataError as error:
            context.reject(error)


def _words(elements: Iterable[Element]) -> list[str]:
    return [words for element in elements if (words := " ".join(element.text().split()))]


def _first(parent: Element, *names: str) -> str:
    """Return the text of the first element inside that has the best of these names."""
    return next((words for name in names for words in _words(islice(parent.descendants(name), 1))), "")


def _pubmed_article(article: Element, source: str) -> Document:
    parts = [
        f"{label}: {words}" if (label := part.attributes.get("label")) else words
        for part in article.descendants("abstracttext")
        for words in _words([part])
    ]
    date = next(article.descendants("pubdate"), Element("", {}, 0))
    year = re.search(r"\d{4}", date.text())
    identifiers = [one for ids in article.children("pubmeddata") for one in ids.children("articleidlist")]
    dois = (one for ids in identifiers for one in ids.children() if one.attributes.get("idtype") == "doi")
    fields = {
        "authors": [
            ", ".join(_words(author.children("lastname", "forename", "collectivename")))
            for author in article.descendants("author")
        ],
        "journal": next((_first(journal, "title") for journal in article.descendants("journal")), ""),
        "year": year and int(year[0]),
        "doi": next(iter(_words(dois)), ""),
        "language": _first(article, "language"),
        "types": _words(article.descendants("publicationtype")),
        "keywords": _words(article.descendants("descriptorname", "keyword")),
    }
    title, text = _first(article, "articletitle", "vernaculartitle", "booktitle"), "\n\n".join(parts)
    searched = ("authors", "keywords")
    return Document(_first(article, "pmid"), title, text, fields, source, article.line, searched=searched)


def _feed_entry(entry: Element, source: str) -> Document:
    """Read an item of RSS or an entry of Atom. Its text may be HTML, and its summary the start of that."""

    def own(*names: str) -> str:
        return next((words for name in names for words in _words(entry.children(name))), "")

    builder = TextBuilder()
    bodies = entry.children("content:encoded", "content")
    summaries = entry.children("description", "summary") or list(entry.descendants("media:description"))
    for body in bodies:
        _add_feed_text(builder, body, source)
    for summary in summaries[:1]:
        _add_feed_text(apart := TextBuilder(), summary, source)
        if " ".join(apart.text().split())[:60] not in " ".join(builder.text().split()):
            _add_feed_text(builder, summary, source)
    title = TextBuilder()
    for element in entry.children("title")[:1]:
        _add_feed_text(title, element, source)
    links = (one for one in entry.children("link") if one.attributes.get("rel", "alternate") == "alternate")
    url = own("link") or next((link.attributes.get("href", "") for link in links), "")
    authors = entry.children("author", "dc:creator")
    fields = {
        "url": url,
        "date": iso_date(own("pubdate", "published", "dc:date", "updated")),
        "author": "; ".join(_first(author, "name") or author.text() for author in authors),
        "tags": [one.attributes.get("term") or one.text() for one in entry.children("category")],
    }
    identifier, heading = own("guid", "id") or url, " ".join(title.text().split())
    return Document(
        identifier, heading, builder.text(), fields, source, entry.line, 0, builder.outline(), ("tags",)
    )


def _add_feed_text(builder: TextBuilder, element: Element, source: str) -> None:
    if element.children():
        _add_blocks(builder, element, 0)
    elif element.attributes.get("type") != "text" and _HTML.search(element.text()):
        add_html(builder, element.text(), source, element.line)
    else:
        builder.add(element.text())
