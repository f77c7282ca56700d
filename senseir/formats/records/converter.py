"""Turning one file's records into documents, once a survey of the first ones has settled the columns."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, repeat
from operator import itemgetter
from typing import Any, NamedTuple

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.records.columns import RecordError, columns_phrase, layout_of
from senseir.formats.records.conversion import as_document, surveyed_document
from senseir.formats.records.options import NotDocumentsError, ReadContext
from senseir.formats.records.survey import SAMPLE_RECORDS, is_prose, survey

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
        # A folder also holds settings and measurements, so there a guess at the text is not enough.
        if not (self.survey.has_prose or ((layout.texts or layout.title) and not context.in_folder)):
            fault = f"there is no text among {columns_phrase([*dict.fromkeys(chain(*records))])}"
            raise NotDocumentsError.at(
                source, line, fault, 'Add a "text", or name its column with --text-column.'
            )

    def report_columns(self, source: str) -> None:
        if description := self.survey.description():
            self._context.report.columns.append((source, description))

    def document(self, record: object, source: str, line: int, number: int) -> Document:
        numbered = f"{self._context.file_id}:{number}" if self._context.options.number_records else ""
        return surveyed_document(record, self.survey.options, self.survey.hints, source, line, numbered)

    def uniform_documents(
        self, records: list[Any], source: str, first_line: int
    ) -> Iterator[Document] | None:
        """Convert consecutive lines column by column, or return None if any needs a closer look.

        The records must hold only valid JSON values. This is the serial part of a build, so the loops over
        records run inside built-in functions.
        """
        if set(map(type, records)) != {dict} or len(keys := set(map(tuple, records))) != 1:
            return None
        try:
            layout = layout_of(keys.pop(), self.survey.options, self.survey.hints)
        except RecordError:
            return None
        chosen = (self.survey.options.title_column or "", *self.survey.options.text_columns)
        if layout.id is None or len(layout.texts) != 1 or "." in "".join(chosen):
            return None

        def column(name: str) -> list[Any]:
            return list(map(itemgetter(name), records))

        ids, texts = column(layout.id), column(layout.texts[0])
        titles = column(layout.title) if layout.title else [""] * len(records)
        ids = list(map(str, ids)) if set(map(type, ids)) == {int} else ids
        if set(map(type, chain(ids, titles, texts))) != {str}:
            return None
        if not (all(map(str.strip, ids)) and "".join(ids).isprintable()):
            return None
        fields = {stored: column(name) for name, stored in layout.fields}
        for name in layout.unsearched:
            values = fields[name]
            if any(map(is_prose, set(values) if set(map(type, values)) == {str} else values)):
                return None
        if not all(all(fields[name]) and set(map(type, fields[name])) == {str} for name in layout.searched):
            return None
        rows = map(dict, map(zip, repeat(tuple(fields)), zip(*fields.values(), strict=True)))
        places = repeat(source), count(first_line), repeat(0), repeat(None), repeat(layout.searched)
        return map(Document, ids, titles, texts, rows if fields else repeat(None), *places)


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
