"""Turning one file's records into documents, once a survey of the first ones has settled the columns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, repeat
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.records.columns import RecordError, chosen_names, columns_phrase, layout_of
from senseir.formats.records.conversion import as_document, public_key, surveyed_document
from senseir.formats.records.ids import content_id, without_blanks
from senseir.formats.records.options import NotDocumentsError, ReadContext
from senseir.formats.records.survey import SAMPLE_RECORDS, is_prose, nested_prose, survey
from senseir.limits import MAX_NESTING

_SAMPLE_CHARACTERS = 2**24


class PlacedRecord(NamedTuple):
    source: str
    line: int
    number: int  # for ids of the form FILE:NUMBER
    record: Any  # or the DataError that stands in its place


class Converter:
    def __init__(self, sample: Sequence[object], source: str, line: int, context: ReadContext) -> None:
        """Raise NotDocumentsError if the sample, which starts at `line`, has nothing to search."""
        self._context = context
        records = [record for record in sample if type(record) is dict]
        try:
            self.survey = survey(records, context.options)
        except RecordError as error:
            raise NotDocumentsError.at(source, line, *error.args) from None
        layout = self.survey.layout
        self._has_nested_columns = "." in "".join(chosen_names(self.survey.options))
        # A folder also holds settings and measurements, so there a guess at the text is not enough.
        if not (self.survey.has_prose or ((layout.texts or layout.title) and not context.in_folder)):
            fault = f"there is no text among {columns_phrase([*dict.fromkeys(chain(*records))])}"
            raise NotDocumentsError.at(
                source, line, fault, 'Add a "text", or name its column with --text-column.'
            )

    def report_columns(self, source: str, are_typed: bool = False) -> None:
        """`are_typed` says that the reader converts dates, and reports their centuries itself."""
        if description := self.survey.description():
            self._context.report.columns.append((source, description))
        self._context.report.notes += (
            f"{source}: column {name!r} has two-digit years, which filters and sorting read as 1950 to 2049. "
            "If that is wrong, write them in full."
            for name in self.survey.short_years
            if not are_typed
        )

    def document(self, record: object, source: str, line: int, number: int) -> Document:
        numbered = f"{self._context.file_id}:{number}" if self._context.options.number_records else ""
        return surveyed_document(record, self.survey.options, self.survey.hints, source, line, numbered)

    def plain_documents(
        self, records: list[Any], source: str, lines: Sequence[int]
    ) -> Iterable[Document] | None:
        """Convert what orjson has parsed column by column, or return None if any record needs a closer look.

        This is the serial part of a build, so the loops over records run inside built-in functions.
        """
        if set(map(type, records)) != {dict}:
            return None
        if len(set(map(len, records))) == 1:
            with suppress(KeyError):
                return self._alike_documents(records, source, lines)
        places: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for place, names in enumerate(map(tuple, records)):
            places[names].append(place)
        documents: list[Document] = []
        for alike in places.values():
            group = self._alike_documents([records[p] for p in alike], source, [lines[p] for p in alike])
            if group is None:
                return None
            documents += group
        return sorted(documents, key=attrgetter("line"))

    def _alike_documents(
        self, records: list[Any], source: str, lines: Sequence[int]
    ) -> Iterable[Document] | None:
        """Convert records that have the first one's columns, or raise KeyError if one lacks any."""

        def column(name: str) -> list[Any]:
            return list(map(itemgetter(name), records))

        try:
            layout = layout_of(tuple(records[0]), self.survey.options, self.survey.hints)
        except RecordError:
            return None
        if len(layout.texts) != 1 or self._has_nested_columns:
            return None
        if layout.id is None and (self.survey.layout.id or self._context.options.number_records):
            return None
        ids, texts = column(layout.id) if layout.id else ["?"] * len(records), column(layout.texts[0])
        titles = column(layout.title) if layout.title else [""] * len(records)
        fields = {stored: column(name) for name, stored in layout.fields}
        ids = list(map(str, ids)) if type(ids[0]) is int and _types(ids) == {int} else ids
        if _types(titles) != {str}:
            titles = ["" if title is None else title for title in titles]
            if _types(titles) != {str}:
                return None
        if not (_types(ids) == _types(texts) == {str} and all(map(is_exact, fields.values()))):
            return None
        if not (all(map(str.strip, ids)) and "".join(ids).isprintable()):
            return None
        if any(any(map(is_prose, _distinct_strings(fields[name]))) for name in layout.unsearched):
            return None
        if any(_has_nested_prose(name, fields[name]) for name in layout.unsearched):
            return None
        if not all(all(fields[name]) and _types(fields[name]) == {str} for name in layout.searched):
            return None
        rows = map(dict, map(zip, repeat(tuple(fields)), zip(*fields.values(), strict=True)))
        rest = repeat(source), lines, repeat(0), repeat(None), repeat(layout.searched)
        stored = rows if fields else repeat(None)
        if layout.id:
            return map(Document, ids, titles, texts, stored, *rest)
        keys = list(map(public_key, records, repeat(layout)))
        ids = [key or content_id(without_blanks(record)) for key, record in zip(keys, records, strict=True)]
        return map(Document, ids, titles, texts, stored, *rest, records, map(bool, keys))


def is_exact(values: list[Any]) -> bool:
    """Tell that nothing is nested too deeply, and that orjson read no integer of over 64 bits as a float."""
    for _ in range(MAX_NESTING):
        kinds = _types(values)
        if float in kinds and any(type(value) is float and abs(value) >= 2**63 for value in values):
            return False
        if kinds.isdisjoint((dict, list)):
            return True
        nested = (v.values() if type(v) is dict else v for v in values if type(v) in (dict, list))
        values = list(chain.from_iterable(nested))
    return False


def _types(values: list[Any]) -> set[type]:
    return set(map(type, values))


def _has_nested_prose(name: str, values: list[Any]) -> bool:
    kinds = _types(values)
    items = list(chain.from_iterable(values)) if kinds == {list} else values
    return not _types(items).isdisjoint((dict, list)) and any(
        any(nested_prose(name, item)) for item in filter(None, items)
    )


def _distinct_strings(values: list[Any]) -> Iterable[Any]:
    """Return the values that could be prose: the strings once each, or all if some are lists."""
    kinds = _types(values)
    if kinds == {list} and _types(items := list(chain.from_iterable(values))) == {str}:
        return set(items)
    return set(values) if kinds == {str} else values if str in kinds or list in kinds else ()


def sampled(records: Iterable[PlacedRecord]) -> tuple[list[PlacedRecord], Iterator[PlacedRecord]]:
    """Return the first records, and an iterator over all of them."""
    rest, sample, size = iter(records), [], 0
    for placed in rest:
        sample.append(placed)
        if type(placed.record) is dict:
            size += sum(len(value) for value in placed.record.values() if type(value) is str)
        if len(sample) == SAMPLE_RECORDS or size > _SAMPLE_CHARACTERS:
            break
    return sample, chain(sample, rest)


def converter_for(sample: list[PlacedRecord], source: str, context: ReadContext) -> Converter | None:
    """Return a converter for records like these, or None if there is not one object among them."""
    first = next((placed for placed in sample if type(placed.record) is dict), None)
    return first and Converter([placed.record for placed in sample], source, first.line, context)


def convert_records(records: Iterable[PlacedRecord], source: str, context: ReadContext) -> Iterator[Document]:
    """Yield the document of each record of a file, and report which columns were taken for what."""
    sample, records = sampled(records)
    if converter := converter_for(sample, source, context):
        converter.report_columns(source)
    for placed in records:
        try:
            yield converted(placed, converter, context)
        except DataError as error:
            context.reject(error)


def converted(placed: PlacedRecord, converter: Converter | None, context: ReadContext) -> Document:
    if isinstance(placed.record, DataError):
        raise placed.record
    if converter:
        return converter.document(placed.record, placed.source, placed.line, placed.number)
    return as_document(placed.record, placed.source, placed.line, context.options)
