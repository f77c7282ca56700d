"""Where a word is used, and in which cluster, read from its postings alone."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Bytes, Hashes, Longs
from senseir.search.terms import SPAN_END, SPAN_START, locate
from senseir.storage.postings import parts_of
from senseir.storage.snapshot import Snapshot
from senseir.text.strings import pack


class Occurrences(NamedTuple):
    """A row for each live document and each cluster in which it uses the word."""

    keys: Hashes
    addresses: Longs
    clusters: Bytes
    counts: Longs
    lengths: Longs  # of the document

    def where(self, rows: Bools | Longs | slice) -> "Occurrences":
        return Occurrences(*(column[rows] for column in self))  # type: ignore[arg-type]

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


def find_occurrences(snapshot: Snapshot, term: str, cluster_count: int) -> Occurrences:
    """The rows are in the order of a hash of the ids, so the first few are a fair and repeatable sample."""
    spans = locate(snapshot.table, snapshot.live.table, pack([term]), 1)[0][0]
    parts = [Occurrences(*(np.zeros(0, dtype) for dtype in ("u8", "i8", "u1", "i8", "i8")))]  # type: ignore[arg-type]
    for place, (start, end) in enumerate(spans[:, [SPAN_START, SPAN_END]].tolist()):
        live = snapshot.segments[place]
        postings = live.segment.postings
        places, clusters, counts = parts_of(postings, np.arange(start, end))
        documents = postings.documents[start + places]
        found = Occurrences(
            postings.keys[documents], documents.astype(np.int64) + (place << 16), clusters, counts,
            live.segment.lengths[documents],
        )  # fmt: skip
        parts.append(found.where(live.live[documents] & (clusters < cluster_count)))
    found = Occurrences(*map(np.concatenate, zip(*parts, strict=True)))
    return found.where(found.keys.argsort(kind="stable"))
