"""Keeping the best k of many hits by quickselect, which avoids the unpredictable branches of a heap."""

from typing import NamedTuple

import numpy as np

from senseir.arrays import Longs
from senseir.compiled import inner_kernel, leaf_kernel, signed, unsigned
from senseir.storage.segment.addresses import document_of, segment_of
from senseir.storage.segment.postings import postings_of


class Best(NamedTuple):
    """An unordered buffer for the best k hits so far. Its capacity is more than 2k."""

    keys: Longs
    addresses: Longs
    k: int
    table: Longs  # for postings_of()


@inner_kernel
def sort_key(score: np.float32, tie_break: int) -> int:
    """Pack a score that is not negative and a 32-bit tie-break into one integer that sorts as they do."""
    return signed(np.float32(score).view(np.int32)) << 32 | tie_break


@inner_kernel
def score_of(key: int) -> np.float32:
    return np.int32(key >> 32).view(np.float32)


@inner_kernel
def _partition(keys: Longs, addresses: Longs, start: int, end: int) -> int:
    """Move the keys above the middle one before it, and return its place."""
    middle, last = (start + end) >> 1, end - 1
    pivot, pivot_address = keys[middle], addresses[middle]
    keys[middle], addresses[middle] = keys[last], addresses[last]
    split = unsigned(start)
    for at in range(unsigned(start), unsigned(last)):
        key, address = keys[at], addresses[at]
        keys[at], addresses[at] = keys[split], addresses[split]
        keys[split], addresses[split] = key, address
        split += unsigned(key > pivot)
    keys[last], addresses[last] = keys[split], addresses[split]
    keys[split], addresses[split] = pivot, pivot_address
    return signed(split)


@leaf_kernel
def select_best(keys: Longs, addresses: Longs, count: int, k: int) -> None:
    """Move the k largest of the first `count` keys to the front, with the least of them last."""
    start, end = 0, count
    while end - start > 1:
        split = _partition(keys, addresses, start, end)
        if split < k:
            start = split + 1
        if split >= k - 1:
            end = split


@leaf_kernel
def sort_best(keys: Longs, addresses: Longs, count: int, stack: Longs) -> None:
    """Sort the first `count` keys, largest first. The stack needs room for 128 numbers."""
    start, end, depth = 0, count, 0
    while end - start > 1 or depth:
        if end - start <= 1:
            depth -= 2
            start, end = stack[depth], stack[depth + 1]
            continue
        split = _partition(keys, addresses, start, end)
        if split - start > end - split:  # the larger side is pushed, so the stack stays shallow
            stack[depth], stack[depth + 1], start = start, split, split + 1
        else:
            stack[depth], stack[depth + 1], end = split + 1, end, split
        depth += 2


@inner_kernel
def keep_exactly_k(best: Best, held: int) -> int:
    """Keep the best k of the held hits, and return how many. A hash of the id breaks ties."""
    keys, addresses, k, table = best
    for place in range(held):
        id_hash = postings_of(table, segment_of(addresses[place])).keys[document_of(addresses[place])]
        keys[place] = sort_key(score_of(keys[place]), signed(id_hash >> unsigned(32)))
    if held > k:
        select_best(keys, addresses, held, k)
    return min(held, k)


@inner_kernel
def keep_about_k(best: Best, held: int) -> tuple[int, np.float32]:
    """Keep the best k of the held hits and those that tie with the last. Return how many, and that score.

    Each id's hash is a random read from memory, so ties are broken only if they would crowd the buffer.
    """
    keys, addresses, k, _ = best
    select_best(keys, addresses, held, k)
    threshold, kept = score_of(keys[k - 1]), k
    for place in range(k, held):
        keys[kept], addresses[kept] = keys[place], addresses[place]
        kept += score_of(keys[place]) == threshold
    return keep_exactly_k(best, kept) if kept > k + k // 2 + 8 else kept, threshold
