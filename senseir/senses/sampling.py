"""A bounded random sample for each word, the same in whatever order the documents come.

Each use gets a random number, its draw, from a hash. A word's sample is its uses with the lowest draws.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Doubles, Hashes, Ints, Longs
from senseir.compiled import inner_kernel, kernel, prefetch, signed, unsigned

T = TypeVar("T")

MOST_SAMPLE_BYTES = 512 << 20
"""The limit on one sample, whatever the settings say."""

_ORDER_BITS = 48
_AHEAD = 16  # how many uses ahead a slot is prefetched

Drawn = tuple[Ints, Hashes, NDArray[Any]]
"""One batch's candidates for the sample: a word, a draw and a row for each use."""


class Sample(NamedTuple):
    """Word w has `counts[w]` rows from `starts[w]` on. Their draws give them a canonical order."""

    rows: NDArray[Any]
    draws: Hashes
    starts: Longs
    counts: Longs

    def rows_of(self, words: Longs) -> tuple[NDArray[Any], Longs]:
        """Return these words' rows, word by word and in canonical order, and each row's index in `words`."""
        counts = self.counts[words]
        owners = np.repeat(np.arange(len(words)), counts)
        slots = np.arange(len(owners)) + (self.starts[words] - (counts.cumsum() - counts))[owners]
        keys = owners << _ORDER_BITS | self.draws[slots].view(np.int64) % 2**_ORDER_BITS
        return self.rows.take(slots[keys.argsort()], axis=0), owners


def share_out(wanted: Longs, budget: int, shape: NDArray[np.floating] | float = 1.0) -> Longs:
    """Cap the wanted quotas so that their sum fits the budget. `shape` has the caps' relative sizes."""
    if wanted.sum() <= budget:
        return wanted
    fits, too_much = 0.0, float(wanted.max())
    for _ in range(32):
        middle = (fits + too_much) / 2
        if np.minimum(wanted, middle * shape).sum() <= budget:
            fits = middle
        else:
            too_much = middle
    quotas: Longs = np.minimum(wanted, np.maximum(fits * shape, 1)).astype(np.int64)
    return quotas


def rates_for(quotas: Longs, available: Longs) -> Doubles:
    """Return the sampling rate at which each word's uses about fill its quota."""
    return quotas / np.maximum(available, 1)


@inner_kernel
def _sift_down(heap: Ints, first: int, size: int, at: int, draws: Hashes) -> None:
    """Restore the order of heap[first:first + size], whose slots have the highest draw on top."""
    while 2 * at + 1 < size:
        left, right = 2 * at + 1, min(2 * at + 2, size - 1)
        child = right if draws[heap[first + right]] > draws[heap[first + left]] else left
        if draws[heap[first + child]] <= draws[heap[first + at]]:
            return
        heap[first + at], heap[first + child], at = heap[first + child], heap[first + at], child


@kernel
def _keep_lowest(sample: Sample, heap: Ints, words: Ints, draws: Hashes, rows: NDArray[Any]) -> None:
    """Add rows to the sample. Once a word's quota is full, a max-heap finds the row to replace."""
    kept, kept_draws, starts, counts = sample
    for use in range(len(words)):
        word, coming = words[use], unsigned(words[min(use + _AHEAD, len(words) - 1)])
        free = starts[coming] + counts[coming]
        prefetch(kept_draws, free)
        prefetch(kept, free * rows.shape[1])
        prefetch(kept, (free + 1) * rows.shape[1] - 1)
        first, quota = starts[word], starts[word + 1] - starts[word]
        is_full = counts[word] == quota
        slot = signed(heap[first]) if is_full else first + counts[word]
        if is_full and kept_draws[slot] <= draws[use]:
            continue
        kept_draws[slot] = draws[use]
        for column in range(np.uint64(rows.shape[1])):
            kept[np.uint64(slot), column] = rows[np.uint64(use), column]
        counts[word] += not is_full
        for at in range(0 if is_full else quota // 2, -1 if counts[word] == quota else quota, -1):
            _sift_down(heap, first, quota, at, kept_draws)


def keep_lowest_draws(offers: Iterable[Drawn], quotas: Longs, width: int, dtype: type[np.generic]) -> Sample:
    """Keep each word's quota of rows, those with the lowest draws. A word with quota 0 must have no rows."""
    starts = np.concatenate([[0], np.cumsum(quotas)])
    kept = np.empty((starts[-1], width), dtype)
    sample = Sample(kept, np.empty(starts[-1], np.uint64), starts, np.zeros(len(quotas), np.int64))
    heap = np.arange(starts[-1], dtype=np.int32)  # ordered once a word's quota is full
    unit = f"u{np.gcd(width * kept.itemsize, 4)}"  # rows are copied four bytes at a time if they allow it
    for words, draws, rows in offers:
        offered: list[Any] = [np.require(part, None, ("C", "W")) for part in (words, draws, rows.view(unit))]
        _keep_lowest(sample._replace(rows=kept.view(unit)), heap, *offered)
    return sample


def in_parallel(step: Callable[[Longs], T], items: Longs, threads: int, size: int = 256) -> list[T]:
    """Apply a step to chunks of `size` items. The chunks do not depend on the number of threads."""
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(step, [items[first : first + size] for first in range(0, len(items), size)]))
