"""Tagging external text as adding it would, including the edits that give a query's matches to a sense."""

import numpy as np

from senseir.arrays import Bytes
from senseir.formats.document import Document
from senseir.indexing.segments.staging import DocumentBatch
from senseir.indexing.segments.writing import segment_in_memory
from senseir.lexicon.annotation import TaggedDocument
from senseir.lexicon.matches import token_facts
from senseir.search.encoding.external import ExternalDocuments
from senseir.search.taught_queries import label_matches, words_with_queries
from senseir.storage.array_file import ArraysInMemory
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.retagging import RetaggedSegment, Retagging
from senseir.storage.snapshot import Snapshot


def indexed_in_memory(snapshot: Snapshot, batch: DocumentBatch) -> Segment:
    """Return the segment that adding these documents would give, without writing it."""
    segment = segment_in_memory(snapshot.analyzer, snapshot.model, batch)

    def retag(changes: dict[int, Retagging]) -> Snapshot:
        nonlocal segment
        for rows in changes.values():
            segment = RetaggedSegment(segment, ArraysInMemory(rows._asdict()))
        return ExternalDocuments(snapshot, [segment])

    if words_with_queries(snapshot):
        label_matches(retag({}), retag)
    return segment


class TaggedText(TaggedDocument):
    """A text from outside the index. If an edit's query could match it, it is indexed in memory first."""

    def __init__(self, snapshot: Snapshot, text: str, title: str) -> None:
        self._index, self._document = snapshot, Document("", title, text, {})
        super().__init__(snapshot, self._document)

    def clusters(self) -> Bytes:
        if not np.isin(self.batch.words, list(words_with_queries(self._index))).any():
            return super().clusters()
        batch, positions = DocumentBatch(), np.arange(len(self.batch.words))
        batch.add(self._document)
        segment = indexed_in_memory(self._index, batch)
        return token_facts(segment, np.zeros_like(positions), positions).clusters.astype(np.uint8)
