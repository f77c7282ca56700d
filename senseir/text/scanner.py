"""Finding the tokens in UTF-8 text."""

import numpy as np

from senseir.arrays import Bytes, Longs, UInts
from senseir.compiled import inner_kernel, kernel, signed, trailing_zeros, unsigned
from senseir.text.characters import LETTER, MARK, SEPARATOR, UNSPACED, decode
from senseir.text.strings import eight_bytes

MAX_TOKEN_BYTES = 256
"""A longer run of letters becomes several tokens."""

_APOSTROPHE, _CURLY_APOSTROPHE = 0x27, 0x2019
_S, _T, _D, _M, _A, _V, _Z, _ZERO, _NINE = b"stdmavz09"
_DOT, _SPACE, _COMMA, _HYPHEN, _UNDERSCORE = b". ,-_"
_SMALL = 0x20  # the bit that makes an ASCII letter small
_FIRST_FLAG_LETTER, _LAST_FLAG_LETTER = 0x1F1E6, 0x1F1FF
_MOST_JOINED = 5
_EACH_BYTE, _TOP_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
_LL, _VE, _RE = (int.from_bytes(ending) for ending in (b"ll", b"ve", b"re"))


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
        letters = _between(chunk | _EACH_BYTE * np.uint64(_SMALL), _A, _Z)
        others = ~(letters | _between(chunk, _ZERO, _NINE)) & _TOP_BITS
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
            point, after = decode(data, at)
            role = roles[point] if point < len(roles) else SEPARATOR
            if role != MARK and not (letters and role == LETTER):
                break
            at = after
    return at


@inner_kernel
def _clitic_end(data: Bytes, at: int, limit: int, roles: Bytes) -> int:
    """Return the end of the 's, 't, 'd, 'm, 'll, 've or 're that starts here, if one does."""
    point, start = decode(data, at)
    if point != _APOSTROPHE and point != _CURLY_APOSTROPHE:
        return at
    end = _extend(data, start, min(limit, start + 3), roles, True)
    ending = 0
    for place in range(start, end):
        ending = (ending << 8) | data[place] | _SMALL
    return end if ending in (_S, _T, _D, _M, _LL, _VE, _RE) else at


@inner_kernel
def _initials_end(data: Bytes, at: int, limit: int, roles: Bytes) -> int:
    """Return the end of the dots and single letters after a single letter, as in "U.S.A." and "J. K."."""
    while at + 1 < limit and data[at] == _DOT:
        is_spaced = data[at + 1] == _SPACE and at + 3 < limit and data[at + 3] == _DOT
        letter = at + 1 + is_spaced
        if not _A <= data[letter] | _SMALL <= _Z:
            break
        if _extend(data, letter, min(limit, letter + 2), roles, True) != letter + 1:
            break
        at = letter + 1
    return at


@inner_kernel
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _NINE


@inner_kernel
def _is_version(data: Bytes, start: int, end: int, limit: int) -> bool:
    """Say whether a token is the "v1" of "v1.2"."""
    if not (data[start] | _SMALL == _V and start + 1 < end < limit - 1 and _is_digit(data[end + 1])):
        return False
    digits = 0
    for at in range(start + 1, end):
        digits += _is_digit(data[at])
    return digits == end - start - 1


def scan(data: Bytes, bounds: Longs, roles: Bytes) -> tuple[UInts, Longs]:
    """Return each token's (start, end) in bytes, and the first token of each text between two bounds.

    A token is a run of letters, digits and marks, or an emoji. In scripts without spaces each character is a
    token, and so is each pair of neighbours, which stands between the two.
    Clitics are passed over, so that "it's" has no "s" but "protein S" does.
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
            point, at = decode(data, at)
            role = roles[point] if point < len(roles) else SEPARATOR
            if role in (SEPARATOR, MARK):
                continue
            longest = min(limit, start + MAX_TOKEN_BYTES)
            if role == LETTER:
                at = _skip_ascii_letters(data, at, longest)
            elif _FIRST_FLAG_LETTER <= point <= _LAST_FLAG_LETTER and at < limit:
                second, after = decode(data, at)
                at = after if _FIRST_FLAG_LETTER <= second <= _LAST_FLAG_LETTER else at
            end = at = _extend(data, at, longest, roles, role == LETTER)
            if role == UNSPACED:
                if unspaced_end == start:
                    spans[count, 0], spans[count, 1] = spans[count - 1, 0], end
                    count += 1
                unspaced_end = end
            elif at < limit and (data[at] == _APOSTROPHE or data[at] == 0xE2):
                at = _clitic_end(data, at, limit, roles)
                if data[at - 1] | _SMALL == _T:
                    end = at  # "don't" is not "don"
            elif at < limit and data[at] == _DOT:
                if at == start + 1 and point > _NINE:
                    end = at = _initials_end(data, at, longest, roles)
                elif _is_version(data, start, at, limit):
                    end = at = start + 1
            spans[count, 0], spans[count, 1] = start, end
            count += 1
        firsts[text + 1] = count
    return firsts


@inner_kernel
def _connector(data: Bytes, spans: UInts, token: int, apostrophes: bool) -> int:
    """Return the character that ties a token to the next, as in "e-mail", "3.10" and "12,500", or 0."""
    end, start = signed(spans[unsigned(token), 1]), signed(spans[unsigned(token + 1), 0])
    if start <= end or data[unsigned(end)] == _SPACE:
        return 0
    point, after = decode(data, end)
    if after != start:
        return 0
    if _is_digit(data[end - 1]) and _is_digit(data[start]):
        return point if point == _DOT or (point == _COMMA and spans[token + 1, 1] - start == 3) else 0
    if point == _APOSTROPHE or 0x2018 <= point <= _CURLY_APOSTROPHE:
        return point if apostrophes else 0
    return point if point in (_HYPHEN, _DOT, _UNDERSCORE, 0x2010, 0x2011) else 0


@kernel
def find_chains(data: Bytes, spans: UInts, firsts: Longs, apostrophes: bool) -> Longs:
    """Return the first and last token of each short run that one connector ties together."""
    chains, count = np.empty((len(spans), 2), np.int64), 0
    for text in range(len(firsts) - 1):
        first, connector = firsts[text], 0
        for token in range(firsts[text], firsts[text + 1]):
            following = _connector(data, spans, token, apostrophes) if token + 1 < firsts[text + 1] else 0
            if following != connector:
                chains[count, 0], chains[count, 1] = first, token
                count += connector != 0 and token - first < _MOST_JOINED
                first, connector = token, following
    return chains[:count]
