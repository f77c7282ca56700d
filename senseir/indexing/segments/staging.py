"""The first pass: each batch of documents is read once, tokenised, compressed and spooled to disk."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from senseir.arrays import Arrays
from senseir.formats.document import Document
from senseir.indexing.segments.tokens import DocumentTexts, tokenize_texts
from senseir.storage.array_file import json_arrays, write_scratch
from senseir.storage.manifest import SegmentEntry
from senseir.storage.segment.columns import store_columns
from senseir.storage.segment.forms import store_form_counts
from senseir.storage.segment.postings import MAX_DOCUMENTS
from senseir.storage.segment.reader import outline_record
from senseir.storage.segment.records import store_records
from senseir.storage.segment.tokens import TEXT_FIELD
from senseir.text.analyzer import Analyzer
from senseir.text.forms import KnownForms


@dataclass
class DocumentBatch:
    """The documents of one segment, by column."""

    texts: DocumentTexts = field(default_factory=DocumentTexts)
    titles: list[str] = field(default_factory=list)
    fields: dict[int, dict[str, Any]] = field(default_factory=dict)
    field_records: list[bytes] = field(default_factory=list)
    searched: dict[int, tuple[str, ...]] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    origins: list[int] = field(default_factory=list)
    size: int = 0  # in bytes, roughly

    @property
    def ids(self) -> list[str]:
        return self.texts.ids

    def add(self, document: Document) -> None:
        record = b""
        if document.fields:
            self.fields[len(self.titles)] = document.fields
            record = bytes(memoryview(orjson.dumps(document.fields)))  # a copy; orjson over-allocates
        if document.searched:
            self.searched[len(self.titles)] = document.searched
        self.titles.append(document.title)
        self.field_records.append(record)
        self.sources.append(document.source)
        self.lines.append(document.line)
        self.origins.append(document.origin)
        # Fields count four times, since they are also held as Python objects.
        self.size += len(document.id) + self.texts.add(document) + 4 * len(record)

    def outline_records(self) -> list[bytes]:
        outlines, firsts = self.texts.outlines, self.texts.first_texts
        if not (outlines or self.searched):
            return []
        return [
            outline_record(outlines.get(first + TEXT_FIELD), self.searched.get(number, ()))
            for number, first in enumerate(firsts)
        ]


@dataclass(frozen=True)
class Staged:
    path: Path
    document_count: int
    segment: SegmentEntry | None = None  # if already written; `path` then holds only ids and their lines


def batches_of(documents: Iterable[Document], batch_bytes: int) -> Iterator[DocumentBatch]:
    batch = DocumentBatch()
    for document in documents:
        batch.add(document)
        if batch.size >= batch_bytes or len(batch.titles) == MAX_DOCUMENTS:
            yield batch
            batch = DocumentBatch()
    if batch.ids:
        yield batch


def batch_arrays(analyzer: Analyzer, batch: DocumentBatch, known: KnownForms | None = None) -> Arrays:
    tokenized = tokenize_texts(analyzer, batch.texts, known)
    sources = {source: number for number, source in enumerate(dict.fromkeys(batch.sources))}
    return {
        **tokenized,
        **store_records("fields", batch.field_records),
        **store_records("outlines", batch.outline_records()),
        **store_columns(batch.titles, batch.fields),
        **store_form_counts(tokenized["counts_by_form"]),
        "batch_bytes": np.array([batch.size], np.int64),
        **json_arrays([source.encode(errors="replace").decode() for source in sources]),
        "places": np.array([list(map(sources.get, batch.sources)), batch.lines], np.int64).T,
        "ids.origins": np.array(batch.origins if any(batch.origins) else [], np.uint64),
        "sorted_keys": np.sort(tokenized["keys"]),
    }


def stage_batch(folder: Path, known: KnownForms, batch: DocumentBatch) -> Staged:
    return Staged(write_scratch(folder, batch_arrays(known.analyzer, batch, known)), len(batch.ids))
