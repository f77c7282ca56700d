"""The top k by MaxScore (Turtle and Flood 1995), a term at a time within windows of documents.

Terms that weigh much for few postings come first. While the terms that are left could lift a new document
past the k-th best score so far, a term is essential, and all its postings are read. After that only the
candidates that can still get there are looked up. A document's score is always added in the same order, so
the result equals exhaustive scoring bit for bit, however the documents fall into segments.
"""

import threading
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Floats, Longs, UInt16s, UInts
from senseir.compiled import inner_kernel, kernel, prefetch, signed, unsigned
from senseir.search.scoring.bounds import ANY_CLUSTER, new_bounds, read_codes, term_bound
from senseir.search.scoring.selection import Best, keep_about_k, keep_exactly_k, score_of, sort_best, sort_key
from senseir.search.scoring.similarity import as_similarity
from senseir.search.scoring.terms import WeightedTerms
from senseir.search.scoring.window import (
    ABOVE_ZERO,
    Query,
    Scratch,
    Window,
    find_candidates,
    score_candidates,
    scratch_space,
)
from senseir.storage.segment.addresses import address_of
from senseir.storage.segment.lookup import SPAN_BOUND, SPAN_END, SPAN_START
from senseir.storage.segment.postings import MAX_DOCUMENTS, TABLE_SIZE, postings_of, seek, view

_FIRST_WINDOW = 2_048  # documents. It is small, so that a threshold exists early
_PREFETCHED_POSTINGS = 512
_CACHE_LINE = 64

_thread = threading.local()


class _Batch(NamedTuple):
    """The arrays of WeightedTerms, and the table of Masks."""

    table: Longs
    mask_table: Longs
    starts: Longs
    spans: UInts
    frequencies: Longs
    weights: Floats
    tables: Floats


class _Buffers(NamedTuple):
    """Scratch buffers that are reused for each query of a batch."""

    segments: Longs  # in the order in which they are searched
    rests: Floats  # by segment: Window.rest
    starts: Longs  # of a Window
    ends: Longs
    keys: Longs  # for sort_best()
    stack: Longs


def top_k(
    table: Longs, mask_table: Longs, terms: WeightedTerms, similarity: Floats, k: int
) -> tuple[Longs, Floats, Longs]:
    """Return the addresses and scores of each query's best k documents, and the offset of each query's."""
    if not hasattr(_thread, "scratch"):
        _thread.scratch = scratch_space()
    batch = _Batch(
        table, mask_table, terms.starts, terms.spans, terms.frequencies, terms.weights, terms.tables
    )
    return _top_k(batch, similarity, k, _thread.scratch)


@inner_kernel
def _largest(table: Floats) -> np.float32:
    bits, largest = table.view(np.int32), np.int32(0)  # unlike one of floats, a maximum of integers uses SIMD
    for cluster in range(TABLE_SIZE):
        largest = max(largest, bits[cluster])
    return np.int32(largest).view(np.float32)


@inner_kernel
def _order_terms(batch: _Batch, first_row: int, query: Query, buffers: _Buffers) -> None:
    """Sort a query's rows by weight per posting, and multiply each term's table by its weight."""
    rows = query.rows
    for term in range(len(rows)):
        rows[term] = row = first_row + term
        priority = batch.weights[row] * _largest(batch.tables[row]) / np.float32(batch.frequencies[row] + 1)
        buffers.keys[term] = sort_key(priority, len(rows) - term)
    sort_best(buffers.keys, rows, len(rows), buffers.stack)
    for term, row in enumerate(rows):
        products, weight, table = query.products[term], batch.weights[row], batch.tables[row]
        for cluster in range(unsigned(TABLE_SIZE)):
            products[cluster] = weight * table[cluster]
        products[ANY_CLUSTER] = weight * _largest(table)


@inner_kernel
def _order_segments(spans: UInts, query: Query, buffers: _Buffers) -> None:
    """Bound the terms in each segment, and put the segments that could hold the highest scores first."""
    segments, terms = buffers.segments, len(query.rows)
    for segment in range(len(segments)):
        rest = buffers.rests[segment]
        rest[terms] = 0
        for term in range(terms - 1, -1, -1):
            span, rest[term] = spans[query.rows[term], segment], rest[term + 1]
            if span[SPAN_END] > span[SPAN_START]:
                peak = query.products[term, ANY_CLUSTER]
                rest[term] += peak * term_bound(query.bounds, signed(span[SPAN_BOUND]))
        segments[segment], buffers.keys[segment] = segment, sort_key(rest[0], len(segments) - segment)
    sort_best(buffers.keys, segments, len(segments), buffers.stack)


@inner_kernel
def _prefetch_range(values: Bytes | UInt16s, start: int, end: int) -> None:
    step = _CACHE_LINE // values.itemsize
    for place in range(start, end + step - 1, step):
        prefetch(values, place)


@inner_kernel
def _prefetch_segment(batch: _Batch, segment: int, rows: Longs) -> None:
    """Prefetch the start of each term's postings. The hardware prefetcher takes over from there."""
    postings = postings_of(batch.table, segment)
    _prefetch_range(postings.code_counts, 0, TABLE_SIZE)
    _prefetch_range(postings.code_clusters, 0, TABLE_SIZE)
    for row in rows:
        start = signed(batch.spans[row, segment, SPAN_START])
        end = min(signed(batch.spans[row, segment, SPAN_END]), start + _PREFETCHED_POSTINGS)
        _prefetch_range(postings.documents, start, end)
        _prefetch_range(postings.codes, start, end)
        _prefetch_range(postings.prominences, start, end)


@inner_kernel
def _collect(
    segment: int, count: int, scratch: Scratch, best: Best, held: int, threshold: np.float32
) -> tuple[int, np.float32]:
    """Move a window's good candidates to the best hits. Return how many are held, and the new threshold."""
    for place in range(count):
        document = scratch.candidates[unsigned(place)]
        score, scratch.sums[document] = scratch.sums[document], 0
        address = address_of(segment, document)
        best.keys[unsigned(held)] = sort_key(score, address & 0xFFFFFFFF)  # equal keys are slow to select
        best.addresses[unsigned(held)] = address
        held += (score >= threshold) & (score > ABOVE_ZERO)
        if held == len(best.keys) or (place == count - 1 and held > best.k + best.k // 4):
            held, threshold = keep_about_k(best, held)
    return held, threshold


@inner_kernel
def _search(batch: _Batch, query: Query, buffers: _Buffers, best: Best, scratch: Scratch) -> int:
    """Put one query's best hits in `best`, and return how many it holds."""
    held, threshold, size = 0, np.float32(0), _FIRST_WINDOW
    slack = np.float32(1 - 2e-7 * (len(query.rows) + 32))  # more than all rounding errors together
    for place, segment in enumerate(buffers.segments):
        if buffers.rests[segment, 0] < max(threshold * slack, ABOVE_ZERO):
            break
        if place + 1 < len(buffers.segments):
            _prefetch_segment(batch, buffers.segments[place + 1], query.rows)
        postings, mask = postings_of(batch.table, segment), view(batch.mask_table, segment, 0, np.uint8)
        window, limit = Window(buffers.starts, buffers.ends, buffers.rests[segment], mask), 0
        read_codes(query.bounds, postings)
        for term, row in enumerate(query.rows):
            window.ends[term] = batch.spans[row, segment, SPAN_START]
        while limit < len(postings.lengths):
            limit, size = limit + size, min(4 * size, MAX_DOCUMENTS)
            for term, row in enumerate(query.rows):
                start, end = window.ends[term], signed(batch.spans[row, segment, SPAN_END])
                if limit < len(postings.lengths):
                    end = seek(postings.documents, start, end, limit)
                window.starts[term], window.ends[term] = start, end
            count = find_candidates(postings, query, window, max(threshold * slack, ABOVE_ZERO), scratch)
            if count:
                score_candidates(postings, query, window, count, scratch)
                held, threshold = _collect(segment, count, scratch, best, held, threshold)
    return held


@kernel
def _top_k(batch: _Batch, similarity: Floats, k: int, scratch: Scratch) -> tuple[Longs, Floats, Longs]:
    queries, segments, terms = len(batch.starts) - 1, len(batch.table), 0
    for number in range(queries):
        terms = max(terms, batch.starts[number + 1] - batch.starts[number])
    rows, products = np.empty(terms, np.int64), np.empty((terms, TABLE_SIZE + 1), np.float32)
    bounds = new_bounds(as_similarity(similarity))
    buffers = _Buffers(
        np.empty(segments, np.int64), np.empty((segments, terms + 1), np.float32), np.empty(terms, np.int64),
        np.empty(terms, np.int64), np.empty(terms + segments, np.int64), np.empty(128, np.int64),
    )  # fmt: skip
    best = Best(np.empty(2 * k + 16, np.int64), np.empty(2 * k + 16, np.int64), k, batch.table)

    addresses, scores = np.empty(queries * k, np.int64), np.empty(queries * k, np.float32)
    starts = np.zeros(queries + 1, np.int64)
    for number in range(queries if k else 0):
        first_row, end_row = batch.starts[number], batch.starts[number + 1]
        query = Query(rows[: end_row - first_row], batch.weights, batch.tables, products, bounds)
        _order_terms(batch, first_row, query, buffers)
        _order_segments(batch.spans, query, buffers)
        count = keep_exactly_k(best, _search(batch, query, buffers, best, scratch))
        sort_best(best.keys, best.addresses, count, buffers.stack)
        for place in range(count):
            addresses[starts[number] + place] = best.addresses[place]
            scores[starts[number] + place] = score_of(best.keys[place])
        starts[number + 1] = starts[number] + count
    return addresses[: starts[-1]], scores[: starts[-1]], starts
