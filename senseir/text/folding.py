"""Making the spellings of one word equal."""

import re
import unicodedata

from senseir.text.characters import INVISIBLE

_PLAIN_FORMS = str.maketrans({"’": "'", ".": None, "\u0640": None} | dict.fromkeys(INVISIBLE))

# Marks that writers leave out: Latin, Greek and Cyrillic accents (but й is a letter of its own), Hebrew
# points, Arabic vowels and variation selectors. Indic vowel signs and kana voicing marks stay.
_OPTIONAL_MARKS = re.compile(
    "(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f\u0591-\u05c7\u064b-\u0652\u0670\ufe00-\ufe0f]"
)
_UNDECOMPOSED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})


def spelling(token: str) -> str:
    """Return a token as we would show it: normalised and in lower case, with its accents."""
    return unicodedata.normalize("NFKC", token.translate(_PLAIN_FORMS)).lower() or token


def fold(word: str) -> str:
    """Remove the case and accents of a spelling."""
    if word.isascii():
        return word
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_UNDECOMPOSED) or word
