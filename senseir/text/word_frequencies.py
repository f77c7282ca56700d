"""How common a word is in its language at large, by the lists of the wordfreq package.

Loading a list takes a few tenths of a second, so ask only about a word that the collection lacks.
"""

from functools import cache

# In the languages that are written without spaces, the words that can be misspelled are mostly English.
_LISTS = {"no": "nb", "sr": "sh"} | dict.fromkeys(("ja", "ko", "th", "zh"), "en")


@cache
def _has_list(language: str, size: str) -> bool:
    import wordfreq

    return _LISTS.get(language, language) in wordfreq.available_languages(size)


def lists_rare_words(language: str) -> bool:
    """Say whether the list goes down to one word in 100 million, so that it lacks few real words."""
    return _has_list(language, "large")


def word_frequency(word: str, language: str) -> float:
    """Return a word's share of all running words, or 0 if it or the language is not listed."""
    import wordfreq

    if not _has_list(language, "best"):
        return 0.0
    return float(wordfreq.word_frequency(word, _LISTS.get(language, language)))
