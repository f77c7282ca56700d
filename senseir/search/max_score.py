"""The top k by MaxScore (Turtle and Flood 1995), a term at a time within windows of documents.

Terms are taken in falling order of weight. While the terms that are left could lift a new document past the
k-th best score so far, a term's postings are all scored. After that only the candidates that can still get
there are looked up. A document's sum is always added in the same order, so the result equals exhaustive
scoring bit for bit, however the documents fall into segments.
"""

import numpy as np

from senseir.arrays import Bytes, Floats, Longs, UInt16s, UInts
from senseir.compiled import inner_kernel, kernel, signed, unsigned
from senseir.search.selection import select_best, sort_best
from senseir.search.similarity import Similarity, as_similarity, largest_weight, posting_score
from senseir.search.terms import SPAN_BOUND, SPAN_END, SPAN_START, TABLE_SIZE
from senseir.storage.postings import MAX_DOCUMENTS, Postings, postings_of, seek, view

_FIRST_WINDOW = 2_048  # small at first, so that a threshold exists early
_POSTINGS_PER_SEEK = 24  # reading this many postings in order costs about as much as one binary search
_ZERO = np.float32(0)


def scratch_space() -> tuple[Floats, UInt16s]:
    """Return the sums and candidates that top_k needs. It leaves the sums at zero for the next call."""
    return np.zeros(MAX_DOCUMENTS, np.float32), np.zeros(MAX_DOCUMENTS + 1, np.uint16)


@inner_kernel
def _score_all(
    postings: Postings, start: int, end: int, similarity: Similarity, weight: np.float32, table: Floats,
    sums: Floats, candidates: UInt16s, count: int,
) -> int:  # fmt: skip
    for posting in range(start, end):
        document = postings.documents[unsigned(posting)]
        before = sums[document]
        after = before + posting_score(postings, posting, similarity, weight, table)
        sums[document] = after
        candidates[unsigned(min(count, MAX_DOCUMENTS))] = document
        count += (before == 0) & (after > 0)
    return min(count, MAX_DOCUMENTS)


@inner_kernel
def _score_candidates(
    postings: Postings, start: int, end: int, similarity: Similarity, weight: np.float32, table: Floats,
    sums: Floats, candidates: UInt16s, count: int,
) -> None:  # fmt: skip
    if count * _POSTINGS_PER_SEEK < end - start:
        for candidate in range(count):
            document = candidates[candidate]
            posting = seek(postings.documents, start, end, signed(document))
            if posting < end and postings.documents[posting] == document:
                sums[document] += posting_score(postings, posting, similarity, weight, table)
    else:
        for posting in range(start, end):
            document = postings.documents[unsigned(posting)]
            if sums[document] > 0:
                sums[document] += posting_score(postings, posting, similarity, weight, table)


@inner_kernel
def _drop_below(least: np.float32, sums: Floats, candidates: UInt16s, count: int) -> int:
    kept = 0
    for candidate in range(count):
        document = candidates[unsigned(candidate)]
        stays = sums[document] >= least
        sums[document] *= np.float32(stays)
        candidates[unsigned(kept)] = document
        kept += stays
    return kept


@inner_kernel
def _score_of(key: int) -> np.float32:
    return np.int32(key >> 32).view(np.float32)


@inner_kernel
def _key(score: np.float32, id_hash: np.uint64) -> int:
    """Order by score, whose bits rise as it does, and then by id."""
    return signed(np.float32(score).view(np.int32)) << 32 | signed(id_hash >> unsigned(32))


@inner_kernel
def _order_rows(first: int, last: int, weights: Floats, tables: Floats, rows: Longs, peaks: Floats) -> None:
    """List a query's rows by the most that each can multiply a document's weight by, largest first."""
    for row in range(first, last):
        bits, largest = tables[row].view(np.int32), np.int32(0)  # a maximum of integers uses SIMD
        for cluster in range(TABLE_SIZE):
            largest = max(largest, bits[cluster])
        peak = weights[row] * np.int32(largest).view(np.float32)
        place = row - first
        while place and peaks[place - 1] < peak:
            rows[place], peaks[place] = rows[place - 1], peaks[place - 1]
            place -= 1
        rows[place], peaks[place] = row, peak


@kernel
def top_k(
    table: Longs, mask_table: Longs, starts: Longs, spans: UInts, weights: Floats, tables: Floats,
    numbers: Floats, k: int, sums: Floats, candidates: UInt16s,
) -> tuple[Longs, Floats, Longs]:  # fmt: skip
    """Return the addresses and scores of each query's best k documents, and where each query's start."""
    similarity = as_similarity(numbers)
    query_count, capacity = len(starts) - 1, 2 * k + 16
    found, scores = np.empty(query_count * k, np.int64), np.empty(query_count * k, np.float32)
    firsts = np.zeros(query_count + 1, np.int64)
    keys, addresses = np.empty(capacity, np.int64), np.empty(capacity, np.int64)
    rows, stack = np.empty(len(weights), np.int64), np.empty(128, np.int64)
    peaks, rest = np.empty(len(weights), np.float32), np.empty(len(weights) + 1, np.float32)
    for query in range(query_count if k else 0):
        size = starts[query + 1] - starts[query]
        _order_rows(starts[query], starts[query + 1], weights, tables, rows, peaks)
        slack = np.float32(1 - 2e-7 * (size + 16))  # more than all rounding errors together
        held, threshold, window = signed(0), _ZERO, _FIRST_WINDOW
        for segment in range(len(table)):
            postings, mask = postings_of(table, segment), view(mask_table, segment, 0, np.uint8)
            rest[size] = 0
            for place in range(size - 1, -1, -1):
                rest[place] = rest[place + 1]
                if spans[rows[place], segment, SPAN_END] > spans[rows[place], segment, SPAN_START]:
                    bound = signed(spans[rows[place], segment, SPAN_BOUND])
                    rest[place] += peaks[place] * largest_weight(similarity, bound)
            low = 0
            while low < len(postings.lengths):
                high = low + window
                count = _score_window(
                    postings, low, high, spans[:, segment], rows[:size], weights, tables, similarity,
                    rest, threshold * slack, sums, candidates,
                )  # fmt: skip
                held, threshold = _collect(
                    postings, segment, mask, sums, candidates, count, keys, addresses, held, k, threshold
                )
                low, window = high, min(4 * window, MAX_DOCUMENTS)
        if held > k:
            select_best(keys, addresses, held, k)
            held = signed(k)
        sort_best(keys, addresses, held, stack)
        for place in range(held):
            found[firsts[query] + place] = addresses[place]
            scores[firsts[query] + place] = _score_of(keys[place])
        firsts[query + 1] = firsts[query] + held
    return found, scores, firsts


@inner_kernel
def _score_window(
    postings: Postings, low: int, high: int, spans: UInts, rows: Longs, weights: Floats, tables: Floats,
    similarity: Similarity, rest: Floats, threshold: np.float32, sums: Floats, candidates: UInt16s,
) -> int:  # fmt: skip
    """Score the documents in [low, high) that may reach the threshold, and return how many there are."""
    count = signed(0)
    for place in range(len(rows)):
        row = rows[place]
        start, end = signed(spans[row, SPAN_START]), signed(spans[row, SPAN_END])
        if start == end:
            continue
        essential = rest[place] >= threshold
        if not essential:
            count = _drop_below(threshold - rest[place], sums, candidates, count)
            if not count:
                break
        if low:
            start = seek(postings.documents, start, end, signed(low))
        if high < len(postings.lengths):
            end = seek(postings.documents, start, end, signed(high))
        if essential:
            count = _score_all(
                postings, start, end, similarity, weights[row], tables[row], sums, candidates, count
            )
        else:
            _score_candidates(
                postings, start, end, similarity, weights[row], tables[row], sums, candidates, count
            )
    return count


@inner_kernel
def _collect(
    postings: Postings, segment: int, mask: Bytes, sums: Floats, candidates: UInt16s, count: int,
    keys: Longs, addresses: Longs, held: int, k: int, threshold: np.float32,
) -> tuple[int, np.float32]:  # fmt: skip
    """Move a window's good candidates to the held hits. Return their number and the new threshold."""
    count = _drop_below(threshold, sums, candidates, count)
    for candidate in range(count):
        document = candidates[unsigned(candidate)]
        score, sums[document] = sums[document], 0
        keys[unsigned(held)] = _key(score, postings.keys[document])
        addresses[unsigned(held)] = segment << 16 | document
        held += (score >= threshold) & (len(mask) == 0 or mask[document] != 0)
        if held == len(keys) or (candidate == count - 1 and held > k + k // 2):
            select_best(keys, addresses, held, k)
            held, threshold = k, _score_of(keys[k - 1])
    return held, threshold
