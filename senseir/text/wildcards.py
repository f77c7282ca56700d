"""Finding the strings that match a pattern, in which * stands for any characters and ? for one."""

import numpy as np

from senseir.arrays import Bytes, Longs, UInts
from senseir.compiled import inner_kernel, kernel, signed, unsigned
from senseir.text.strings import as_array, pack

_STAR, _QUESTION_MARK = b"*?"
_LOWER = as_array(bytes(range(256)).lower())

# A signature holds five bits of a string's first byte, five of its last, and a Bloom filter of all of them.
_FIRST_BYTE, _LAST_BYTE, _FILTER_SHIFT, _FILTER_BITS = 31, 31 << 5, 10, 22


@inner_kernel
def _is_wildcard(byte: int) -> bool:
    return byte in (_STAR, _QUESTION_MARK)


@inner_kernel
def _signature(packed: Bytes, start: int, end: int) -> int:
    bits = signed(packed[start]) & 31 | (signed(packed[max(end - 1, start)]) & 31) << 5
    for at in range(unsigned(start), unsigned(end)):
        bit = _FILTER_SHIFT + (signed(packed[at]) & 31) % _FILTER_BITS
        bits |= signed(not _is_wildcard(packed[at])) << bit
    return bits


@kernel
def _signatures(packed: Bytes, offsets: UInts) -> UInts:
    signatures = np.empty(len(offsets) - 1, np.uint32)
    for number in range(len(signatures)):
        signatures[number] = _signature(packed, signed(offsets[number]), signed(offsets[number + 1]) - 1)
    return signatures


@inner_kernel
def _after_character(packed: Bytes, at: int) -> int:
    at += 1
    while packed[unsigned(at)] & 0xC0 == 0x80:
        at += 1
    return at


@inner_kernel
def _matches(packed: Bytes, at: int, pattern: Bytes) -> bool:
    """Both end with a NUL. After a mismatch, the latest star takes one more character."""
    place, after_star, star_end = 0, -1, 0
    while packed[unsigned(at)]:
        wanted = pattern[unsigned(place)]
        if wanted == _STAR:
            place += 1
            if not pattern[unsigned(place)]:
                return True
            after_star, star_end = place, at
        elif wanted == _QUESTION_MARK:
            place, at = place + 1, _after_character(packed, at)
        elif wanted == _LOWER[packed[unsigned(at)]]:
            place, at = place + 1, at + 1
        elif after_star >= 0:
            place, at = after_star, _after_character(packed, star_end)
            star_end = at
        else:
            return False
    while pattern[unsigned(place)] == _STAR:
        place += 1
    return not pattern[unsigned(place)]


@kernel
def _matching(packed: Bytes, offsets: UInts, signatures: UInts, pattern: Bytes) -> Longs:
    size = len(pattern) - 1
    signature = _signature(pattern, signed(0), size)
    mask = signature & ~(_FIRST_BYTE | _LAST_BYTE)
    mask |= 0 if _is_wildcard(pattern[0]) else _FIRST_BYTE
    mask |= 0 if _is_wildcard(pattern[size - 1]) else _LAST_BYTE
    found, count = np.empty(len(signatures), np.int64), 0
    for number in range(unsigned(len(signatures))):
        if (signatures[number] ^ signature) & mask == 0:
            found[count] = number
            count += _matches(packed, signed(offsets[number]), pattern)
    return found[:count]


class WildcardFinder:
    """Searches packed strings in any ASCII case. Signatures rule out most before any is read."""

    def __init__(self, packed: Bytes, offsets: UInts) -> None:
        self._packed, self._offsets, self._signatures = packed, offsets, _signatures(packed, offsets)

    def find(self, pattern: str) -> Longs:
        """Return the rising numbers of the strings that match a pattern in lower case."""
        return _matching(self._packed, self._offsets, self._signatures, pack([pattern.replace("\0", " ")]))
