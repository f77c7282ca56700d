"""Runs of tokens anywhere in a snapshot, and what is stored about a token."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.compiled import kernel, signed
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.lookup import cluster_of_token
from senseir.storage.segment.postings import postings_of
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.tokens import FIRST_TOKEN, form_at, passage_at, passage_cell, tokens_of
from senseir.storage.snapshot import Snapshot

OUTSIDE = -1


class Matches(NamedTuple):
    """A row for each match: its document, and the range of its tokens' positions in that segment."""

    addresses: Longs
    starts: Longs
    ends: Longs

    @classmethod
    def joined(cls, parts: Sequence["Matches"]) -> "Matches":
        return cls(*np.hstack([np.zeros((3, 0), np.int64), *(np.array(part, np.int64) for part in parts)]))

    def where(self, rows: Bools | Longs | slice) -> "Matches":
        return Matches(*(column[rows] for column in self))

    def by_segment(self, snapshot: Snapshot) -> Iterator[tuple[Segment, Longs]]:
        """Yield each segment that has matches, with their rows in reading order."""
        places = segment_of(self.addresses)
        for place in np.unique(places).tolist():
            rows = np.flatnonzero(places == place)
            yield snapshot.segments[place].segment, rows[self.starts[rows].argsort(kind="stable")]


class TokenFacts(NamedTuple):
    passages: Longs  # OUTSIDE, like the form, for a position that is not in its document
    forms: Longs
    clusters: Longs


@kernel
def _look_up(table: Longs, token_table: Longs, documents: Longs, positions: Longs) -> Longs:
    postings, tokens = postings_of(table, 0), tokens_of(token_table, 0)
    facts = np.empty((3, len(positions)), np.int64)
    for row in range(len(positions)):
        document, position = documents[row], positions[row]
        first, end = signed(tokens.first_passages[document]), signed(tokens.first_passages[document + 1])
        facts[0, row], facts[1, row], facts[2, row] = OUTSIDE, OUTSIDE, NO_CLUSTER
        if passage_cell(tokens, first, FIRST_TOKEN) <= position < passage_cell(tokens, end, FIRST_TOKEN):
            facts[0, row] = passage = passage_at(tokens, first, end, position)
            facts[1, row] = form = form_at(tokens, passage, position)
            facts[2, row] = cluster_of_token(postings, tokens, document, position, form)
    return facts


def token_facts(segment: Segment, addresses: Longs, positions: Longs) -> TokenFacts:
    """Return the passage, form and cluster of one token of each of these documents."""
    documents, positions = document_of(addresses), positions.astype(np.int64)
    return TokenFacts(*_look_up(segment.table, segment.token_table, documents, positions))
