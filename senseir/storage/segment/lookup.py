"""Finding a term's postings in every segment."""

import numpy as np

from senseir.arrays import Bytes, Longs, UInt16s, UInts
from senseir.compiled import inner_kernel, kernel, prefetch, signed, unsigned
from senseir.senses.corpus import NO_CLUSTER
from senseir.storage.segment.postings import (
    BOUND,
    ENTRY_SIZE,
    FIRST_POSTING,
    POSTINGS_PER_SEEK,
    SPLIT,
    Postings,
    find_posting,
    main_cluster,
    postings_of,
    seek,
    view,
)
from senseir.storage.segment.tokens import Tokens, cluster_at
from senseir.text.strings import find_string, first_slot, hash_bytes

SPAN_START, SPAN_END, SPAN_BOUND, SPAN_TERM = range(4)
NO_TERM = 0xFFFFFFFF


@inner_kernel
def _prefetch_term(table: Longs, hashed: np.uint64) -> None:
    """Finding a term takes three dependent loads, so prefetch each level for all segments at once."""
    for depth in range(3):
        for segment in range(len(table)):
            postings = postings_of(table, segment)
            slot = first_slot(postings.term_slots, hashed)
            if depth == 0:
                prefetch(postings.term_slots, slot)
                continue
            for probe in (slot, (slot + 1) & (len(postings.term_slots) - 1)):
                term = max(signed(postings.term_slots[probe]) - 1, 0)
                if depth == 1:
                    prefetch(postings.term_offsets, term)
                    prefetch(postings.entries, ENTRY_SIZE * term + ENTRY_SIZE)
                else:
                    prefetch(postings.terms, signed(postings.term_offsets[term]))


@inner_kernel
def _count_deleted(documents: UInt16s, first: int, last: int, live: Bytes, deleted: UInt16s) -> int:
    count = 0
    if 0 < len(deleted) * POSTINGS_PER_SEEK < last - first:
        for document in deleted:
            count += documents[seek(documents, first, last - 1, signed(document))] == document
    else:
        for posting in range(unsigned(first), unsigned(last if len(live) else first)):
            count += live[documents[posting]] == 0
    return count


@kernel
def locate(table: Longs, live_table: Longs, terms: Bytes, term_count: int) -> tuple[UInts, Longs]:
    """Return the span of each packed term in each segment, and the live documents that hold it."""
    spans = np.zeros((term_count, len(table), 4), np.uint32)
    frequencies = np.zeros(term_count, np.int64)
    end = -1
    for row in range(term_count):
        start = end = end + 1
        while terms[end]:
            end += 1
        hashed = hash_bytes(terms, start, end)
        _prefetch_term(table, hashed)
        for segment in range(len(table)):
            postings, live = postings_of(table, segment), view(live_table, segment, 0, np.uint8)
            deleted = view(live_table, segment, 1, np.uint16)
            term = find_string(
                postings.terms, postings.term_offsets, postings.term_slots, terms, start, end, hashed
            )
            spans[row, segment, SPAN_TERM] = NO_TERM if term < 0 else term
            if term < 0:
                continue
            entry = ENTRY_SIZE * term
            first = signed(postings.entries[entry + FIRST_POSTING])
            last = signed(postings.entries[entry + ENTRY_SIZE + FIRST_POSTING])
            spans[row, segment, SPAN_START], spans[row, segment, SPAN_END] = first, last
            spans[row, segment, SPAN_BOUND] = postings.entries[entry + BOUND]
            frequencies[row] += last - first - _count_deleted(postings.documents, first, last, live, deleted)
    return spans, frequencies


@inner_kernel
def cluster_of_token(postings: Postings, tokens: Tokens, document: int, position: int, form: int) -> int:
    """Return the cluster of one token of a document, or NO_CLUSTER."""
    entry = ENTRY_SIZE * signed(tokens.form_terms[form]) + FIRST_POSTING
    posting = find_posting(postings, postings.entries[entry], postings.entries[entry + ENTRY_SIZE], document)
    if posting < 0:
        return NO_CLUSTER
    main = main_cluster(postings, posting)
    return cluster_at(tokens, position, main) if postings.codes[posting] == SPLIT else main
