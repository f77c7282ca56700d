"""The first pass: each batch of documents is read once, tokenised, compressed and spooled to disk."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from senseir.arrays import Arrays
from senseir.formats.document import Document
from senseir.indexing.segments.tokens import tokenize_batch
from senseir.storage.array_file import json_arrays, write_scratch
from senseir.storage.manifest import SegmentEntry
from senseir.storage.segment.columns import store_columns
from senseir.storage.segment.document_store import store_documents
from senseir.storage.segment.postings import MAX_DOCUMENTS
from senseir.storage.segment.spellings import store_spellings
from senseir.text.analyzer import Analyzer


@dataclass
class DocumentBatch:
    """The documents of one segment, by column."""

    ids: list[str] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    parts: list[bytes] = field(default_factory=list)  # title, text and fields of each
    fields: dict[int, dict[str, Any]] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    origins: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Staged:
    path: Path
    document_count: int
    segment: SegmentEntry | None = None  # if it is written already; the file then only says where each id was


def batches_of(documents: Iterable[Document], batch_bytes: int) -> Iterator[DocumentBatch]:
    batch, size = DocumentBatch(), 0
    for document in documents:
        title, text, fields = document.title.encode(), document.text.encode(), b""
        if document.fields:
            batch.fields[len(batch.ids)] = document.fields
            fields = bytes(memoryview(orjson.dumps(document.fields)))  # orjson's own keeps kilobytes spare
        batch.ids.append(document.id)
        batch.titles.append(document.title)
        batch.parts += (title, text, fields)
        batch.sources.append(document.source)
        batch.lines.append(document.line)
        batch.origins.append(document.origin)
        size += len(document.id) + len(title) + len(text) + 4 * len(fields)  # fields stay as objects too
        if size >= batch_bytes or len(batch.ids) == MAX_DOCUMENTS:
            yield batch
            batch, size = DocumentBatch(), 0
    if batch.ids:
        yield batch


def batch_arrays(analyzer: Analyzer, batch: DocumentBatch) -> Arrays:
    titles_and_texts = batch.parts.copy()
    del titles_and_texts[2::3]
    tokenized = tokenize_batch(analyzer, batch.ids, titles_and_texts)
    sources = {source: number for number, source in enumerate(dict.fromkeys(batch.sources))}
    return {
        **tokenized,
        **store_documents(batch.parts),
        **store_columns(batch.titles, batch.fields),
        **store_spellings(tokenized["words"], tokenized["word_counts"]),
        **json_arrays([source.encode(errors="replace").decode() for source in sources]),
        "places": np.array([list(map(sources.get, batch.sources)), batch.lines], np.int64).T,
        "ids.origins": np.array(batch.origins if any(batch.origins) else [], np.uint64),
        "sorted_keys": np.sort(tokenized["keys"]),
    }


def stage_batch(folder: Path, analyzer: Analyzer, batch: DocumentBatch) -> Staged:
    return Staged(write_scratch(folder, batch_arrays(analyzer, batch)), len(batch.ids))
