"""Runs of tokens anywhere in a snapshot, and what is stored about a token."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bools, Longs, kernel_input
from senseir.compiled import kernel, signed
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.segment.addresses import address_of, document_of, segment_of
from senseir.storage.segment.lookup import cluster_of_token
from senseir.storage.segment.postings import postings_of
from senseir.storage.segment.reader import Segment
from senseir.storage.segment.tokens import FIELD, FIRST_TOKEN, form_at, passage_at, passage_cell, tokens_of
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


class TokenFacts(NamedTuple):
    """A row for each token. For a position outside its document, all but the cluster are OUTSIDE."""

    forms: Longs  # numbered within the token's segment
    words: Longs
    clusters: Longs
    fields: Longs  # the FIELD of its passage


@kernel
def _look_up(table: Longs, token_table: Longs, addresses: Longs, positions: Longs) -> Longs:
    facts = np.empty((4, len(positions)), np.int64)
    for row, position in enumerate(positions):
        segment, document = segment_of(addresses[row]), document_of(addresses[row])
        postings, tokens = postings_of(table, segment), tokens_of(token_table, segment)
        first, end = signed(tokens.first_passages[document]), signed(tokens.first_passages[document + 1])
        facts[0, row], facts[1, row], facts[2, row], facts[3, row] = OUTSIDE, OUTSIDE, NO_CLUSTER, OUTSIDE
        if passage_cell(tokens, first, FIRST_TOKEN) <= position < passage_cell(tokens, end, FIRST_TOKEN):
            passage = passage_at(tokens, first, end, position)
            facts[0, row] = form = form_at(tokens, passage, position)
            facts[1, row], facts[3, row] = tokens.form_words[form], passage_cell(tokens, passage, FIELD)
            facts[2, row] = cluster_of_token(postings, tokens, document, position, form)
    return facts


def token_facts(source: Snapshot | Segment, addresses: Longs, positions: Longs) -> TokenFacts:
    """Look up one token of each of these documents."""
    rows = (kernel_input(column, np.int64) for column in (addresses, positions))
    return TokenFacts(*_look_up(source.table, source.token_table, *rows))


def by_segment(snapshot: Snapshot, addresses: Longs) -> Iterator[tuple[Segment, slice]]:
    """Yield each segment that holds some of these rising addresses, with their range."""
    ends = addresses.searchsorted(address_of(np.arange(len(snapshot.segments) + 1), 0)).tolist()
    for live, (start, end) in zip(snapshot.segments, pairwise(ends), strict=True):
        if start < end:
            yield live.segment, slice(start, end)


def written_forms(snapshot: Snapshot, addresses: Longs, forms: Longs) -> tuple[list[str], Longs]:
    """Return the distinct forms of some tokens as they are written, and each token's index among those."""
    keys, rows = np.unique(segment_of(addresses) << 32 | forms, return_inverse=True)
    parts = by_segment(snapshot, address_of(keys >> 32, 0))
    return [form for segment, own in parts for form in segment.forms.strings(keys[own] & 0xFFFFFFFF)], rows
