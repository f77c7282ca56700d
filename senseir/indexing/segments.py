"""Turning documents into segment files. Every step is a pure function of one batch."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from senseir.formats.document import Document
from senseir.indexing.duplicates import refuse_duplicate_ids
from senseir.indexing.inversion import invert
from senseir.indexing.resources import Resources
from senseir.indexing.staging import Staged, batches_of, stage_batch
from senseir.indexing.tokens import token_batch
from senseir.senses.corpus import NO_CLUSTER, TokenBatch
from senseir.senses.documents import describe_documents
from senseir.storage.array_file import ArrayFile
from senseir.storage.manifest import SegmentEntry
from senseir.storage.segment import DESCRIPTION
from senseir.storage.stored_model import StoredModel
from senseir.storage.transaction import Transaction
from senseir.text.analyzer import Analyzer
from senseir.text.strings import StringTable

T = TypeVar("T")

_CARRIED_OVER = ("ids.", "keys", "text.", "columns.", "spellings.")


def stage(
    transaction: Transaction, analyzer: Analyzer, documents: Iterable[Document], resources: Resources
) -> list[Staged]:
    """The first pass. The documents are read once, and may not repeat an id."""
    staged = []
    step = partial(stage_batch, transaction.folder, analyzer)
    resources = replace(resources, executor=None)  # sending text to a cluster costs more than tokenising it
    with resources.bar("Reading", "documents") as bar:
        for batch in resources.map(step, batches_of(documents, resources.batch_bytes)):
            staged.append(batch)
            bar.update(batch.document_count)
    refuse_duplicate_ids(staged)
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


def _write_segment(
    transaction: Transaction, model: StoredModel | None, tokens: int, staged: Staged
) -> SegmentEntry:
    file = ArrayFile(staged.path)
    arrays = {name: file[name] for name in file if name.startswith(_CARRIED_OVER)}
    if model:
        batch = token_batch(file, model.lookup)
        clusters = np.concatenate([model.senses.tag(piece) for piece in batch.split(tokens)])
        arrays |= {DESCRIPTION + name: rows for name, rows in describe_documents(model.senses, batch).items()}
        del batch
    else:
        clusters = np.full(len(file["tokens"]), NO_CLUSTER, np.uint8)
    arrays |= invert(StringTable.from_arrays(file, "terms"), file["tokens"], file["starts"], clusters)
    return SegmentEntry(transaction.write("segment", arrays))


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
