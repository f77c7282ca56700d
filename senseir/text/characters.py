"""The part that each Unicode character plays in a word."""

import unicodedata
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from senseir.arrays import Bytes
from senseir.compiled import inner_kernel, signed, unsigned

SEPARATOR, LETTER, MARK, UNSPACED, EMOJI = range(5)
SMALL, CAPITAL = 1, 2

# Soft hyphen, joiners, direction marks and the byte-order mark: invisible, so they never split a word.
INVISIBLE = "\u00ad\u200c\u200d\u200e\u200f\u2060\ufeff"

# Scripts that do not put spaces between words (or, in Korean, between a word and its particles).
_UNSPACED_RANGES = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1100, 0x115F),  # Hangul leading consonants
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x9FFF),  # kana, Han
    (0xAC00, 0xD7A3),  # Hangul syllables
    (0xF900, 0xFAFF),  # compatibility Han
    (0xFF66, 0xFF9D),  # half-width katakana
    (0x20000, 0x3FFFF),  # rare Han
)
# Letters that compose with the one before them: Hangul vowels and finals, half-width voicing marks.
_COMPOSING_RANGES = ((0x1160, 0x11FF), (0xFF9E, 0xFF9F))

_EMOJI_RANGES = ((0x231A, 0x23FF), (0x2600, 0x27BF), (0x2B05, 0x2B55), (0x1F000, 0x1FAFF))
_SKIN_TONES = slice(0x1F3FB, 0x1F400)

_ROLE_OF_CATEGORY = {"L": LETTER, "N": LETTER, "M": MARK}


@cache
def _categories(ascii_only: bool) -> NDArray[np.str_]:
    """The full table takes some 40 ms to make, which a process that sees only ASCII never pays."""
    characters = map(chr, range(0x80 if ascii_only else 0x40000))
    return np.array(list(map(unicodedata.category, characters)), "U2")


@cache
def character_roles(ascii_only: bool, tokenized: bool = False) -> Bytes:
    """Return a role per code point; those past the end are separators.

    In text that is already tokenised, everything but white space and control characters is a letter.
    """
    categories = _categories(ascii_only)
    if tokenized:
        return np.where(np.isin(categories, ["Cc", "Zs", "Zl", "Zp"]), SEPARATOR, LETTER).astype(np.uint8)
    roles, classes = np.zeros(len(categories), np.uint8), categories.astype("U1")
    for name, role in _ROLE_OF_CATEGORY.items():
        roles[classes == name] = role
    if not ascii_only:
        for first, last in _UNSPACED_RANGES:
            script = roles[first : last + 1]
            script[script == LETTER] = UNSPACED
        for first, last in _EMOJI_RANGES:  # "Cn" is an emoji that is newer than this Python
            roles[first : last + 1][np.isin(categories[first : last + 1], ["So", "Cn"])] = EMOJI
        for first, last in _COMPOSING_RANGES:
            roles[first : last + 1] = MARK
        roles[_SKIN_TONES] = roles[[ord(character) for character in INVISIBLE]] = MARK
    return roles


@cache
def character_cases(ascii_only: bool) -> Bytes:
    """Return SMALL, CAPITAL or 0 for each code point."""
    categories = _categories(ascii_only)
    is_small, is_capital = categories == "Ll", np.isin(categories, ["Lu", "Lt"])
    return np.select([is_small, is_capital], [SMALL, CAPITAL]).astype(np.uint8)


@inner_kernel
def decode(data: Bytes, at: int) -> tuple[int, int]:
    """Return the code point that starts here, and where the next one does. The text is valid UTF-8."""
    lead = signed(data[unsigned(at)])
    if lead < 0x80:
        return lead, at + 1
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    point = lead & (0xFF >> (size + 1))
    for following in range(at + 1, min(at + size, len(data))):
        point = (point << 6) | (data[following] & 0x3F)
    return point, at + size


def in_characters(data: bytes, byte_offsets: NDArray[Any]) -> NDArray[Any]:
    """Turn offsets into UTF-8 into offsets into its string."""
    if data.isascii():
        return byte_offsets
    continuations = np.flatnonzero(np.frombuffer(data, np.uint8) & 0xC0 == 0x80)
    offsets: NDArray[Any] = byte_offsets - continuations.searchsorted(byte_offsets).astype(byte_offsets.dtype)
    return offsets
