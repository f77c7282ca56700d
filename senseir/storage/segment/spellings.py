"""The whole words in a segment, for prefixes, completion and spelling. Postings know only stems."""

from functools import cached_property

import numpy as np

from senseir.arrays import Arrays, Bytes, Ints, Longs
from senseir.storage.array_file import ArrayFile
from senseir.storage.segment.blocks import Blocks, compress_blocks
from senseir.text.folding import fold
from senseir.text.strings import as_array, offsets_of, strings_at


def store_spellings(words: Bytes, counts: Ints) -> Arrays:
    # A leading byte, since a block may not be empty.
    return compress_blocks("spellings", [b"w" + words.tobytes(), b"c" + counts.tobytes()])


def _starting_with(packed: Bytes, starts: Longs, prefix: bytes) -> Longs:
    numbers = np.flatnonzero(packed[starts] == prefix[0])
    for place in range(1, len(prefix)):
        numbers = numbers[packed[starts[numbers] + place] == prefix[place]]
    return numbers


class Spellings:
    def __init__(self, file: ArrayFile) -> None:
        blocks = Blocks(file, "spellings")
        self._packed = as_array(blocks[0][1:])
        self._offsets = offsets_of(self._packed)
        self._counts = np.frombuffer(blocks[1][1:], np.int32).reshape(len(self._offsets) - 1)
        if self._offsets[-1] != len(self._packed):
            raise ValueError("the last spelling has no end")

    @cached_property
    def _folded(self) -> tuple[Longs, Bytes, Longs]:
        """The few words that folding can change: their numbers, packed folded forms and starts."""
        numbers = np.unique(np.searchsorted(self._offsets, np.flatnonzero(self._packed > 0x7F), "right") - 1)
        packed = as_array(fold("\0".join([*strings_at(self._packed, self._offsets, numbers), ""])).encode())
        return numbers, packed, offsets_of(packed)[:-1].astype(np.int64)

    def _counted(self, numbers: Longs, limit: int) -> list[tuple[str, int]]:
        numbers = numbers[np.argsort(-self._counts[numbers], kind="stable")[:limit]]
        return list(
            zip(strings_at(self._packed, self._offsets, numbers), self._counts[numbers].tolist(), strict=True)
        )

    def starting_with(self, folded_prefix: str, limit: int) -> list[tuple[str, int]]:
        """Return the commonest such words, with their counts."""
        prefix = folded_prefix.encode()
        unusual, packed, starts = self._folded
        as_written = _starting_with(self._packed, self._offsets[:-1].astype(np.int64), prefix)
        return self._counted(np.union1d(as_written, unusual[_starting_with(packed, starts, prefix)]), limit)

    def commonest(self, limit: int) -> list[tuple[str, int]]:
        return self._counted(np.arange(len(self._counts)), limit)
