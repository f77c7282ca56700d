"""The part that each Unicode character plays in a word."""

import unicodedata
from functools import cache

import numpy as np

from senseir.arrays import Bytes

SEPARATOR, LETTER, MARK, UNSPACED = range(4)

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

_ROLE_OF_CATEGORY = {"L": LETTER, "N": LETTER, "M": MARK}


@cache
def character_roles(ascii_only: bool) -> Bytes:
    """Return a role per code point; those past the end are separators.

    The full table takes some 40 ms to make, which a process that sees only ASCII never pays.
    """
    characters = map(chr, range(0x80 if ascii_only else 0x40000))
    roles = np.array([_ROLE_OF_CATEGORY.get(c[0], SEPARATOR) for c in map(unicodedata.category, characters)])
    roles = roles.astype(np.uint8)
    if not ascii_only:
        for first, last in _UNSPACED_RANGES:
            script = roles[first : last + 1]
            script[script == LETTER] = UNSPACED
        for first, last in _COMPOSING_RANGES:
            roles[first : last + 1] = MARK
        roles[[ord(character) for character in INVISIBLE]] = MARK
    return roles
