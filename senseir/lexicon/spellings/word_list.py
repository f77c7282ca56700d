"""A list of many strings that is searched by prefix."""

import numpy as np

from senseir.arrays import Bytes, Ints, Longs, UInts
from senseir.text.folding import fold
from senseir.text.strings import (
    as_array,
    frozen,
    number_packed,
    offsets_of,
    pack,
    pack_spans,
    spans_of,
    unpack,
)

_KEY_BYTES = 4


class WordList:
    """The distinct strings of several lists. A search ignores case and accents."""

    def __init__(self, parts: list[Bytes]) -> None:
        numbers, distinct = number_packed(frozen(np.concatenate([pack([]), *parts])))
        ends = np.cumsum([len(part) - np.count_nonzero(part) for part in parts], dtype=np.int64)
        self.numbers: list[Ints] = np.split(numbers, ends)[:-1]  # for each part, the numbers of its strings
        offsets = offsets_of(distinct)
        self._packed, self._spans = frozen(distinct), spans_of(offsets)
        self.sizes = np.diff(offsets) - 1  # in bytes
        # Folding is slow, so only the strings that are not ASCII get a folded copy.
        unusual = np.unique(
            offsets.searchsorted(np.flatnonzero(distinct > 0x7F).astype(np.uint32), "right") - 1
        )
        copies = fold(
            pack_spans(self._packed, self._spans[unusual]).tobytes().decode(errors="replace")
        ).encode()
        self._starts = offsets[:-1].copy()
        self._starts[unusual] = offsets_of(as_array(copies))[:-1] + len(distinct)
        self._folded = as_array((distinct.tobytes() + copies).lower() + bytes(_KEY_BYTES))
        # A key is a string's first bytes as a number, so that a prefix is a range of keys.
        at_each_byte: UInts = np.ndarray(
            len(self._folded) - _KEY_BYTES + 1, ">u4", self._folded, strides=(1,)
        )
        self._keys = at_each_byte[self._starts].astype(np.uint32)

    def strings(self, numbers: Longs) -> list[str]:
        return unpack(pack_spans(self._packed, self._spans[numbers]))

    def starting_with(self, prefix: str) -> Longs:
        wanted = fold(prefix.lower()).replace("\0", " ").encode(errors="replace")
        if not wanted:
            return np.zeros(0, np.int64)
        lowest = int.from_bytes(wanted[:_KEY_BYTES].ljust(_KEY_BYTES, b"\0"))
        numbers = np.flatnonzero(self._keys - np.uint32(lowest) < 256 ** max(_KEY_BYTES - len(wanted), 0))
        for place in range(_KEY_BYTES, len(wanted)):
            if len(numbers):
                numbers = numbers[self._folded[self._starts[numbers] + place] == wanted[place]]
        return numbers
