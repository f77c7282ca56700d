"""Queries as the kernels see them: rows of terms, each with a weight and a table of weights by cluster."""

from dataclasses import dataclass

import numpy as np

from senseir.arrays import Bytes, Doubles, Floats, Ints, Longs, UInt16s, UInts
from senseir.compiled import inner_kernel, kernel, prefetch, signed, unsigned
from senseir.storage.postings import (
    BOUND,
    ENTRY_SIZE,
    FIRST_POSITION,
    FIRST_POSTING,
    POSTINGS_PER_SEEK,
    postings_of,
    seek,
    view,
)
from senseir.text.strings import find_string, first_slot, hash_bytes

TABLE_SIZE = 256
SPAN_START, SPAN_END, SPAN_BOUND, SPAN_POSITIONS = range(4)


@dataclass(slots=True)
class WeightedTerms:
    """A batch of queries; query q is rows starts[q]:starts[q + 1].

    A posting scores weights[row] * tables[row, its cluster] * the document's weight for the term.
    """

    terms: list[str]
    starts: Longs
    spans: UInts  # (row, segment, 4): where the postings are
    frequencies: Longs  # the documents that hold each term
    word_ids: Ints  # in the sense model, or UNKNOWN
    weights: Floats
    tables: Floats  # (row, TABLE_SIZE), never negative
    beliefs: Floats  # like tables: the probability that the query means each cluster; zeros without a clue

    def select(self, rows: Longs) -> "WeightedTerms":
        """Return a copy of these rows as one query."""
        return WeightedTerms(
            [self.terms[row] for row in rows.tolist()],
            np.array([0, len(rows)]),
            *(getattr(self, name)[rows] for name in self.__slots__[2:]),
        )

    def query(self, number: int) -> "WeightedTerms":
        return self.select(np.arange(self.starts[number], self.starts[number + 1]))


@inner_kernel
def _prefetch_term(table: Longs, hashed: np.uint64) -> None:
    """A look-up waits for memory three times in a row. This waits for all segments at once."""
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
    if len(deleted) * POSTINGS_PER_SEEK < last - first:
        for document in deleted:
            count += documents[seek(documents, first, last - 1, signed(document))] == document
    else:
        for posting in range(unsigned(first), unsigned(last if len(deleted) else first)):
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
            if term < 0:
                continue
            entry = ENTRY_SIZE * term
            first = signed(postings.entries[entry + FIRST_POSTING])
            last = signed(postings.entries[entry + ENTRY_SIZE + FIRST_POSTING])
            spans[row, segment, SPAN_START], spans[row, segment, SPAN_END] = first, last
            spans[row, segment, SPAN_BOUND] = postings.entries[entry + BOUND]
            spans[row, segment, SPAN_POSITIONS] = postings.entries[entry + FIRST_POSITION]
            frequencies[row] += last - first - _count_deleted(postings.documents, first, last, live, deleted)
    return spans, frequencies


@kernel
def term_weights(frequencies: Longs, repeats: Doubles, starts: Longs, documents: int, cosine: bool) -> Floats:
    """Return BM25's idf (Lucene's form, which is never negative), or the query's unit "ltc" vector."""
    weights = np.zeros(len(frequencies), np.float32)
    for query in range(len(starts) - 1):
        squares = 0.0
        for row in range(starts[query], starts[query + 1]):
            frequency = frequencies[row]
            if not cosine:
                weights[row] = repeats[row] * np.log(1 + (documents - frequency + 0.5) / (frequency + 0.5))
            elif frequency:
                # One more document than there are, so that a word which is in all of them still matches.
                weights[row] = (1 + np.log(repeats[row])) * np.log((documents + 1) / frequency)
                squares += weights[row] ** 2
        for row in range(starts[query], starts[query + 1] if squares else 0):
            weights[row] /= np.sqrt(squares)
    return weights
