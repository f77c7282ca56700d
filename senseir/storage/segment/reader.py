"""One immutable file of documents, and which of them have been deleted since."""

import struct
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
import orjson

from senseir.arrays import Bools, Bytes, Hashes, Ints, Longs, UInts
from senseir.formats.document import Document, Outline, Section
from senseir.storage.array_file import ArrayFile, damaged
from senseir.storage.manifest import SegmentEntry
from senseir.storage.segment.columns import Column, Columns
from senseir.storage.segment.forms import Forms
from senseir.storage.segment.postings import MAX_DOCUMENTS, Postings, addresses, read_postings
from senseir.storage.segment.records import Records
from senseir.storage.segment.text import WrittenPassages, write_passages
from senseir.storage.segment.tokens import (
    FIELD,
    FIRST_TOKEN,
    PASSAGE_SIZE,
    SIZES,
    START,
    TEXT_FIELD,
    Tokens,
    read_tokens,
)
from senseir.text.characters import in_characters
from senseir.text.outline import Headings
from senseir.text.passages import trimmed
from senseir.text.strings import StringTable, unpack

K = TypeVar("K")
V = TypeVar("V")

_PASSAGES_AT_ONCE = 4_096


class StoredPassage(NamedTuple):
    """A passage without the white space around it. Offsets are characters of its title, text or field."""

    text: str
    start: int
    end: int
    field: int
    first_token: int  # its position in the segment
    forms: Ints
    spans: UInts


@contextmanager
def reading(file: ArrayFile) -> Iterator[None]:
    """Report contents that match their checksums but make no sense."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, struct.error) as error:
        raise damaged(file.path, f"it is not laid out as senseir writes it ({error})") from error


def outline_record(outline: Outline | None, searched: tuple[str, ...]) -> bytes:
    record: dict[str, Any] = {"searched": searched} if searched else {}
    if outline:
        record |= {"sections": list(map(tuple, outline.sections)), "blocks": outline.blocks}
    return bytes(memoryview(orjson.dumps(record))) if record else b""  # a copy frees orjson's spare bytes


def _outline(record: dict[str, Any]) -> Outline | None:
    if "sections" not in record:
        return None
    return Outline(tuple(Section(*row) for row in record["sections"]), tuple(map(tuple, record["blocks"])))


def _read_headings(outlines: Records, document: int) -> Headings:
    return Headings(_outline(next(outlines.read([document]))) or Outline())


def _read_anchors(file: ArrayFile, outlines: Records, tokens: Tokens, document: int) -> dict[str, int]:
    with reading(file):
        sections = next(outlines.read([document])).get("sections", ())
        first, end = tokens.first_passages[document : document + 2]
        rows = tokens.passages.reshape(-1, PASSAGE_SIZE)[first:end]
        starts = rows[rows[:, FIELD] >> 1 == TEXT_FIELD, START].tolist()
        return {anchor: bisect_right(starts, start) - 1 for start, *_, anchor in reversed(sections) if anchor}


class Segment:
    """Each part is checked and read when it is first needed."""

    def __init__(self, file: ArrayFile) -> None:
        self.file = file
        self._remembered: dict[object, tuple[object, object]] = {}

    @cached_property
    def ids(self) -> StringTable:
        with reading(self.file):
            ids = StringTable.from_arrays(self.file, "ids")
            if not 0 < ids.size <= MAX_DOCUMENTS:
                raise ValueError("it has too few or too many documents")
            return ids

    @cached_property
    def origins(self) -> Hashes:
        """By document, a hash of the source file that owns it. Empty if no file owns any."""
        with reading(self.file):
            origins = self.file.get("ids.origins", np.zeros(0, np.uint64))
            if origins.dtype != np.uint64 or origins.shape not in ((0,), (self.ids.size,)):
                raise ValueError("its origins are inconsistent")
            return origins

    @cached_property
    def stored_bytes(self) -> int:
        """The size of the batch that it was made from, as staging counts it."""
        with reading(self.file):
            return int(self.file["batch_bytes"][0])

    @cached_property
    def terms(self) -> StringTable:
        with reading(self.file):
            return StringTable.from_arrays(self.file, "terms")

    @cached_property
    def lengths(self) -> Longs:
        with reading(self.file):
            lengths = self.file["lengths"]
            if lengths.shape != (self.ids.size,) or not 0 <= lengths.min() <= float(lengths.max()) < 2**32:
                raise ValueError("its lengths are inconsistent")
            return lengths.astype(np.int64)

    @cached_property
    def postings(self) -> Postings:
        _ = self.ids, self.terms  # checks the two tables among the postings' arrays
        with reading(self.file):
            return read_postings(self.file)

    @cached_property
    def table(self) -> Longs:
        """A table for postings_of() with this segment alone."""
        return np.array([addresses(self.postings)], np.int64)

    @cached_property
    def text_fields(self) -> list[str]:
        """The name of each field that has tokens, by number."""
        with reading(self.file):
            return ["title", "text", *unpack(self.file["text_fields"])]

    @cached_property
    def tokens(self) -> Tokens:
        sizes = self.ids.size, self.terms.size, len(self.text_fields)
        with reading(self.file):
            return read_tokens(self.file, *sizes)

    @cached_property
    def token_table(self) -> Longs:
        """A table for tokens_of() with this segment alone."""
        return np.array([addresses(self.tokens)], np.int64)

    @cached_property
    def highest_word(self) -> int:
        return int(self.tokens.form_words.max(initial=-1))

    @cached_property
    def passages(self) -> UInts:
        """A row for each passage, and one that marks the ends."""
        return self.tokens.passages.reshape(-1, PASSAGE_SIZE)

    @cached_property
    def forms(self) -> Forms:
        with reading(self.file):
            return Forms(self.file, self.tokens, self.terms)

    @cached_property
    def _fields(self) -> Records:
        return Records(self.file, "fields")

    @cached_property
    def _outlines(self) -> Records:
        return Records(self.file, "outlines")

    @cached_property
    def _columns(self) -> Columns:
        with reading(self.file):
            return Columns(self.file, self.ids.size)

    @property
    def field_names(self) -> list[str]:
        return list(self._columns.names)

    def column(self, name: str) -> Column:
        with reading(self.file):
            return self._columns[name]

    def field_cells(self, name: str | None) -> Bools:
        """Mark the FIELD values of a field's passages, or for None of all that plain queries search."""
        if name is None:
            return np.tile([True, False], len(self.text_fields))
        return np.repeat([known == name for known in self.text_fields], 2)

    def field_lengths(self, name: str) -> tuple[Longs, Bools]:
        """Return each document's length within one field, and whether plain queries search that."""
        cells, documents = self.passages[:-1, FIELD], self.tokens.first_passages
        lengths = (self.passages[:-1, SIZES] >> 16).astype(np.int64) * self.field_cells(name)[cells]
        all_of, searched = (
            np.diff(np.append(0, part.cumsum())[documents]) for part in (lengths, lengths * (~cells & 1))
        )
        return all_of, searched > 0

    def remember(self, compute: "Callable[[Segment, K], V]", key: K) -> V:
        """Return compute(self, key). The result for the latest key is cached with the segment."""
        known = self._remembered.get(compute)
        if known is None or known[0] != key:
            known = self._remembered[compute] = key, compute(self, key)
        return cast(V, known[1])

    def write_passages(self, passages: Longs, with_tokens: bool = True) -> WrittenPassages:
        """Return many passages in one call."""
        with reading(self.file):
            return write_passages(self.tokens, self.token_table, passages, with_tokens)

    def passage(self, number: int) -> StoredPassage:
        written, row = self.write_passages(np.array([number], np.int64)), self.passages[number].tolist()
        text, start, end = trimmed(written.data.decode(errors="replace"), row[START])
        spans = in_characters(written.data, written.spans) + np.uint32(row[START])
        return StoredPassage(text, start, end, row[FIELD] >> 1, row[FIRST_TOKEN], written.forms, spans)

    @cached_property
    def _headings(self) -> Callable[[int], Headings]:
        return lru_cache(maxsize=64)(partial(_read_headings, self._outlines))

    def heading(self, document: int, start: int) -> tuple[tuple[str, ...], str]:
        """Return the headings above the passage that starts here in a document's text, and its anchor."""
        if self._outlines.is_empty:
            return (), ""
        with reading(self.file):
            return self._headings(document).at(start)

    @cached_property
    def has_outlines(self) -> bool:
        return "outlines.firsts" in self.file

    @cached_property
    def anchors(self) -> Callable[[int], dict[str, int]]:
        """A cached function that maps a document's anchors to the numbers of their passages."""
        return lru_cache(maxsize=1024)(partial(_read_anchors, self.file, self._outlines, self.tokens))

    def _sources(self, documents: Longs, count: int) -> list[str]:
        """Return each document's title, or with a count of 2 its title and its text in turn."""
        firsts = self.tokens.first_passages[documents].astype(np.int64)
        sizes = self.tokens.first_passages[documents + 1] - firsts
        owners = np.repeat(np.arange(len(documents)), sizes)
        passages = (firsts - sizes.cumsum() + sizes)[owners] + np.arange(len(owners))
        fields = self.passages[passages, FIELD] >> 1
        is_wanted = fields < count
        data, offsets = self.write_passages(passages[is_wanted], False)[:2]
        starts = (count * owners + fields)[is_wanted].searchsorted(np.arange(count * len(documents) + 1))
        with reading(self.file):
            return [data[start:end].decode() for start, end in pairwise(offsets[starts].tolist())]

    def titles(self, documents: Longs) -> list[str]:
        return self._sources(documents, 1)

    def title(self, document: int) -> str:
        return self.titles(np.array([document]))[0]

    def fields_of(self, documents: Longs) -> list[dict[str, Any]]:
        with reading(self.file):
            return list(self._fields.read(documents.tolist()))

    def fields(self, document: int) -> dict[str, Any]:
        if self._fields.is_empty:
            return {}
        with reading(self.file):
            return next(self._fields.read([document]))

    def _titles_and_texts(self, documents: Longs) -> Iterator[tuple[str, str]]:
        firsts = self.tokens.first_passages
        turns = (firsts[documents + 1] - firsts[documents]).cumsum() // _PASSAGES_AT_ONCE
        for some in np.split(documents, np.flatnonzero(np.diff(turns)) + 1):
            sources = self._sources(some, 2)
            yield from zip(sources[::2], sources[1::2], strict=True)

    def read(self, numbers: Sequence[int]) -> Iterator[Document]:
        """Yield whole documents, as they were given."""
        with reading(self.file):
            texts = self._titles_and_texts(np.array(numbers, np.int64))
            records = zip(self._fields.read(numbers), self._outlines.read(numbers), strict=True)
            for number, (title, text), (fields, shape) in zip(numbers, texts, records, strict=True):
                yield Document(
                    self.ids.string(number), title, text, fields,
                    origin=int(self.origins[number]) if len(self.origins) else 0,
                    outline=_outline(shape), searched=tuple(shape.get("searched", ())),
                )  # fmt: skip


@dataclass(frozen=True)
class LiveSegment:
    """A segment as one commit sees it."""

    entry: SegmentEntry
    segment: Segment
    live: Bools  # by document

    @cached_property
    def document_count(self) -> int:
        return int(np.count_nonzero(self.live))

    @cached_property
    def word_count(self) -> int:
        return int(self.segment.lengths.sum(where=self.live))

    def find(self, packed_ids: Bytes) -> Longs:
        """Return each id's document number, or -1 if it is absent or deleted."""
        numbers = self.segment.ids.find(packed_ids).astype(np.int64)
        return np.where(self.live[numbers], numbers, -1)

    def documents(self) -> Iterator[Document]:
        return self.segment.read(np.flatnonzero(self.live).tolist())
