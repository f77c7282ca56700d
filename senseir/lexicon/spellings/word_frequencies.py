"""How common a word is in its language, by the lists of the wordfreq package.

Importing wordfreq and loading a list takes 0.2 s and 50 MB. So the list's words of ASCII letters, which need
none of its tokenising, are cached in a file beside the compiled kernels.
"""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from senseir.arrays import Arrays, Doubles
from senseir.errors import StorageError
from senseir.storage.array_file import ArrayFile, ArraysInMemory, write_stored
from senseir.text.strings import StringTable, pack

# In the languages that are written without spaces, the words that can be misspelled are mostly English.
_LISTS = {"no": "nb", "sr": "sh"} | dict.fromkeys(("ja", "ko", "th", "zh"), "en")
_RARE = 1e-7  # the small lists stop at 1e-6, and the large ones at 1e-8


class _AsciiList(NamedTuple):
    words: StringTable
    frequencies: Doubles  # falling; empty if the language has no list

    @classmethod
    def of(cls, arrays: ArrayFile) -> "_AsciiList":
        return cls(StringTable.from_arrays(arrays, "words"), arrays["frequencies"])


def _is_ascii_word(word: str) -> bool:
    return word.isascii() and word.isalpha() and word.islower()


def _read_list(code: str) -> Arrays:
    import wordfreq

    bands = wordfreq.get_frequency_list(code) if code in wordfreq.available_languages() else []
    kept = [list(filter(_is_ascii_word, band)) for band in bands]
    rounded = [float(f"{wordfreq.cB_to_freq(-place):.3g}") for place in range(len(kept))]  # as wordfreq does
    words = StringTable.of(pack(word for band in kept for word in band))
    return words.to_arrays("words") | {"frequencies": np.repeat(rounded, list(map(len, kept)) or 0)}


@cache
def _ascii_list(code: str) -> _AsciiList:
    """Load a language's list from its cache file. A missing or damaged one is rewritten if possible."""
    from importlib.metadata import version

    folder = Path(os.environ.get("NUMBA_CACHE_DIR") or Path(__file__).with_name("__pycache__"))
    suffix = f"{code}-{version('wordfreq')}.wordfreq"
    for path in folder.glob(f"*.{suffix}"):
        with suppress(OSError, StorageError):
            return _AsciiList.of(ArrayFile(path))
    arrays = _read_list(code)
    with suppress(OSError, StorageError):
        write_stored(folder, 0, suffix, arrays)
    return _AsciiList.of(ArraysInMemory(arrays))


def lists_rare_words(language: str) -> bool:
    """Say whether the language has a large list, which lacks few real words."""
    return bool((_ascii_list(_LISTS.get(language, language)).frequencies[-1:] < _RARE).any())


def word_frequency(word: str, language: str) -> float:
    """Return a word's share of all running words, or 0 if it or the language is not listed."""
    words, frequencies = _ascii_list(code := _LISTS.get(language, language))
    if len(frequencies) and not _is_ascii_word(word):
        import wordfreq

        return float(wordfreq.word_frequency(word, code))
    number = words.find(pack([word]))[0]
    return float(frequencies[number]) if number >= 0 else 0.0
