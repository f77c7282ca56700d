"""Turning documents into segment files. Every step is a pure function of one batch."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import TypeVar

import numpy as np

from senseir.arrays import Arrays
from senseir.formats.document import Document
from senseir.indexing.resources import Resources
from senseir.indexing.segments.inversion import invert
from senseir.indexing.segments.staging import DocumentBatch, Staged, batch_arrays, batches_of, stage_batch
from senseir.indexing.segments.tokens import Tokenized, form_words, token_batch
from senseir.senses.corpus import UNKNOWN, TokenBatch
from senseir.storage.array_file import ArrayFile, ArraysInMemory, write_scratch
from senseir.storage.manifest import SegmentEntry
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.tokens import TOKENS
from senseir.storage.stored_model import StoredModel
from senseir.storage.transaction import Transaction
from senseir.text.analyzer import Analyzer
from senseir.text.forms import KnownForms
from senseir.text.strings import StringTable

T = TypeVar("T")

_PIECE_TOKENS = 450_000  # sampled or tagged at once; the allocator can then reuse its buffers

_SMALLEST_TASK_BYTES = 2 << 20
# Prefixes of the staged arrays that a segment stores unchanged.
_CARRIED_OVER = (
    "ids.",
    "keys",
    TOKENS,
    "extras",
    "text_fields",
    "form_counts.",
    "fields.",
    "outlines.",
    "columns.",
    "batch_bytes",
)
_FOR_DUPLICATES = ("ids.", "keys", "sorted_keys", "places", "json")


def _write_at_once(transaction: Transaction, known: KnownForms, batch: DocumentBatch) -> Staged:
    """Write a segment without senses in the first pass. Inverting needs no GIL, so it overlaps reading."""
    arrays = ArraysInMemory(batch_arrays(known.analyzer, batch, known))
    segment = SegmentEntry(transaction.write("segment", segment_arrays(arrays, None)))
    places = {name: array for name, array in arrays.items() if name.startswith(_FOR_DUPLICATES)}
    return Staged(write_scratch(transaction.folder, places), len(batch.ids), segment)


def stage(
    transaction: Transaction, analyzer: Analyzer, documents: Iterable[Document], resources: Resources,
    words_only: bool = False,
) -> list[Staged]:  # fmt: skip
    """The first pass: read the documents once, and spool their tokens. The caller removes repeated ids."""
    staged = []
    step = partial(_write_at_once, transaction) if words_only else partial(stage_batch, transaction.folder)
    resources = replace(resources, executor=None)  # sending text to a cluster costs more than tokenising it
    with resources.bar("Reading", "documents") as bar:
        batches = batches_of(documents, resources.batch_bytes)
        for batch in resources.map(partial(step, KnownForms(analyzer)), batches):
            staged.append(batch)
            bar.update(batch.document_count)
    return staged


def _apply(step: Callable[[TokenBatch], T], vocabulary: StringTable, task: tuple[Staged, range]) -> list[T]:
    staged, documents = task
    return [
        step(piece)
        for piece in token_batch(ArrayFile(staged.path), vocabulary, documents).split(_PIECE_TOKENS)
    ]


@dataclass(frozen=True)
class StagedBatches:
    """The spooled collection, as training sees it."""

    staged: list[Staged]
    vocabulary: StringTable
    resources: Resources

    def map(self, step: Callable[[TokenBatch], T]) -> Iterator[T]:
        tasks = [(batch, documents) for batch in self.staged for documents in self._shares(batch)]
        with self.resources.bar("Learning senses", "batches", len(tasks)) as bar:
            apply = partial(_apply, step, self.vocabulary)
            for results in self.resources.map(apply, tasks):
                yield from results
                bar.update()

    def _shares(self, batch: Staged) -> list[range]:
        """Split a batch's documents into ranges if there are too few batches for two tasks per worker."""
        wanted = math.ceil(2 * self.resources.workers / len(self.staged))
        count = min(wanted, math.ceil(batch.path.stat().st_size / _SMALLEST_TASK_BYTES))
        return [
            range(*ends) for ends in pairwise(batch.document_count * n // count for n in range(count + 1))
        ]


def segment_arrays(file: Tokenized, model: StoredModel | None) -> Arrays:
    """Tag a tokenised batch and invert it."""
    arrays = {name: file[name] for name in file if name.startswith(_CARRIED_OVER)}
    if model:
        words = form_words(file, model.lookup)
        batch = token_batch(file, words)
        clusters = np.concatenate([model.senses.tag(piece) for piece in batch.split(_PIECE_TOKENS)])
        del batch
    else:
        words, clusters = np.full(len(file[TOKENS + "form_terms"]), UNKNOWN, np.int32), np.zeros(0, np.uint8)
    return arrays | {TOKENS + "form_words": words} | invert(file, clusters)


def segment_in_memory(analyzer: Analyzer, model: StoredModel | None, batch: DocumentBatch) -> Segment:
    """Index a batch as a build would, without writing it."""
    arrays = segment_arrays(ArraysInMemory(batch_arrays(analyzer, batch)), model)
    return Segment(ArraysInMemory(arrays))


def _write_segment(transaction: Transaction, model: StoredModel | None, staged: Staged) -> SegmentEntry:
    return staged.segment or SegmentEntry(
        transaction.write("segment", segment_arrays(ArrayFile(staged.path), model))
    )


def write_segments(
    transaction: Transaction, model: StoredModel | None, staged: list[Staged], resources: Resources
) -> tuple[SegmentEntry, ...]:
    """The second pass: tag with the frozen model, and invert."""
    entries = []
    with resources.bar("Writing", "documents", sum(batch.document_count for batch in staged)) as bar:
        written = resources.map(partial(_write_segment, transaction, model), staged)
        for entry, batch in zip(written, staged, strict=True):
            entries.append(entry)
            bar.update(batch.document_count)
    return tuple(entries)
