"""Where a word is used, and in which cluster, read from its postings alone."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Bools, Doubles, Hashes, Longs, UInts
from senseir.compiled import kernel, signed, unsigned
from senseir.storage.segment.lookup import SPAN_END, SPAN_START
from senseir.storage.segment.postings import SPLIT, TABLE_SIZE, postings_of, seek, split_parts, view
from senseir.storage.segment.reader import reading
from senseir.storage.snapshot import Snapshot

ABSENT = -1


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

    def sample(self, documents: int, words: int) -> list[int]:
        """Return the addresses of the first documents; fewer if they are long, but at least one."""
        first = self.where(slice(documents * 8)).by_document().where(slice(documents))
        addresses: list[int] = first.addresses[first.lengths.cumsum() - first.lengths < words].tolist()
        return addresses

    def marks(self, snapshot: Snapshot) -> list[Bools]:
        """Mark these documents, by segment."""
        marks = [np.zeros_like(live.live) for live in snapshot.segments]
        places = self.addresses >> 16
        for place, marked in enumerate(marks):
            marked[self.addresses[places == place] & 0xFFFF] = True
        return marks


@kernel
def _scan(table: Longs, live_table: Longs, spans: UInts, limits: Hashes) -> Longs:
    """Return key, address, cluster, count and length of each posting's parts whose key is under the limit."""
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
            first, last = split_parts(postings.split_postings, posting) if code == SPLIT else (0, 1)
            for part in range(first, last):
                cluster = postings.split_clusters[part] if code == SPLIT else postings.code_clusters[code]
                if (
                    postings.keys[document] < limits[cluster]
                    and size < room
                    and (not len(live) or live[document])
                ):
                    rows[size, 0], rows[size, 1] = postings.keys[document], segment << 16 | signed(document)
                    rows[size, 2], rows[size, 4] = cluster, postings.lengths[document]
                    rows[size, 3] = (
                        postings.split_counts[part] if code == SPLIT else postings.code_counts[code]
                    )
                    size += 1
    return rows[:size]


def _spans(snapshot: Snapshot, term: str) -> UInts:
    spans: UInts = snapshot.locate([term])[0][0]
    return spans


def find_occurrences(snapshot: Snapshot, term: str, rates: Doubles) -> Occurrences:
    """Return about this share of each cluster's documents, chosen by a hash of their ids, by address."""
    limits = np.zeros(TABLE_SIZE, np.uint64)
    limits[: len(rates)] = (rates.clip(0, 1) * (2**32 - 1)).astype(np.uint64) << np.uint64(32) | np.uint64(
        2**32 - 1
    )
    keys, *columns = _scan(snapshot.table, snapshot.live.table, _spans(snapshot, term), limits).T
    return Occurrences(keys.view(np.uint64), *columns)


@kernel
def _look_up(table: Longs, spans: UInts, addresses: Longs) -> Longs:
    clusters = np.full(len(addresses), ABSENT, np.int64)
    for row, address in enumerate(addresses):
        segment, document = address >> 16, address & 0xFFFF
        postings, end = postings_of(table, segment), signed(spans[segment, SPAN_END])
        posting = seek(postings.documents, signed(spans[segment, SPAN_START]), end, document)
        if posting == end or postings.documents[posting] != document:
            continue
        if postings.codes[posting] != SPLIT:
            clusters[row] = postings.code_clusters[postings.codes[posting]]
            continue
        main, last = split_parts(postings.split_postings, posting)
        for part in range(main, last):
            main = part if postings.split_counts[part] > postings.split_counts[main] else main
        clusters[row] = signed(postings.split_clusters[main]) if main < last else ABSENT
    return clusters


def main_clusters(snapshot: Snapshot, term: str, addresses: Longs) -> Longs:
    """Return the cluster in which each of these documents uses the word most, or ABSENT."""
    return _look_up(snapshot.table, _spans(snapshot, term), np.array(addresses, np.int64))


def described(snapshot: Snapshot, name: str, addresses: Longs) -> NDArray[Any]:
    """Return the rows of one of describe_documents' arrays, for rising addresses."""
    cuts = addresses.searchsorted(np.arange(len(snapshot.segments) + 1) << 16).tolist()
    rows = []
    for live, (first, last) in zip(snapshot.segments, pairwise(cuts), strict=True):
        if first < last:
            with reading(live.segment.file):
                rows.append(live.segment.descriptions[name][addresses[first:last] & 0xFFFF, :])
    return np.concatenate(rows) if rows else np.zeros((0, 0), np.uint8)
