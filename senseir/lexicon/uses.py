"""One word's uses in some documents, read from their stored tokens."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Ints, Longs
from senseir.lexicon.matches import Matches, by_segment, token_facts, written_forms
from senseir.senses.corpus import UNKNOWN, TokenBatch
from senseir.storage.segment.addresses import document_of
from senseir.storage.segment.batches import stored_batch
from senseir.storage.segment.tokens import FIRST_TOKEN
from senseir.storage.snapshot import Snapshot
from senseir.text.folding import spelling
from senseir.text.gaps import FIELD


class Uses(NamedTuple):
    """The documents' tokens, and a row for each use."""

    batch: TokenBatch
    positions: Longs  # in the batch
    documents: Longs  # in the batch
    clusters: Longs
    matches: Matches

    def where(self, rows: Bools | Longs | slice) -> "Uses":
        columns = self.positions[rows], self.documents[rows], self.clusters[rows]
        return Uses(self.batch, *columns, self.matches.where(rows))

    def in_turns(self) -> "Uses":
        """Interleave the documents, so that the first rows are a fair sample: one use of each in turn.

        A document's first use comes last among its uses, since it is often in the title.
        """
        is_first = np.diff(self.documents, prepend=-1) != 0
        ranks, offsets = is_first.cumsum(), self.positions - self.batch.starts[self.documents]
        order = np.lexsort([offsets * 2654435761 % 2**32, is_first, ranks])
        turns = np.arange(len(order)) - ranks.searchsorted(ranks)
        return self.where(order[turns.argsort(kind="stable")])

    def surroundings(self, radius: int) -> Ints:
        return self.batch.windows(self.positions, radius)

    def windows(self, radius: int, stop_at: int = FIELD) -> Ints:
        """Return the words around each use. The use, and all past a break of level `stop_at`, are UNKNOWN."""
        batch, places = self.batch, self.positions[:, None] + np.arange(-radius, radius + 1)
        is_break = (batch.breaks.take(places, mode="clip") >= stop_at) | (places >= len(batch.words))
        parts = is_break.cumsum(axis=1)
        is_near = (parts == parts[:, [radius]]) & (places != self.positions[:, None])
        return np.where(is_near, batch.words.take(places, mode="clip"), UNKNOWN)

    def spellings(self, snapshot: Snapshot, words: Longs, radius: int) -> dict[int, str]:
        """Return how each of these words is mostly spelled near the uses.

        The model's own spelling of a stem may come from a document that is hidden or deleted.
        """
        near = self.surroundings(radius)
        rows, columns = np.nonzero(np.isin(near, words, kind="table"))
        inflections = self.batch.shapes[self.positions[rows] + columns - radius] >> 2
        kinds, firsts, counts = np.unique(
            near[rows, columns].astype(np.int64) << 8 | inflections, return_index=True, return_counts=True
        )
        # Reading a token's text is slow, so only one token of each word's commonest inflection is read.
        order = np.lexsort([-counts, kinds >> 8])
        found, places = np.unique(kinds[order] >> 8, return_index=True)
        chosen = firsts[order[places]]
        starts = self.matches.starts[rows[chosen]] + columns[chosen] - radius
        addresses = self.matches.addresses[rows[chosen]]
        written, own = written_forms(snapshot, addresses, token_facts(snapshot, addresses, starts).forms)
        return {word: spelling(written[row]) for word, row in zip(found.tolist(), own.tolist(), strict=True)}


def read_uses(snapshot: Snapshot, word: int, addresses: Longs) -> Uses:
    """Return a word's uses in these documents' titles and texts, in the order given."""
    order = addresses.argsort()
    batch = stored_batch(snapshot, addresses[order])
    positions = np.flatnonzero(batch.words == word)
    documents = batch.documents_at(positions)
    owners, starts = addresses[order][documents], positions - batch.starts[documents]
    for segment, rows in by_segment(snapshot, owners):
        first_passages = segment.tokens.first_passages[document_of(owners[rows])]
        starts[rows] += segment.passages[first_passages, FIRST_TOKEN]
    clusters = token_facts(snapshot, owners, starts).clusters
    uses = Uses(batch, positions, documents, clusters, Matches(owners, starts, starts + 1))
    return uses.where(order[documents].argsort(kind="stable"))
