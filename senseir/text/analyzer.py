"""From text to terms."""

import threading
from collections.abc import Container, Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import Stemmer

from senseir.arrays import Ints, Longs, UInts
from senseir.text import languages
from senseir.text.characters import character_roles
from senseir.text.folding import fold, spelling
from senseir.text.scanner import scan
from senseir.text.strings import as_array, number_spans, pack_spans, unpack

STOP = "_"
"""Starts the term of a stop word, which keeps "will" apart from the stem of "willing"."""

TITLE = ":"
"""Starts the term under which a word is indexed a second time when it stands in a title."""

_REMEMBERED_TOKENS = 100_000


class Token(NamedTuple):
    start: int  # offsets into the Python string
    end: int
    word: str
    term: str
    is_stop: bool


def scan_texts(texts: Sequence[bytes]) -> tuple[bytes, UInts, Longs]:
    """Return the texts joined with ASCII in lower case, each token's span, and each text's first token."""
    data = b"".join(texts).lower()
    bounds = np.array([0, *accumulate(map(len, texts))])
    return data, *scan(as_array(data), bounds, character_roles(data.isascii()))


def _in_characters(data: bytes, byte_spans: UInts) -> UInts:
    if data.isascii():
        return byte_spans
    continuations = np.flatnonzero(as_array(data) & 0xC0 == 0x80)
    return byte_spans - np.searchsorted(continuations, byte_spans).astype(np.uint32)


def encode(text: str) -> bytes:
    return text.encode("utf-8", "replace")  # a lone surrogate becomes one "?", so offsets hold


class Analyzer:
    """Normalises, folds, stops and stems. An index stores its own; threads may share one."""

    def __init__(self, language: str = "en", stem: bool = True, stop_words: Iterable[str] | None = None):
        self.language = languages.language_code(language)
        self.stem = stem
        listed = languages.stop_words(self.language) if stop_words is None else stop_words
        self.stop_words = frozenset(map(spelling, listed))
        self._thread = threading.local()  # a stemmer is not thread-safe
        self._term_of_token: dict[str, str] = {}

    def settings(self) -> dict[str, Any]:
        """Return the arguments that make this analyzer again."""
        return {"language": self.language, "stem": self.stem, "stop_words": sorted(self.stop_words)}

    def __reduce__(self) -> tuple[Any, ...]:
        return Analyzer, tuple(self.settings().values())

    def normalise(self, tokens: list[str]) -> tuple[list[str], list[str]]:
        """Return the spelling and the term of each token that scan_texts found."""
        words = [token if token.isascii() and "." not in token else spelling(token) for token in tokens]
        # Accents go before stemming, so that a word typed without them always finds itself.
        stems = self._stems([word if word.isascii() else fold(word) for word in words])
        stop_words = self.stop_words
        return words, [STOP + w if w in stop_words else s or w for w, s in zip(words, stems, strict=True)]

    def _stems(self, words: list[str]) -> list[str]:
        if not self.stem:
            return words
        if not hasattr(self._thread, "stemmer"):
            self._thread.stemmer = Stemmer.Stemmer(languages.STEMMERS.get(self.language, "english"), 0)
        stems: list[str] = self._thread.stemmer.stemWords(words)
        return stems

    def _terms_of(self, tokens: list[str]) -> list[str]:
        known = self._term_of_token
        if len(known) > _REMEMBERED_TOKENS:
            known = self._term_of_token = {}
        if new := [token for token in tokens if token not in known]:
            new = list(set(new))
            known.update(zip(new, self.normalise(new)[1], strict=True))
        return [known[token] for token in tokens]

    def sequences(self, texts: Sequence[str]) -> tuple[list[str], Longs]:
        """Return the terms of some short texts in order, stop words included, and each text's first."""
        data, spans, firsts = scan_texts([encode(text) for text in texts])
        return self._terms_of(unpack(pack_spans(as_array(data), spans))), firsts

    def terms(self, text: str) -> list[str]:
        """Return the terms that are indexed for this text."""
        return [term for term in self.sequences([text])[0] if term[0] != STOP]

    def spans(self, text: str) -> tuple[list[str], UInts]:
        """Return every token's term, and its (start, end) in the string."""
        data, spans, _ = scan_texts([encode(text)])
        return self._terms_of(unpack(pack_spans(as_array(data), spans))), _in_characters(data, spans)

    def _number(self, data: bytes, spans: UInts) -> tuple[list[str], Ints]:
        """Return the term of each distinct token, and each token's place among those."""
        numbers, distinct = number_spans(as_array(data), spans)
        return self._terms_of(unpack(pack_spans(as_array(data), distinct))), numbers

    def numbered(self, texts: Sequence[str]) -> tuple[list[str], Ints, UInts, Longs]:
        """Return terms, each token's place among them, its span in its own text, and each text's first token.

        Unlike spans(), this makes no string for a token that it has seen, so it suits long texts.
        """
        data, spans, firsts = scan_texts([encode(text) for text in texts])
        terms, numbers = self._number(data, spans)
        starts = np.cumsum([0, *map(len, texts)], dtype=np.uint32)[:-1]
        spans = _in_characters(data, spans)
        spans -= np.repeat(starts, np.diff(firsts))[:, None]
        return terms, numbers, spans, firsts

    def find(self, text: str, terms: Container[str]) -> tuple[list[str], UInts]:
        """Return what spans() does, for these terms only."""
        data, spans, _ = scan_texts([encode(text)])
        distinct_terms, numbers = self._number(data, spans)
        found = np.array([term in terms for term in distinct_terms], np.bool_)[numbers]
        return [distinct_terms[n] for n in numbers[found].tolist()], _in_characters(data, spans[found])

    def tokens(self, text: str) -> list[Token]:
        terms, spans = self.spans(text)
        return [
            Token(start, end, spelling(text[start:end]), term, term[0] == STOP)
            for term, (start, end) in zip(terms, spans.tolist(), strict=True)
        ]
