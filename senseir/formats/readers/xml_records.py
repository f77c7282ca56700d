"""XML and SGML in which elements are repeated: PubMed, feeds, Reuters-21578, the export of a database."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count, tee
from typing import NamedTuple

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.elements import Element
from senseir.formats.io.files import InputFile, format_suffix
from senseir.formats.io.markup import MarkupParser
from senseir.formats.prose.xml import PUBLICATIONS, is_publication, publication, xml_document
from senseir.formats.readers.feeds import FEED_ROOTS, feed_entry
from senseir.formats.readers.pubmed import PUBMED_RECORDS, pubmed_article
from senseir.formats.readers.xml_columns import PARTS, ROLES, columns_of
from senseir.formats.records.columns import ID_NAMES, LABEL_NAMES, find_column
from senseir.formats.records.conversion import checked
from senseir.formats.records.converter import PlacedRecord, convert_records
from senseir.formats.records.ids import content_id, with_key, without_blanks
from senseir.formats.records.options import ReadContext
from senseir.formats.records.survey import is_prose

# Returns None for an element that is no document, and adds what it leaves out to the set.
KnownReader = Callable[[Element, str, set[str]], Document | None]

_SAMPLE_SIZE, _SAMPLE_ELEMENTS = 2**20, 1000  # a sample reaches both, unless its elements are very long
_RECORDS = ("reuters", "record", "row", "doc", "document", "item", "entry", "page", "article")
_MOST_CHILDREN = 1000  # an element outside the known records that has more is no record itself
_REMEMBERED_IDS = 100_000


class _Layout(NamedTuple):
    names: tuple[str, ...]  # of the elements that are records
    read: KnownReader | None = None
    columns: frozenset[str] = frozenset()  # of the records in the sample


def read_xml(file: InputFile, context: ReadContext) -> Iterator[Document]:
    """Yield a document for each record, or one for a file that has no repeated record."""
    file.honour_declared_encoding()
    start = file.preview().lstrip()
    is_named_sgml = format_suffix(file.name) in (".sgm", ".sgml") or re.search(r"<REUTERS\s", start)
    parser = MarkupParser(file.name, bool(is_named_sgml) and not start.startswith("<?xml"))
    chunks, again = tee(file.chunks())
    steps, fault = parser.parse(chunks), None
    try:
        for _ in steps:
            if parser.size > _SAMPLE_SIZE * (1 if parser.count > _SAMPLE_ELEMENTS else 32):
                break
    except DataError as error:
        fault = error
    left_out: set[str] = set()
    if layout := _layout_of(parser.root):
        del chunks, steps  # otherwise tee would buffer the whole file for them
        parser = _RecordParser(parser, layout, left_out)
        if layout.read and not (context.options.id_column or context.options.text_columns):
            yield from _known_documents(parser, again, layout.read, context)
        else:
            yield from _column_documents(parser, again, context)
        # A decompression error is raised only once, so only the sampling parser may have seen it.
        if fault := parser.fault or fault:
            raise fault
    elif fault:
        raise fault
    else:
        del again
        list(steps)
        parser.require_decoded(parser.root)
        yield xml_document(parser.root, file, context, left_out)
    if parser.unknown_entities:
        left_out.add(
            f"the text of entities that the file does not define ({_listed(parser.unknown_entities)})"
        )
    context.report.partly_read += ((file.name, what) for what in sorted(left_out))


def _layout_of(root: Element) -> _Layout | None:
    """Tell from the start of a file which elements are records."""
    if any(root.descendants(*PUBMED_RECORDS)):
        return _Layout(PUBMED_RECORDS, pubmed_article)
    feeds = root.children(*FEED_ROOTS)
    if any(
        one.children("channel", "entry") or one.find("item") or "atom" in one.namespace.lower()
        for one in feeds
    ):
        return _Layout(("item", "entry"), feed_entry)
    if works := [*filter(is_publication, root.descendants(*PUBLICATIONS))]:
        return None if works == root.children() else _Layout((works[0].name,), publication)
    parent = root
    while children := parent.children():
        sizes: Counter[str] = Counter()
        for child in children:
            sizes[child.name] += _size(child)
        name = max(sizes, key=sizes.__getitem__)
        if name in PARTS or (parent.own_text() and parent is not root):
            break
        first, *others = largest = parent.children(name)
        has_columns = any(map(_has_columns, largest))
        may_be_alone = name == "reuters" or (parent is not root and name in _RECORDS and has_columns)
        is_record = may_be_alone and (first.children(*ID_NAMES, *ROLES) or first.attributes)
        if (has_columns or name in _RECORDS) if others else is_record:
            return _Layout((name,), None, frozenset(n for one in largest[:100] for n in columns_of(one)[0]))
        if others:
            break
        parent = first
    return None


def _has_columns(element: Element) -> bool:
    return bool(element.attributes or (element.children() and not element.own_text()))


def _size(element: Element) -> int:
    inside = sum(len(one.strip()) if isinstance(one, str) else _size(one) for one in element.content)
    return inside + sum(map(len, element.attributes.values()))


def _listed(names: Iterable[str]) -> str:
    return ", ".join((ordered := sorted(names))[:8]) + ", ..." * (len(ordered) > 8)


class _RecordParser(MarkupParser):
    """Removes each record from the tree when it ends, and collects the names of the other elements.

    An element of another name is a record too if it has mostly the same columns as the known records, or if
    it has a title or prose and its name occurs twice.
    """

    def __init__(self, sample: MarkupParser, layout: _Layout, left_out: set[str]) -> None:
        super().__init__(sample.source, sample.is_sgml)
        self.fault: DataError | None = None  # what ended the file early
        self._layout, self.left_out = layout, left_out
        self._finished: list[Element] = []
        self._candidates: dict[str, Element | None] = {}  # the first of each other name, until a second comes
        self._outside: set[str] = set()
        self._containers = 0  # how many of the open elements have held a record

    def records(self, chunks: Iterable[bytes]) -> Iterator[Element]:
        """Yield the records, up to any fault of the file."""
        try:
            for _ in self.parse(chunks):
                yield from self._finished
                self._finished.clear()
        except DataError as error:
            self.fault = error
        else:
            self._drain(self.root)
        yield from self._finished
        self._outside.update(f"<{name}>" for name, element in self._candidates.items() if element)
        if self._outside:
            self.left_out.add(f"what lies outside the records ({_listed(self._outside)})")

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self.is_sgml and self.record and tag.lower() == self.record.name:  # SGML may omit end tags
            self.end_named(self.record.name)
        super().start(tag, attributes)
        if not self.record and self.open[-1].name in self._layout.names:
            self.record = self.open[-1]

    def on_element(self, element: Element) -> None:
        parent = self.open[-1]
        if element is self.record:
            parent.content.pop()
            self._drain(parent)
            self._finished.append(element)
            self.record = None
        elif not self.record and len(self.open) < self._containers:
            parent.content.pop()
            self._drain(element)
        elif not self.record and len(parent.content) > _MOST_CHILDREN:
            self._drain(parent)

    def _drain(self, container: Element) -> None:
        """Empty an element: queue any records of other names in it, and list the rest as left out."""
        for child in container.children():
            children = child.children()
            if children and all(one.name == children[0].name and _has_columns(one) for one in children):
                self._drain(child)
            elif not self._keep_if_record(child) and _size(child) and len(self._outside) < _SAMPLE_ELEMENTS:
                self._outside.add(f"<{child.name}>")
        if container.own_text().strip("\ufeff \n"):
            self._outside.add("text")
        container.content.clear()
        self._containers, self.size = len(self.open), 0

    def _keep_if_record(self, element: Element) -> bool:
        columns, known = columns_of(element)[0], self._layout.columns
        has_text = find_column(tuple(columns), *ROLES, *LABEL_NAMES) or any(map(is_prose, columns.values()))
        if self._layout.read or not (has_text and _has_columns(element)):
            return False
        if element.name in self._candidates or 2 * len(known & columns.keys()) > max(
            len(columns), len(known)
        ):
            self._finished += filter(None, (self._candidates.get(element.name), element))
            self._candidates[element.name] = None
        else:
            self._candidates[element.name] = element
        return True


def _column_documents(
    parser: _RecordParser, chunks: Iterable[bytes], context: ReadContext
) -> Iterator[Document]:
    kind_of_id: dict[str, str] = {}
    attribute_names: set[str] = set()

    def placed(number: int, element: Element) -> PlacedRecord:
        try:
            parser.require_decoded(element)
        except DataError as error:
            return PlacedRecord(parser.source, element.line, number, error)
        columns, attributes = columns_of(element)
        attribute_names.update(attributes)
        # Books and magazines may each be numbered from 1.
        if (name := find_column(tuple(columns), *ID_NAMES)) and isinstance(key := columns[name], str):
            if kind_of_id.get(key, element.name) != element.name:
                columns[name] = f"{element.name}:{key}"
            elif len(kind_of_id) < _REMEMBERED_IDS:
                kind_of_id[key] = element.name
        return PlacedRecord(parser.source, element.line, number, columns | attributes)

    for document in convert_records(map(placed, count(1), parser.records(chunks)), parser.source, context):
        if isinstance(written := document.written, dict) and not attribute_names.isdisjoint(written):
            # Release 0.2.0 left these columns out of a content id, and its indexes keep their ids.
            earlier = without_blanks({name: written[name] for name in written.keys() - attribute_names})
            document.former_id = content_id(earlier)
        yield document


def _known_documents(
    parser: _RecordParser, chunks: Iterable[bytes], read: KnownReader, context: ReadContext
) -> Iterator[Document]:
    for element in parser.records(chunks):
        try:
            parser.require_decoded(element)
            if document := read(element, parser.source, parser.left_out):
                document.fields = {name: value for name, value in (document.fields or {}).items() if value}
                yield checked(with_key(document, document.id))
        except DataError as error:
            context.reject(error)
