"""Turning documents into segment files. Every step is a pure function of one batch."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from senseir.arrays import Arrays
from senseir.formats.document import Document
from senseir.indexing.resources import Resources
from senseir.indexing.segments.inversion import invert
from senseir.indexing.segments.staging import DocumentBatch, Staged, batch_arrays, batches_of, stage_batch
from senseir.indexing.segments.tokens import Tokenized, token_batch
from senseir.senses.corpus import NO_CLUSTER, TokenBatch
from senseir.senses.tagging.documents import describe_documents
from senseir.storage.array_file import ArrayFile, write_scratch
from senseir.storage.manifest import SegmentEntry
from senseir.storage.segment.reader import DESCRIPTION
from senseir.storage.stored_model import StoredModel
from senseir.storage.transaction import Transaction
from senseir.text.analyzer import Analyzer
from senseir.text.strings import StringTable, frozen

T = TypeVar("T")

_CARRIED_OVER = ("ids.", "keys", "text.", "columns.", "spellings.")
_FOR_DUPLICATES = ("ids.", "keys", "sorted_keys", "places", "json")


def _write_at_once(transaction: Transaction, analyzer: Analyzer, batch: DocumentBatch) -> Staged:
    """With no senses to wait for, inverting fills the time that other threads spend in Python."""
    arrays = {name: frozen(array) for name, array in batch_arrays(analyzer, batch).items()}
    segment = SegmentEntry(transaction.write("segment", _segment_arrays(arrays, None, 0)))
    places = {name: array for name, array in arrays.items() if name.startswith(_FOR_DUPLICATES)}
    return Staged(write_scratch(transaction.folder, places), len(batch.ids), segment)


def stage(
    transaction: Transaction, analyzer: Analyzer, documents: Iterable[Document], resources: Resources,
    words_only: bool = False,
) -> list[Staged]:  # fmt: skip
    """The first pass. The documents are read once. The caller sees to repeated ids."""
    staged = []
    step = partial(_write_at_once, transaction) if words_only else partial(stage_batch, transaction.folder)
    resources = replace(resources, executor=None)  # sending text to a cluster costs more than tokenising it
    with resources.bar("Reading", "documents") as bar:
        for batch in resources.map(partial(step, analyzer), batches_of(documents, resources.batch_bytes)):
            staged.append(batch)
            bar.update(batch.document_count)
    return staged


def _apply(step: Callable[[TokenBatch], T], vocabulary: StringTable, tokens: int, staged: Staged) -> list[T]:
    return [step(piece) for piece in token_batch(ArrayFile(staged.path), vocabulary).split(tokens)]


@dataclass(frozen=True)
class StagedBatches:
    """The spooled collection, as training sees it."""

    staged: list[Staged]
    vocabulary: StringTable
    resources: Resources

    def map(self, step: Callable[[TokenBatch], T]) -> Iterator[T]:
        with self.resources.bar("Learning senses", "batches", len(self.staged)) as bar:
            apply = partial(_apply, step, self.vocabulary, self.resources.piece_tokens)
            for results in self.resources.map(apply, self.staged):
                yield from results
                bar.update()


def _segment_arrays(file: Tokenized, model: StoredModel | None, tokens: int) -> Arrays:
    arrays = {name: file[name] for name in file if name.startswith(_CARRIED_OVER)}
    if model:
        batch = token_batch(file, model.lookup)
        clusters = np.concatenate([model.senses.tag(piece) for piece in batch.split(tokens)])
        arrays |= {DESCRIPTION + name: rows for name, rows in describe_documents(model.senses, batch).items()}
        del batch
    else:
        clusters = np.full(len(file["tokens"]), NO_CLUSTER, np.uint8)
    return arrays | invert(StringTable.from_arrays(file, "terms"), file["tokens"], file["starts"], clusters)


def _write_segment(
    transaction: Transaction, model: StoredModel | None, tokens: int, staged: Staged
) -> SegmentEntry:
    return staged.segment or SegmentEntry(
        transaction.write("segment", _segment_arrays(ArrayFile(staged.path), model, tokens))
    )


def write_segments(
    transaction: Transaction, model: StoredModel | None, staged: list[Staged], resources: Resources
) -> tuple[SegmentEntry, ...]:
    """The second pass: tag with the frozen model, and invert."""
    entries = []
    with resources.bar("Writing", "documents", sum(batch.document_count for batch in staged)) as bar:
        written = resources.map(partial(_write_segment, transaction, model, resources.piece_tokens), staged)
        for entry, batch in zip(written, staged, strict=True):
            entries.append(entry)
            bar.update(batch.document_count)
    return tuple(entries)
