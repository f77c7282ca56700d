"""XML and SGML in which elements are repeated: PubMed, feeds, Reuters-21578, the export of a database."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import tee
from typing import Any, NamedTuple

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.io.elements import Element
from senseir.formats.io.files import InputFile, format_suffix, require_decoded
from senseir.formats.io.markup import MarkupParser
from senseir.formats.prose.xml import PUBLICATIONS, is_publication, publication, xml_document
from senseir.formats.readers.feeds import FEED_ROOTS, feed_entry
from senseir.formats.readers.pubmed import PUBMED_RECORDS, pubmed_article
from senseir.formats.readers.xml_columns import PARTS, ROLES, columns_of
from senseir.formats.records.columns import ID_NAMES, LABEL_NAMES, find_column
from senseir.formats.records.conversion import checked, record_id
from senseir.formats.records.converter import PlacedRecord, convert_records
from senseir.formats.records.ids import DistinctIds
from senseir.formats.records.options import ReadContext
from senseir.formats.records.survey import is_prose

# Returns None for an element that is no document, and adds what it passes over to the set.
KnownReader = Callable[[Element, str, set[str]], Document | None]

_SAMPLE_SIZE, _SAMPLE_ELEMENTS = 2**20, 1000  # a sample has both, unless its elements are very long
_RECORDS = ("reuters", "record", "row", "doc", "document", "item", "entry", "page", "article")
_MOST_CHILDREN = 10_000  # an element outside the records that has more is no record, and is not kept
_REMEMBERED_IDS = 100_000


class _Layout(NamedTuple):
    names: tuple[str, ...]  # of the elements that are records
    read: KnownReader | None = None
    depth: int = 0  # elements of other names are looked at down to this depth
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
        del chunks, steps  # or tee would keep the whole file for them
        parser = _RecordParser(parser, layout, left_out)
        elements, options = parser.records(again), context.options
        if layout.read and not (options.id_column or options.text_columns):
            yield from _known_documents(elements, layout.read, file.name, context, left_out)
        else:
            yield from _column_documents(elements, file.name, context)
        # A decompressor's fault ends the chunks, so a second parser does not meet it.
        if fault := parser.fault or fault:
            raise fault
    elif fault:
        raise fault
    else:
        del again
        list(steps)
        _require_decoded(parser)
        yield xml_document(parser.root, file, context, left_out)
    if parser.unknown_entities:
        left_out.add(f"the text of entities that the file does not define ({_listed(parser.unknown_entities)})")
    context.report.partly_read += ((file.name, what) for what in sorted(left_out))


def _layout_of(root: Element) -> _Layout | None:
    """Tell from the start of a file which elements are records."""
    if any(root.descendants(*PUBMED_RECORDS)):
        return _Layout(PUBMED_RECORDS, pubmed_article)
    if any(one.name != "rdf" or one.children("channel") for one in root.children(*FEED_ROOTS)):
        if any(root.descendants("item", "entry")) or root.find("channel"):
            return _Layout(("item", "entry"), feed_entry)
    if works := [*filter(is_publication, root.descendants(*PUBLICATIONS))]:
        return None if works == root.children() else _Layout((works[0].name,), publication)
    parent, depth = root, 1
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
            return _Layout((name,), None, depth, frozenset(n for one in largest[:100] for n in columns_of(one)[0]))
        if others:
            break
        parent, depth = first, depth + 1
    return None


def _has_columns(element: Element) -> bool:
    return bool(element.attributes or (element.children() and not element.own_text()))


def _size(element: Element) -> int:
    inside = sum(len(one.strip()) if isinstance(one, str) else _size(one) for one in element.content)
    return inside + sum(map(len, element.attributes.values()))


def _require_decoded(parser: MarkupParser) -> None:
    if line := parser.undecoded_line:
        parser.undecoded_line = 0
        require_decoded("\udcff", parser.source, line)


def _listed(names: Iterable[str]) -> str:
    return ", ".join((ordered := sorted(names))[:8]) + ", ..." * (len(ordered) > 8)


class _RecordParser(MarkupParser):
    """Cuts each record out of the tree when it ends, and notes the names of what is left.

    An element of another name is a record too if it has mostly the same columns as the known records, or if
    it has a title or prose and its name occurs twice.
    """

    def __init__(self, sample: MarkupParser, layout: _Layout, left_out: set[str]) -> None:
        super().__init__(sample.source, sample.is_sgml)
        self.fault: DataError | None = None  # what ended the file early
        self._layout, self._left_out = layout, left_out
        self._finished: list[tuple[Element, DataError | None]] = []
        self._lone: dict[str, Element | None] = {}  # the first of each other name, until a second comes
        self._outside: set[str] = set()
        self._containers = 0  # how many of the open elements have held a record

    def records(self, chunks: Iterable[bytes]) -> Iterator[tuple[Element, DataError | None]]:
        """Yield each record with any fault of its own. Whole records before the file's fault are yielded."""
        try:
            for _ in self.parse(chunks):
                yield from self._finished
                self._finished.clear()
        except DataError as error:
            self.fault = error
        yield from self._finished
        self._empty(self.root)
        self._outside.update(f"<{name}>" for name, element in self._lone.items() if element)
        if self._outside:
            self._left_out.add(f"what lies outside the records ({_listed(self._outside)})")

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self.is_sgml and self.record and tag.lower() == self.record.name:  # SGML may omit end tags
            self.end_named(self.record.name)
        super().start(tag, attributes)
        if not self.record and self.open[-1].name in self._layout.names:
            self.record = self.open[-1]

    def take(self, element: Element) -> None:
        if self.record:
            if element is self.record:
                self.record = None
                self._cut([element])
        elif len(self.open) < self._containers:
            self._containers = len(self.open)
            self._empty(element)
        elif len(self.open) <= self._layout.depth and (records := self._other_records(element)) is not None:
            self._cut(records)
        elif len(self.open[-1].content) > _MOST_CHILDREN:
            self._empty(self.open[-1])

    def _other_records(self, element: Element) -> list[Element] | None:
        """Return the records that this element is or holds, or None if it should stay in its parent."""
        children = element.children()
        if not _has_columns(element):
            return None
        if len({child.name for child in children}) == 1 < len(children) and all(map(_has_columns, children)):
            found = [self._other_records(child) for child in children]
            if None not in found:
                return [record for records in found for record in records or ()]
        columns, _ = columns_of(element)
        has_text = find_column(tuple(columns), *ROLES, *LABEL_NAMES) or any(map(is_prose, columns.values()))
        # A lone attribute, as in <title lang="en">, does not make a record's column a record.
        if not has_text or (element.own_text() and len(self.open) > self._containers):
            return None
        is_alike = 2 * len(self._layout.columns & columns.keys()) > max(len(columns), len(self._layout.columns))
        if not is_alike and element.name not in self._lone:
            self._lone[element.name] = element
            return []
        first, self._lone[element.name] = self._lone.get(element.name), None
        return [first, element] if first else [element]

    def _cut(self, records: list[Element]) -> None:
        self.open[-1].content.pop()
        self._empty(self.open[-1])
        self._containers, fault = len(self.open), None
        try:
            _require_decoded(self)
        except DataError as error:
            fault = error
        self._finished += ((record, fault) for record in records)

    def _empty(self, parent: Element) -> None:
        if len(self._outside) < _SAMPLE_ELEMENTS:
            self._outside.update(f"<{child.name}>" for child in parent.children() if _size(child))
        if parent.own_text().strip("\ufeff \n"):
            self._outside.add("text")
        parent.content.clear()
        self.size = 0


def _column_documents(
    elements: Iterable[tuple[Element, DataError | None]], source: str, context: ReadContext
) -> Iterator[Document]:
    kind_of_id: dict[str, str] = {}

    def placed(number: int, element: Element, fault: DataError | None) -> PlacedRecord:
        columns, attributes = columns_of(element)
        # Books and magazines may each be numbered from 1.
        if (name := find_column(tuple(columns), *ID_NAMES)) and isinstance(key := columns[name], str):
            if kind_of_id.get(key, element.name) != element.name:
                columns[name] = f"{element.name}:{key}"
            elif len(kind_of_id) < _REMEMBERED_IDS:
                kind_of_id[key] = element.name
        return PlacedRecord(source, element.line, number, fault or columns | attributes)

    return convert_records((placed(n, *one) for n, one in enumerate(elements, 1)), source, context)


def _known_documents(
    elements: Iterable[tuple[Element, DataError | None]],
    read: KnownReader,
    source: str,
    context: ReadContext,
    left_out: set[str],
) -> Iterator[Document]:
    ids = DistinctIds()
    for element, fault in elements:
        try:
            if fault:
                raise fault
            if document := read(element, source, left_out):
                document.fields = {name: value for name, value in (document.fields or {}).items() if value}
                document.id = ids.choose(document.id, [document.title, document.text, document.fields])
                yield checked(document)
        except DataError as error:
            context.reject(error)
