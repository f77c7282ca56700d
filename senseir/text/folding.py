"""Making the spellings of one word equal."""

import re
import unicodedata
from collections.abc import Callable

from senseir.text.characters import INVISIBLE

# The dots and spaces of initials, Arabic's stretching stroke, and the letters that look like apostrophes.
_UNWRITTEN = re.compile(f"[. \u0640ʻʼʽʾʿ{INVISIBLE}\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]")
# Raised digits at the edge of a word or after a number are a footnote's mark; those of "km²" are not.
_RAISED = "[⁰¹²³⁴-⁹]"
_FOOTNOTE_MARK = re.compile(
    rf"{_RAISED}(?:(?<=\d.)|(?<=[^\W⁰¹²³⁴-⁹]{{4}}.)|(?<!\w.)(?={_RAISED}*[^\W\d⁰¹²³⁴-⁹]{{4}})){_RAISED}*"
)

# Marks that writers leave out: Latin, Greek and Cyrillic accents (but й is a letter of its own), Hebrew
# points, Arabic vowels and variation selectors. Indic vowel signs and kana voicing marks stay.
_OPTIONAL_MARKS = re.compile(
    "(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f\u0591-\u05c7\u064b-\u0652\u0670\ufe00-\ufe0f]"
)
_UNDECOMPOSED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})


def spelling(token: str) -> str:
    """Return a token as we would show it: normalised and in lower case, with its accents."""
    if token.isascii() and token.isalnum():
        return token.lower()
    plain = _FOOTNOTE_MARK.sub("", _UNWRITTEN.sub("", token)).replace("’", "'")
    return unicodedata.normalize("NFKC", plain).lower() or token


def fold(word: str) -> str:
    """Remove the case and accents of a spelling."""
    if word.isascii():
        return word
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_UNDECOMPOSED) or word


def for_each(change: Callable[[str], str], words: list[str], places: list[int]) -> list[str]:
    """Return the words with spelling() or fold() applied at some places. One call on all is far faster."""
    changed = words.copy()
    for place, word in zip(places, change("\0".join([words[p] for p in places])).split("\0"), strict=False):
        changed[place] = word or words[place]
    return changed


def fold_all(words: list[str]) -> list[str]:
    if all(map(str.isascii, words)):
        return words
    return for_each(fold, words, [place for place, word in enumerate(words) if not word.isascii()])
