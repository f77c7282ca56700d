"""Undoing typesetting: hyphens at line ends, and accents that are drawn apart from their letters."""

import re
import unicodedata
from collections.abc import Iterable
from statistics import median_high

# PDFium joins a word that is broken over two lines, and leaves \x02 or \ufffe for the hyphen.
_BREAK = r"(?:[\x02\ufffe]\n?|[-\u2010] ?\n)"
_BROKEN_WORD = re.compile(rf"(?<!\w)(?<!\w-)(\w++(?:-\w++)*+){_BREAK}(\w++)")
_LEFT_OVER = re.compile(r"[\x02\ufffe]|\xad\n?")
_WORD = re.compile(r"\w+(?:-\w+)?")
_COMPOUND_STARTS = frozenset(
    ("long", "short", "well", "self", "high", "low", "full", "half", "cross", "large", "small", "real", "two")
)
_WORD_STARTS = re.compile(r"(?:con|com|dis|pre|pro|sub|inter|intro|trans|per|mis|im|in|un|re|de|ex|..)")
_WORD_ENDS = re.compile(
    r"(?:\w{0,4}(?:tion|sion|ment|ing|ity|ities|ous|ive|ence|ance|ness|ical|ally|ated|ized|ture)s?|..)"
)

# Unicode decomposes most spacing accents into a space and the combining form.
_COMBINING = {accent: unicodedata.normalize("NFKD", accent)[1] for accent in "¨´˜¯˘˙˚˝¸˛"}
_COMBINING |= {"`": "\u0300", "ˆ": "\u0302", "ˇ": "\u030c"}
# People also type ´ and ` for an apostrophe or a quote, so those two count only before a vowel.
_LOOSE_ACCENT = re.compile(
    r"(?<=[cC])¸(?![cs])|[¨ˆ˜¯˘˙˚˝ˇ¸˛] ?[A-Za-zı]|´[AEIOUaeiouyı]|(?<=[A-Za-z])`[aeiouı]"
)


class WholeWords:
    """The unbroken words of a file, which show how to join the same word where a line break divides it."""

    def __init__(self, pages: Iterable[str]) -> None:
        self._words: set[str] = set()
        for page in pages:
            self._words.update(_WORD.findall(_BROKEN_WORD.sub(" ", _with_accents(page)).lower()))

    def keeps_hyphen(self, start: str, end: str) -> bool | None:
        """Tell "long-term" from "hyphen-ation", or return None if nothing shows which this is."""
        if not (start[-1].isalpha() and end[0].isalpha()) or start.isupper() != end[0].isupper():
            return True
        is_compound, start, end = "-" in start, start.lower().rpartition("-")[2], end.lower()
        if (start + end in self._words) != (f"{start}-{end}" in self._words):
            return start + end not in self._words
        if start in _COMPOUND_STARTS and len(end) > 3:
            return True
        if _WORD_STARTS.fullmatch(start) or (_WORD_ENDS.fullmatch(end) and end not in self._words):
            return is_compound and end in self._words
        return True if start in self._words and end in self._words else None


def restored_text(page: str, vocabulary: WholeWords) -> str:
    """Return a page's text with whole words, and with a blank line between paragraphs.

    A broken word that may be a compound is joined, and its hyphenated form is appended to the page, so that
    both can be found.
    """
    doubtful: dict[str, None] = {}

    def join(word: re.Match[str]) -> str:
        keeps_hyphen = vocabulary.keeps_hyphen(word[1], word[2])
        if keeps_hyphen is None:
            doubtful[f"{word[1]}-{word[2]}"] = None
        return f"{word[1]}-{word[2]}" if keeps_hyphen else word[1] + word[2]

    text = _with_paragraphs(_LEFT_OVER.sub("", _BROKEN_WORD.sub(join, _with_accents(page))))
    return f"{text}\n\n({', '.join(doubtful)})" if doubtful else text


def _with_accents(text: str) -> str:
    def compose(found: re.Match[str]) -> str:
        letter = found[0][1:].strip().replace("ı", "i")
        composed = unicodedata.normalize("NFC", letter + _COMBINING[found[0][0]])
        return composed if len(composed) == 1 else found[0]

    return unicodedata.normalize("NFC", _LOOSE_ACCENT.sub(compose, text))


def _with_paragraphs(text: str) -> str:
    """End a paragraph at each line that closes a sentence well short of the margin."""
    lines = [line.rstrip() for line in text.split("\n")]
    width = median_high(map(len, lines))
    ends = (line.endswith((".", "!", "?", "。")) and len(line) < 0.85 * width for line in lines)
    spaced = "\n".join(line + "\n" * end for line, end in zip(lines, ends, strict=True))
    return re.sub(r"\n{3,}", "\n\n", spaced).strip()
