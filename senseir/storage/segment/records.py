"""A JSON value for each of a segment's documents, in compressed blocks of neighbours.

A block holds a uint32 size for each of its documents, and then their values. Most documents may have none.
"""

import struct
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import orjson

from senseir.arrays import Arrays
from senseir.storage.array_file import ArrayFile
from senseir.storage.segment.blocks import Blocks, compress_blocks

_BLOCK_BYTES = 4_096
_SHARED_BYTES = 65_536
_SAMPLED_BYTES = 256


def store_records(name: str, records: Sequence[bytes]) -> Arrays:
    """Each record is JSON or empty. If all are empty, nothing is stored."""
    if not any(records):
        return {}
    sizes = np.fromiter(map(len, records), np.uint32, len(records))
    totals = sizes.astype(np.int64) + 4
    starts_block = np.diff(totals.cumsum() // _BLOCK_BYTES, prepend=-1) > 0
    starts_block[1:] |= totals[:-1] > _BLOCK_BYTES  # reading a small record never costs a large one
    firsts = np.append(np.flatnonzero(starts_block), len(totals))
    blocks = [b"".join([sizes[a:b].tobytes(), *records[a:b]]) for a, b in pairwise(firsts.tolist())]
    shared = b""
    if len(blocks) >= _SHARED_BYTES // _SAMPLED_BYTES:
        step = len(blocks) * _SAMPLED_BYTES // _SHARED_BYTES
        shared = b"".join(block[-_SAMPLED_BYTES:] for block in blocks[::step])
    return {**compress_blocks(name, blocks, shared), f"{name}.firsts": firsts}


class Records:
    def __init__(self, file: ArrayFile, name: str) -> None:
        self._blocks = Blocks(file, name) if f"{name}.firsts" in file else None
        self._firsts: list[int] = file[f"{name}.firsts"].tolist() if self._blocks else []

    @property
    def is_empty(self) -> bool:
        return self._blocks is None

    def read(self, numbers: Iterable[int]) -> Iterator[dict[str, Any]]:
        """Yield these documents' values, or {}. Rising numbers decompress each block once."""
        first = last = 0
        for number in numbers:
            if self._blocks is None:
                yield {}
                continue
            if not first <= number < last:
                block_number = bisect_right(self._firsts, number) - 1
                first, last = self._firsts[block_number : block_number + 2]
                block, count = self._blocks[block_number], last - first
                offsets = list(accumulate(struct.unpack_from(f"<{count}I", block), initial=4 * count))
            start, end = offsets[number - first : number - first + 2]
            value = orjson.loads(block[start:end]) if end > start else {}
            if offsets[-1] != len(block) or type(value) is not dict:
                raise ValueError("a block of records is inconsistent")
            yield value
