"""XML and SGML in which one element is repeated: PubMed, feeds, Reuters-21578, the export of a database."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.elements import Element, ElementParser
from senseir.formats.io.files import InputFile, require_decoded
from senseir.formats.prose.xml import xml_document
from senseir.formats.readers.feeds import FEED_ROOTS, feed_entry
from senseir.formats.readers.pubmed import PUBMED_RECORDS, pubmed_article
from senseir.formats.records.columns import ID_NAMES, PROSE_NAMES, TEXT_NAMES, TITLE_NAMES
from senseir.formats.records.conversion import checked
from senseir.formats.records.converter import PlacedRecord, convert_records
from senseir.formats.records.ids import DistinctIds
from senseir.formats.records.options import ReadContext
from senseir.formats.records.survey import is_prose

_SAMPLE_CHUNKS = 4
_RECORDS = ("reuters", "record", "row", "doc", "document", "item", "entry", "page", "article")
_PARTS = frozenset(("p", "para", "div", "sec", "section", "sect1", "chapter", "part", "li", "line", "sp"))
_ROLES = frozenset((*TITLE_NAMES, *TEXT_NAMES, *PROSE_NAMES))
_NOTABLE_TEXT = 1000  # characters; a feed's own title and a file's header are shorter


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
        yield xml_document(next(elements), file, context)
    elif read_known and not (context.options.id_column or context.options.text_columns):
        yield from _known_documents(elements, read_known, file.name, context)
    else:
        yield from convert_records(_records(elements, file.name), file.name, context)
    if parser.outside > _NOTABLE_TEXT and not read_known:
        context.report.partly_read.append((file.name, f"the text outside <{names[0]}>"))


def _record_names(root: Element) -> tuple[tuple[str, ...], Callable[[Element, str], Document] | None]:
    """Return the names of the elements that are records, and the reader for them if they are well known."""
    if any(root.descendants(*PUBMED_RECORDS)):
        return PUBMED_RECORDS, pubmed_article
    if root.children(*FEED_ROOTS) and any(root.descendants("item", "entry")):
        return ("item", "entry"), feed_entry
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
