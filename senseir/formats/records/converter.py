"""Turning one file's records into documents, once a survey of the first ones has settled the columns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, repeat
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from senseir.errors import DataError
from senseir.formats.document import Document
from senseir.formats.records.columns import RecordError, chosen_names, columns_phrase, roles_of
from senseir.formats.records.conversion import as_document, public_key, surveyed_document
from senseir.formats.records.ids import content_id, without_blanks
from senseir.formats.records.options import NotDocumentsError, ReadContext
from senseir.formats.records.survey import SAMPLE_RECORDS, is_prose, nested_prose, survey
from senseir.limits import MAX_NESTING

_SAMPLE_CHARACTERS = 2**24


class PlacedRecord(NamedTuple):
    """A parsed record, and where it was read."""

    source: str
    line: int
    number: int  # for ids of the form FILE:NUMBER
    record: Any  # a DataError if it could not be parsed


class Converter:
    """The column roles of one file, as a survey of its first records found them."""

    def __init__(self, sample: Sequence[object], source: str, line: int, context: ReadContext) -> None:
        """Raise NotDocumentsError if the sample, which starts at `line`, has nothing to search."""
        self._context = context
        records = [record for record in sample if type(record) is dict]
        try:
            self.survey = survey(records, context.options)
        except RecordError as error:
            raise NotDocumentsError.at(source, line, *error.args) from None
        roles = self.survey.roles
        self._has_nested_columns = "." in "".join(chosen_names(self.survey.options))
        # A folder also holds settings and measurements, so there a guess at the text is not enough.
        if not (self.survey.has_prose or ((roles.texts or roles.title) and not context.in_folder)):
            fault = f"there is no text among {columns_phrase([*dict.fromkeys(chain(*records))])}"
            raise NotDocumentsError.at(
                source, line, fault, 'Add a "text", or name its column with --text-column.'
            )

    def report_columns(self, source: str, are_typed: bool = False) -> None:
        """Report the roles, and any two-digit years. With `are_typed`, the reader reports those itself."""
        if description := self.survey.description():
            self._context.report.columns.append((source, description))
        self._context.report.notes += (
            f"{source}: column {name!r} has two-digit years, which filters and sorting read as 1950 to 2049. "
            "If that is wrong, write them in full."
            for name in self.survey.short_years
            if not are_typed
        )

    def plain_documents(
        self, records: list[Any], source: str, lines: Sequence[int]
    ) -> Iterable[Document] | None:
        """Convert a block of parsed JSON column by column, or return None if it needs `convert_each`.

        This is the fast path for the serial part of a build, so its loops run inside built-in functions.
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
            roles = roles_of(tuple(records[0]), self.survey.options, self.survey.hints)
        except RecordError:
            return None
        if len(roles.texts) != 1 or self._has_nested_columns:
            return None
        if roles.id is None and (self.survey.roles.id or self._context.options.number_records):
            return None
        ids, texts = column(roles.id) if roles.id else ["?"] * len(records), column(roles.texts[0])
        titles = column(roles.title) if roles.title else [""] * len(records)
        fields = {stored: column(name) for name, stored in roles.fields}
        ids = list(map(str, ids)) if type(ids[0]) is int and _types(ids) == {int} else ids
        if _types(titles) != {str}:
            titles = ["" if title is None else title for title in titles]
            if _types(titles) != {str}:
                return None
        if not (_types(ids) == _types(texts) == {str} and all(map(is_parsed_exactly, fields.values()))):
            return None
        if not (all(map(str.strip, ids)) and "".join(ids).isprintable()):
            return None
        if any(any(map(is_prose, _distinct_strings(fields[name]))) for name in roles.unsearched):
            return None
        if any(_has_nested_prose(name, fields[name]) for name in roles.unsearched):
            return None
        if not all(all(fields[name]) and _types(fields[name]) == {str} for name in roles.searched):
            return None
        rows = map(dict, map(zip, repeat(tuple(fields)), zip(*fields.values(), strict=True)))
        rest = repeat(source), lines, repeat(0), repeat(None), repeat(roles.searched)
        stored = rows if fields else repeat(None)
        if roles.id:
            return map(Document, ids, titles, texts, stored, *rest)
        keys = list(map(public_key, records, repeat(roles)))
        ids = [key or content_id(without_blanks(record)) for key, record in zip(keys, records, strict=True)]
        return map(Document, ids, titles, texts, stored, *rest, records, map(bool, keys))


def is_parsed_exactly(values: list[Any]) -> bool:
    """Check that nothing is nested too deeply, and that orjson read no integer of over 64 bits as a float."""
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
    yield from convert_each(records, converter, context)


def convert_each(
    records: Iterable[PlacedRecord], converter: Converter | None, context: ReadContext
) -> Iterator[Document]:
    """Convert records one at a time, and reject the bad ones. Without a converter, each is surveyed alone."""
    for source, line, number, record in records:
        try:
            if isinstance(record, DataError):
                raise record
            if converter is None:
                yield as_document(record, source, line, context.options)
            else:
                numbered = f"{context.file_id}:{number}" if context.options.number_records else ""
                options, hints = converter.survey.options, converter.survey.hints
                yield surveyed_document(record, options, hints, source, line, numbered)
        except DataError as error:
            context.reject(error)
