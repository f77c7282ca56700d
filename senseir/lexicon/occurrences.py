"""Where a word is used, and in which cluster, read from its postings alone."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Doubles, Hashes, Longs, UInts
from senseir.compiled import kernel, signed, unsigned
from senseir.storage.segment.addresses import address_of, document_of, segment_of
from senseir.storage.segment.lookup import SPAN_END, SPAN_START
from senseir.storage.segment.postings import SPLIT, TABLE_SIZE, postings_of, seek, split_parts, view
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
        """Join each document's rows into its first."""
        firsts = np.flatnonzero(np.diff(self.addresses, prepend=-1))
        return self.where(firsts)._replace(counts=np.add.reduceat(self.counts, firsts))

    def sample(self, documents: int, words: int) -> Longs:
        """Return the addresses of the first documents; fewer if they are long, but at least one."""
        first = self.where(slice(documents * 8)).by_document().where(slice(documents))
        return first.where(first.lengths.cumsum() - first.lengths < words).addresses


@kernel
def _scan(table: Longs, live_table: Longs, spans: UInts, limits: Hashes, totals: Longs) -> Longs:
    """Return key, address, cluster, count and length of each posting's parts whose key is under the limit.

    `totals` receives each cluster's live documents, whatever their keys.
    """
    room = 0
    for segment in range(len(table)):
        postings = postings_of(table, segment)
        start, end = signed(spans[segment, SPAN_START]), signed(spans[segment, SPAN_END])
        splits = len(postings.split_postings)
        room += end - start + seek(postings.split_postings, signed(0), splits, end)
        room -= seek(postings.split_postings, signed(0), splits, start)
    rows = np.empty((room, 5), np.int64)
    size = 0
    for segment in range(len(table)):
        postings, live = postings_of(table, segment), view(live_table, segment, 0, np.uint8)
        for posting in range(signed(spans[segment, SPAN_START]), signed(spans[segment, SPAN_END])):
            document, code = postings.documents[unsigned(posting)], postings.codes[unsigned(posting)]
            if len(live) and not live[document]:
                continue
            first, last = split_parts(postings.split_postings, posting) if code == SPLIT else (0, 1)
            for part in range(first, last):
                cluster = postings.split_clusters[part] if code == SPLIT else postings.code_clusters[code]
                totals[cluster] += 1
                if limits[cluster] and postings.keys[document] < limits[cluster] and size < room:
                    rows[size, 0], rows[size, 1] = (
                        postings.keys[document],
                        address_of(segment, signed(document)),
                    )
                    rows[size, 2], rows[size, 4] = cluster, postings.lengths[document]
                    rows[size, 3] = (
                        postings.split_counts[part] if code == SPLIT else postings.code_counts[code]
                    )
                    size += 1
    return rows[:size]


def _scanned(snapshot: Snapshot, term: str, limits: Hashes) -> tuple[Longs, Longs]:
    totals = np.zeros(TABLE_SIZE, np.int64)
    return _scan(snapshot.table, snapshot.live.table, snapshot.locate([term])[0][0], limits, totals), totals


def count_documents(snapshot: Snapshot, term: str) -> Longs:
    """Return, by cluster, the live documents that use the word in it."""
    return _scanned(snapshot, term, np.zeros(TABLE_SIZE, np.uint64))[1]


def find_occurrences(snapshot: Snapshot, term: str, rates: Doubles) -> Occurrences:
    """Return about this share of each cluster's documents, chosen by a hash of their ids, by address."""
    limits = np.zeros(TABLE_SIZE, np.uint64)
    limits[: len(rates)] = (rates.clip(0, 1) * (2**32 - 1)).astype(np.uint64) << np.uint64(32) | np.uint64(
        2**32 - 1
    )
    keys, *columns = _scanned(snapshot, term, limits)[0].T
    return Occurrences(keys.view(np.uint64), *columns)


def marks_of(snapshot: Snapshot, addresses: Longs) -> list[Bools]:
    """Mark these documents, by segment."""
    marks, places = [np.zeros_like(live.live) for live in snapshot.segments], segment_of(addresses)
    for place, marked in enumerate(marks):
        marked[document_of(addresses[places == place])] = True
    return marks
