"""A segment's titles, texts and fields, in compressed blocks of neighbouring documents.

A block holds three uint32 sizes per document, then each document's title, text and fields (JSON or nothing).
"""

import struct
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import orjson

from senseir.arrays import Arrays
from senseir.storage.array_file import ArrayFile
from senseir.storage.segment.blocks import Blocks, compress_blocks

_BLOCK_BYTES = 16_384
_SHARED_BYTES = 131_072
_SAMPLED_BYTES = 512

Stored = tuple[str, str, dict[str, Any]]  # title, text, fields


def store_documents(parts: Sequence[bytes]) -> Arrays:
    """parts holds each document's title, text and fields in turn."""
    sizes = np.fromiter(map(len, parts), np.uint32, len(parts))
    totals = sizes.reshape(-1, 3).sum(axis=1, dtype=np.int64) + 12
    windows = totals.cumsum() // _BLOCK_BYTES
    starts_block = np.diff(windows, prepend=-1) > 0
    starts_block[1:] |= totals[:-1] > _BLOCK_BYTES  # reading a small document never costs a large one
    firsts = np.append(np.flatnonzero(starts_block), len(totals))
    blocks = [
        b"".join([sizes[first:last].tobytes(), *parts[first:last]])
        for first, last in pairwise((3 * firsts).tolist())
    ]
    shared = b""
    if len(blocks) >= _SHARED_BYTES // _SAMPLED_BYTES:
        step = len(blocks) * _SAMPLED_BYTES // _SHARED_BYTES
        shared = b"".join(block[-_SAMPLED_BYTES:] for block in blocks[::step])
    stored = sizes.reshape(-1, 3).sum(axis=0, dtype=np.int64)
    return {**compress_blocks("text", blocks, shared), "text.firsts": firsts, "text.bytes": stored}


class DocumentStore:
    def __init__(self, file: ArrayFile) -> None:
        self._blocks = Blocks(file, "text")
        self._firsts: list[int] = file["text.firsts"].tolist()

    def read(self, numbers: Sequence[int]) -> Iterator[Stored]:
        """Yield these documents. Rising numbers decompress each block once."""
        first = last = 0
        for number in numbers:
            if not first <= number < last:
                block_number = bisect_right(self._firsts, number) - 1
                first, last = self._firsts[block_number : block_number + 2]
                block = self._blocks[block_number]
                count = 3 * (last - first)
                offsets = list(accumulate(struct.unpack_from(f"<{count}I", block), initial=4 * count))
            title, text, fields, end = offsets[3 * (number - first) : 3 * (number - first) + 4]
            values = orjson.loads(block[fields:end]) if end > fields else {}
            if offsets[-1] != len(block) or type(values) is not dict:
                raise ValueError("a block of documents is inconsistent")
            yield block[title:text].decode(), block[text:fields].decode(), values
