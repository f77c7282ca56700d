"""Where a word is used, and in which cluster, read from its postings alone."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Doubles, Hashes, Longs, UInts
from senseir.compiled import inner_kernel, kernel, signed, unsigned
from senseir.storage.segment.addresses import address_of, document_of, segment_of
from senseir.storage.segment.lookup import SPAN_END, SPAN_START
from senseir.storage.segment.postings import SPLIT, TABLE_SIZE, Postings, postings_of, seek, split_parts, view
from senseir.storage.snapshot import Snapshot


class Occurrences(NamedTuple):
    """A row for each live document and each cluster in which it uses the word."""

    keys: Hashes
    addresses: Longs
    clusters: Longs
    counts: Longs
    lengths: Longs  # of the document

    def where(self, rows: Bools | Longs | slice) -> "Occurrences":
        return Occurrences(*(column[rows] for column in self))  # type: ignore[arg-type]

    def shuffled(self) -> "Occurrences":
        """Order the documents by a hash of their ids, so that the first few are a fair, repeatable sample."""
        return self.where(self.keys.argsort(kind="stable"))

    def by_document(self) -> "Occurrences":
        """Return one row for each document, with the sum of its counts."""
        firsts = np.flatnonzero(np.diff(self.addresses, prepend=-1))
        return self.where(firsts)._replace(counts=np.add.reduceat(self.counts, firsts))

    def sample(self, documents: int, words: int) -> Longs:
        """Return the addresses of the first documents: at most `documents`, and about `words` words."""
        first = self.where(slice(documents * 8)).by_document().where(slice(documents))
        return first.where(first.lengths.cumsum() - first.lengths < words).addresses


@inner_kernel
def _parts(postings: Postings, posting: int) -> tuple[int, int]:
    """Return a posting's range in the split table, or a range of one if its code describes it."""
    return split_parts(postings.split_postings, posting) if postings.codes[posting] == SPLIT else (0, 1)


@kernel
def _count(table: Longs, live_table: Longs, spans: UInts, clusters: int, until_all_seen: bool) -> Longs:
    counts, unseen = np.zeros(TABLE_SIZE, np.int64), clusters
    for segment in range(len(table)):
        postings, live = postings_of(table, segment), view(live_table, segment, 0, np.uint8)
        for posting in range(unsigned(spans[segment, SPAN_START]), unsigned(spans[segment, SPAN_END])):
            if len(live) and not live[postings.documents[posting]]:
                continue
            code, (first, end) = postings.codes[posting], _parts(postings, posting)
            for part in range(first, end):
                cluster = postings.split_clusters[part] if code == SPLIT else postings.code_clusters[code]
                unseen -= counts[cluster] == 0 and cluster < clusters
                counts[cluster] += 1
            if until_all_seen and not unseen:
                return counts[:clusters].copy()
    return counts[:clusters].copy()


def count_documents(snapshot: Snapshot, term: str, clusters: int) -> Longs:
    """Return how many live documents use a word in each of its clusters."""
    return _count(snapshot.table, snapshot.live.table, snapshot.locate([term])[0][0], clusters, False)


def find_used_clusters(snapshot: Snapshot, term: str, clusters: int) -> Bools:
    """Mark the clusters in which live documents use a word. This seldom reads all of its postings."""
    return _count(snapshot.table, snapshot.live.table, snapshot.locate([term])[0][0], clusters, True) > 0


@kernel
def _scan(table: Longs, live_table: Longs, spans: UInts, limits: Hashes) -> Longs:
    """Return the rows of Occurrences for the documents whose key is under their cluster's limit."""
    capacity = 0
    for segment in range(len(table)):
        splits = postings_of(table, segment).split_postings
        start, end = signed(spans[segment, SPAN_START]), signed(spans[segment, SPAN_END])
        capacity += end - start + seek(splits, signed(0), len(splits), end)
        capacity -= seek(splits, signed(0), len(splits), start)
    rows, size = np.empty((capacity, 5), np.int64), 0
    for segment in range(len(table)):
        postings, live = postings_of(table, segment), view(live_table, segment, 0, np.uint8)
        for posting in range(unsigned(spans[segment, SPAN_START]), unsigned(spans[segment, SPAN_END])):
            document, code = postings.documents[posting], postings.codes[posting]
            if len(live) and not live[document]:
                continue
            first, end = _parts(postings, posting)
            for part in range(first, end):
                cluster = postings.split_clusters[part] if code == SPLIT else postings.code_clusters[code]
                if postings.keys[document] < limits[cluster] and size < capacity:
                    count = postings.split_counts[part] if code == SPLIT else postings.code_counts[code]
                    row, size = rows[size], size + 1
                    row[0], row[1] = postings.keys[document], address_of(segment, signed(document))
                    row[2], row[3], row[4] = cluster, count, postings.lengths[document]
    return rows[:size]


def find_occurrences(snapshot: Snapshot, term: str, rates: Doubles) -> Occurrences:
    """Return about this share of each cluster's documents, chosen by a hash of their ids, by address."""
    limits, high_bits = np.zeros(TABLE_SIZE, np.uint64), (rates.clip(0, 1) * 0xFFFFFFFF).astype(np.uint64)
    limits[: len(rates)] = high_bits << 32 | 0xFFFFFFFF
    keys, *columns = _scan(snapshot.table, snapshot.live.table, snapshot.locate([term])[0][0], limits).T
    return Occurrences(keys.view(np.uint64), *columns)


def marks_of(snapshot: Snapshot, addresses: Longs) -> list[Bools]:
    """Return a mask for each segment that marks these documents."""
    marks, places = [np.zeros_like(live.live) for live in snapshot.segments], segment_of(addresses)
    for place, marked in enumerate(marks):
        marked[document_of(addresses[places == place])] = True
    return marks
