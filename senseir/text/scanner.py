"""Finding the tokens in UTF-8 text whose ASCII is in lower case."""

import numpy as np

from senseir.arrays import Bytes, Longs, UInts
from senseir.compiled import inner_kernel, kernel, signed, trailing_zeros, unsigned
from senseir.text.characters import LETTER, MARK, SEPARATOR, UNSPACED
from senseir.text.strings import eight_bytes

MAX_TOKEN_BYTES = 256
"""A longer run of letters becomes several tokens."""

_APOSTROPHE, _CURLY_APOSTROPHE = 0x27, 0x2019
_S, _T, _D, _M, _A, _Z, _DOT, _ZERO, _NINE = b"stdmaz.09"
_EACH_BYTE, _TOP_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
_LL, _VE, _RE = (int.from_bytes(ending) for ending in (b"ll", b"ve", b"re"))


@inner_kernel
def _decode(data: Bytes, at: int) -> tuple[int, int]:
    """Return the code point that starts here, and where the next one does. The text is valid UTF-8."""
    lead = signed(data[unsigned(at)])
    if lead < 0x80:
        return lead, at + 1
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    point = lead & (0xFF >> (size + 1))
    for following in range(at + 1, at + size):
        point = (point << 6) | (data[following] & 0x3F)
    return point, at + size


@inner_kernel
def _between(chunk: np.uint64, low: int, high: int) -> np.uint64:
    """Set the top bit of each byte that lies in this range of ASCII."""
    seven_bits = chunk & ~_TOP_BITS
    from_low = seven_bits + _EACH_BYTE * np.uint64(0x80 - low)
    above_high = seven_bits + _EACH_BYTE * np.uint64(0x7F - high)
    return from_low & ~above_high & ~chunk


@inner_kernel
def _skip_ascii_letters(data: Bytes, at: int, limit: int) -> int:
    """Eight bytes at a time: a loop over single bytes would mispredict the end of every word."""
    while at + 8 <= limit:
        chunk = eight_bytes(data, at)
        others = ~(_between(chunk, _A, _Z) | _between(chunk, _ZERO, _NINE)) & _TOP_BITS
        if others:
            return at + (trailing_zeros(others) >> 3)
        at += 8
    return at


@inner_kernel
def _extend(data: Bytes, at: int, limit: int, roles: Bytes, letters: bool) -> int:
    """Return the end of the marks, and on request the letters, that start here."""
    while at < limit:
        byte = data[unsigned(at)]
        if byte < 0x80:
            if not letters or roles[byte] != LETTER:
                break
            at += 1
        else:
            point, after = _decode(data, at)
            role = roles[point] if point < len(roles) else SEPARATOR
            if role != MARK and not (letters and role == LETTER):
                break
            at = after
    return at


@inner_kernel
def _clitic_end(data: Bytes, at: int, limit: int, roles: Bytes) -> int:
    """Return the end of the 's, 't, 'd, 'm, 'll, 've or 're that starts here, if one does."""
    point, start = _decode(data, at)
    if point != _APOSTROPHE and point != _CURLY_APOSTROPHE:
        return at
    end = _extend(data, start, min(limit, start + 3), roles, True)
    ending = 0
    for place in range(start, end):
        ending = (ending << 8) | data[place]
    return end if ending in (_S, _T, _D, _M, _LL, _VE, _RE) else at


@inner_kernel
def _initials_end(data: Bytes, at: int, limit: int, roles: Bytes) -> int:
    """Return the end of the dots and single letters after a single letter, as in "e.g." and "U.S.A."."""
    while at + 1 < limit and data[at] == _DOT and _A <= data[at + 1] <= _Z:
        if _extend(data, at + 1, min(limit, at + 3), roles, True) != at + 2:
            break
        at += 2
    return at


def scan(data: Bytes, bounds: Longs, roles: Bytes) -> tuple[UInts, Longs]:
    """Return each token's (start, end) in bytes, and the first token of each text between two bounds.

    A token is a run of letters, digits and marks. In scripts without spaces each character is a token, and
    so is each pair of neighbours. Clitics are passed over, so that "it's" has no "s" but "protein S" does.
    """
    spans = np.empty((len(data) + 1, 2), np.uint32)  # pages that are never written cost nothing
    firsts = _scan(data, bounds, roles, spans)
    return spans[: firsts[-1]], firsts


@kernel
def _scan(data: Bytes, bounds: Longs, roles: Bytes, spans: UInts) -> Longs:
    firsts = np.zeros(len(bounds), np.int64)
    count = 0
    for text in range(len(bounds) - 1):
        at, limit = bounds[text], bounds[text + 1]
        unspaced_end = -1
        while at < limit:
            start = at
            point, at = _decode(data, at)
            role = roles[point] if point < len(roles) else SEPARATOR
            if role != LETTER and role != UNSPACED:
                continue
            longest = min(limit, start + MAX_TOKEN_BYTES)
            if role == LETTER:
                at = _skip_ascii_letters(data, at, longest)
            end = at = _extend(data, at, longest, roles, role == LETTER)
            if role == UNSPACED:
                if unspaced_end == start:
                    spans[count, 0], spans[count, 1] = spans[count - 1, 0], end
                    count += 1
                unspaced_end = end
            elif at < limit and (data[at] == _APOSTROPHE or data[at] == 0xE2):
                at = _clitic_end(data, at, limit, roles)
                if data[at - 1] == _T:
                    end = at  # "don't" is not "don"
            elif at == start + 1 and point >= _A:
                end = at = _initials_end(data, at, longest, roles)
            spans[count, 0], spans[count, 1] = start, end
            count += 1
        firsts[text + 1] = count
    return firsts
