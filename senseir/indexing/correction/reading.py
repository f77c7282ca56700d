"""Reading one word's uses, from the index or from documents."""

from collections.abc import Iterator, Sequence

import numpy as np

from senseir.arrays import Bytes, Longs
from senseir.formats.document import Document
from senseir.indexing.segments.tokens import token_batch, tokenize_documents
from senseir.senses.corpus import TokenBatch
from senseir.senses.correction.uses import UseTable
from senseir.senses.model import SenseModel
from senseir.senses.tagging.use_keys import document_part
from senseir.storage.segment.addresses import address_of
from senseir.storage.segment.batches import stored_batch
from senseir.storage.segment.lookup import SPAN_END, SPAN_START
from senseir.storage.segment.postings import parts_of
from senseir.storage.snapshot import Snapshot
from senseir.text.analyzer import Analyzer
from senseir.text.strings import StringTable, pack

_WORDS_AT_ONCE = 500_000


def uses_in(model: SenseModel, batch: TokenBatch, word: int) -> tuple[UseTable, Longs]:
    """Return a word's uses as this model tags them, and their positions."""
    positions = np.flatnonzero(batch.words == word)
    return UseTable.read(model, batch, positions, model.tag(batch, np.array([word], np.int32))), positions


def tokenized_uses(
    analyzer: Analyzer, documents: Sequence[Document], model: SenseModel, vocabulary: StringTable, term: str
) -> UseTable:
    return uses_in(
        model,
        token_batch(tokenize_documents(analyzer, documents), vocabulary),
        int(vocabulary.find(pack([term]))[0]),
    )[0]


def documents_with_keys(snapshot: Snapshot, use_keys: Sequence[int]) -> list[int]:
    """Return the addresses of the live documents that may hold these uses."""
    wanted = document_part(np.array(use_keys, np.uint64))
    return [
        address_of(place, number)
        for place, live in enumerate(snapshot.segments)
        for number in np.flatnonzero(
            live.live & np.isin(document_part(live.segment.postings.keys), wanted)
        ).tolist()
    ]


def posting_parts(snapshot: Snapshot, term: str) -> Iterator[tuple[int, Longs, Bytes, Longs]]:
    """Yield each segment's place, and the document, cluster and count of the term's postings' parts."""
    for place, (live, span) in enumerate(zip(snapshot.segments, snapshot.locate([term])[0][0], strict=True)):
        postings, chosen = live.segment.postings, np.arange(int(span[SPAN_START]), int(span[SPAN_END]))
        rows, clusters, counts = parts_of(postings, chosen)
        yield place, postings.documents[chosen[rows]].astype(np.int64), clusters, counts


class StoredUses:
    """Every use of a term in the index, in reading order, as the uncorrected model tags it."""

    def __init__(self, snapshot: Snapshot, term: str) -> None:
        assert snapshot.model is not None
        word = int(snapshot.model.lookup.find(pack([term]))[0])
        parts = [uses_in(snapshot.model.plain, stored_batch(snapshot, []), word)[0]]
        addresses, offsets = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for place, documents, _, _ in posting_parts(snapshot, term):
            live, documents = snapshot.segments[place], np.unique(documents)
            documents = documents[live.live[documents]]
            turns = live.segment.lengths[documents].cumsum() // _WORDS_AT_ONCE
            for some in filter(
                len, np.split(address_of(place, documents), np.flatnonzero(np.diff(turns)) + 1)
            ):
                batch = stored_batch(snapshot, some)
                uses, positions = uses_in(snapshot.model.plain, batch, word)
                owners = batch.starts.searchsorted(positions, "right") - 1
                parts.append(uses)
                addresses.append(some[owners])
                offsets.append(positions - batch.starts[owners])
        self.uses = UseTable.joined(parts)
        self.addresses, self.offsets = (
            np.concatenate(addresses),
            np.concatenate(offsets),
        )  # tokens into the document
