"""Keeping the best k of many hits, without the unpredictable branches of a heap."""

from senseir.arrays import Longs
from senseir.compiled import inner_kernel, leaf_kernel, signed, unsigned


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
        if split - start > end - split:  # the larger side waits, so the stack stays shallow
            stack[depth], stack[depth + 1], start = start, split, split + 1
        else:
            stack[depth], stack[depth + 1], end = split + 1, end, split
        depth += 2
