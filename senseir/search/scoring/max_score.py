"""The top k by MaxScore (Turtle and Flood 1995), a term at a time within windows of documents.

Terms that weigh much for few postings come first. While the terms that are left could lift a new document
past the k-th best score so far, a term is essential, and its postings are all scored. After that only the
candidates that can still get there are looked up. A document's sum is always added in the same order, so the
result equals exhaustive scoring bit for bit, however the documents fall into segments.

A query's rare terms are first searched alone. The other terms can only add to those scores, so the k-th of
them is a safe threshold to start from.
"""

import threading

import numpy as np

from senseir.arrays import Bytes, Floats, Longs, UInt16s, UInts
from senseir.compiled import inner_kernel, kernel, leaf_kernel, prefetch, signed, unsigned
from senseir.search.scoring.selection import select_best, sort_best
from senseir.search.scoring.similarity import Similarity, as_similarity, largest_weight
from senseir.search.scoring.terms import WeightedTerms
from senseir.search.scoring.window import END, ROW, START, Scratch, score_window, scratch_space
from senseir.storage.segment.addresses import address_of, document_of, segment_of
from senseir.storage.segment.lookup import SPAN_BOUND, SPAN_END, SPAN_START
from senseir.storage.segment.postings import MAX_DOCUMENTS, TABLE_SIZE, Postings, postings_of, seek, view

_FIRST_WINDOW = 2_048  # small at first, so that a threshold exists early
_RARE_SHARE = 48  # rare terms have under one in this many of a query's postings
_PREFETCHED_POSTINGS = 1_024
_CACHE_LINE = 64
_ZERO = np.float32(0)

_thread = threading.local()


def top_k(
    table: Longs, mask_table: Longs, terms: WeightedTerms, similarity: Floats, k: int
) -> tuple[Longs, Floats, Longs]:
    """Return the addresses and scores of each query's best k documents, and where each query's start."""
    if not hasattr(_thread, "scratch"):
        _thread.scratch = scratch_space()
    return _top_k(
        table, mask_table, terms.starts, terms.spans, terms.frequencies, terms.weights, terms.tables,
        similarity, k, *_thread.scratch,
    )  # fmt: skip


@inner_kernel
def _score_of(key: int) -> np.float32:
    return np.int32(key >> 32).view(np.float32)


@inner_kernel
def _key(score: np.float32, tie_break: int) -> int:
    """Order by score, whose bits rise as it does, and then by a 32-bit number."""
    return signed(np.float32(score).view(np.int32)) << 32 | tie_break


@inner_kernel
def _peak(weight: np.float32, table: Floats) -> np.float32:
    """Return the most that a row can multiply a document's weight by."""
    bits, largest = table.view(np.int32), np.int32(0)  # a maximum of integers uses SIMD
    for cluster in range(TABLE_SIZE):
        largest = max(largest, bits[cluster])
    return weight * np.int32(largest).view(np.float32)


@inner_kernel
def _enter_segment(spans: UInts, peaks: Floats, similarity: Similarity, lists: Longs, rest: Floats) -> None:
    rest[len(lists)] = 0
    for place in range(len(lists) - 1, -1, -1):
        row = lists[place, ROW]
        lists[place, END], rest[place] = spans[row, SPAN_START], rest[place + 1]
        if spans[row, SPAN_END] > spans[row, SPAN_START]:
            rest[place] += peaks[row] * largest_weight(similarity, signed(spans[row, SPAN_BOUND]))


@inner_kernel
def _enter_window(postings: Postings, spans: UInts, high: int, lists: Longs) -> None:
    for place in range(len(lists)):
        start, end = lists[place, END], signed(spans[lists[place, ROW], SPAN_END])
        if high < len(postings.lengths):
            end = seek(postings.documents, start, end, high)
        lists[place, START], lists[place, END] = start, end


@inner_kernel
def _prefetch_postings(postings: Postings, spans: UInts, lists: Longs) -> None:
    """The processor fetches a list ahead by itself, but only once it has seen the list begin."""
    for place in range(len(lists)):
        start = signed(spans[lists[place, ROW], SPAN_START])
        end = min(signed(spans[lists[place, ROW], SPAN_END]), start + _PREFETCHED_POSTINGS)
        for posting in range(start, end + _CACHE_LINE // 2 - 1, _CACHE_LINE // 2):
            prefetch(postings.documents, posting)
        for posting in range(start, end + _CACHE_LINE - 1, _CACHE_LINE):
            prefetch(postings.codes, posting)


@inner_kernel
def _keep_exactly(table: Longs, keys: Longs, addresses: Longs, held: int, k: int) -> int:
    """Keep the best k hits. Ties go by a hash of the id, which is far away in memory and so is read last."""
    for place in range(held):
        id_hash = postings_of(table, segment_of(addresses[place])).keys[document_of(addresses[place])]
        keys[place] = _key(_score_of(keys[place]), signed(id_hash >> unsigned(32)))
    if held > k:
        select_best(keys, addresses, held, k)
    return min(held, k)


@leaf_kernel
def _thin_out(table: Longs, keys: Longs, addresses: Longs, held: int, k: int) -> tuple[int, np.float32]:
    """Keep the best k hits and a few that tie with the last. Return their number and that score."""
    select_best(keys, addresses, held, k)
    threshold, kept = _score_of(keys[k - 1]), k
    for place in range(k, held):
        keys[kept], addresses[kept] = keys[place], addresses[place]
        kept += _score_of(keys[place]) == threshold
    return _keep_exactly(table, keys, addresses, kept, k) if kept > k + k // 2 + 8 else kept, threshold


@inner_kernel
def _collect(
    table: Longs, segment: int, mask: Bytes, scratch: Scratch, count: int,
    keys: Longs, addresses: Longs, held: int, k: int, threshold: np.float32,
) -> tuple[int, np.float32]:  # fmt: skip
    """Move a window's good candidates to the held hits. Return their number and the new threshold."""
    for place in range(count):
        document = scratch.candidates[unsigned(place)]
        score, scratch.sums[document] = scratch.sums[document], 0
        address = address_of(segment, document)
        keys[unsigned(held)] = _key(score, address & 0xFFFFFFFF)  # equal keys are slow to select
        addresses[unsigned(held)] = address
        held += (score >= threshold) & (len(mask) == 0 or mask[document] != 0)
        if held == len(keys) or (place == count - 1 and held > k + k // 4):
            held, threshold = _thin_out(table, keys, addresses, held, k)
    return held, threshold


@inner_kernel
def _count_rare(lists: Longs, frequencies: Longs, k: int) -> int:
    """Return how many of the first terms are cheap enough to search alone, for an early threshold."""
    total = rare = count = 0
    for place in range(len(lists)):
        total += frequencies[lists[place, ROW]]
    while count < len(lists) and (rare + frequencies[lists[count, ROW]]) * _RARE_SHARE < total:
        rare += frequencies[lists[count, ROW]]
        count += 1
    return count if rare > k else 0


@inner_kernel
def _search_segments(
    table: Longs, mask_table: Longs, spans: UInts, all_lists: Longs, starts: Longs, ends: Longs,
    peaks: Floats, rest: Floats, weights: Floats, tables: Floats, similarity: Similarity, scratch: Scratch,
    keys: Longs, addresses: Longs, held: Longs, k: int, thresholds: Floats,
) -> None:  # fmt: skip
    """Hold each query's best hits, and raise its threshold, which k hits are known to reach.

    All queries visit a segment before any goes on, so its documents' lengths stay in the processor's cache.
    """
    for segment in range(len(table)):
        postings, mask = postings_of(table, segment), view(mask_table, segment, 0, np.uint8)
        for query in range(len(ends)):
            later, other = (segment, query + 1) if query + 1 < len(ends) else (segment + 1, 0)
            if later < len(table):
                coming = all_lists[starts[other] : ends[other]]
                _prefetch_postings(postings_of(table, later), spans[:, later], coming)
            lists, threshold = all_lists[starts[query] : ends[query]], thresholds[query]
            slack = np.float32(1 - 2e-7 * (len(lists) + 16))  # more than all rounding errors together
            _enter_segment(spans[:, segment], peaks, similarity, lists, rest)
            high, window = 0, MAX_DOCUMENTS if threshold or segment else _FIRST_WINDOW
            while len(lists) and high < len(postings.lengths):
                high, window = high + window, 4 * window
                _enter_window(postings, spans[:, segment], high, lists)
                least = threshold * slack
                count = score_window(postings, lists, rest, weights, tables, similarity, least, scratch)
                held[query], threshold = _collect(
                    table, segment, mask, scratch, count, keys[query], addresses[query], held[query], k,
                    threshold,
                )  # fmt: skip
            thresholds[query] = threshold


@kernel
def _top_k(
    table: Longs, mask_table: Longs, starts: Longs, spans: UInts, frequencies: Longs, weights: Floats,
    tables: Floats, numbers: Floats, k: int,
    sums: Floats, marks: Bytes, candidates: UInt16s, window_scores: Floats, chosen: UInts,
) -> tuple[Longs, Floats, Longs]:  # fmt: skip
    similarity, scratch = as_similarity(numbers), Scratch(sums, marks, candidates, window_scores, chosen)
    query_count, row_count = len(starts) - 1, len(weights)
    priorities, rows = np.empty(row_count, np.int64), np.empty(row_count, np.int64)
    peaks, rest = np.empty(row_count, np.float32), np.empty(row_count + 1, np.float32)
    all_lists, stack = np.empty((row_count, 3), np.int64), np.empty(128, np.int64)
    ends = np.empty((2, query_count), np.int64)  # of each query's rare terms, and of all its terms
    for query in range(query_count):
        lists = all_lists[starts[query] : starts[query + 1]]
        for place, row in enumerate(range(starts[query], starts[query + 1])):
            peaks[row], rows[place] = _peak(weights[row], tables[row]), row
            priorities[place] = _key(peaks[row] / np.float32(frequencies[row] + 1), len(lists) - place)
        sort_best(priorities, rows, len(lists), stack)
        for place in range(len(lists)):
            lists[place, ROW] = rows[place]
        ends[0, query], ends[1, query] = starts[query] + _count_rare(lists, frequencies, k), starts[query + 1]

    shape = (query_count, 2 * k + 16)
    keys, addresses = np.empty(shape, np.int64), np.empty(shape, np.int64)
    held, thresholds = np.zeros(query_count, np.int64), np.zeros(query_count, np.float32)
    for turn in range(2 if k else 0):
        for query in range(query_count):
            held[query] = 0
        _search_segments(
            table, mask_table, spans, all_lists, starts, ends[turn], peaks, rest, weights, tables, similarity,
            scratch, keys, addresses, held, k, thresholds,
        )  # fmt: skip

    found, scores = np.empty(query_count * k, np.int64), np.empty(query_count * k, np.float32)
    firsts = np.zeros(query_count + 1, np.int64)
    for query in range(query_count):
        count = _keep_exactly(table, keys[query], addresses[query], held[query], k)
        sort_best(keys[query], addresses[query], count, stack)
        for place in range(count):
            found[firsts[query] + place] = addresses[query, place]
            scores[firsts[query] + place] = _score_of(keys[query, place])
        firsts[query + 1] = firsts[query] + count
    return found[: firsts[-1]], scores[: firsts[-1]], firsts
