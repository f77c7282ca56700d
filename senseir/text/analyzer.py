"""From text to terms."""

import re
import threading
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import Stemmer

from senseir.arrays import Longs, UInts
from senseir.text import languages
from senseir.text.characters import character_roles, in_characters
from senseir.text.folding import fold, fold_all, for_each, spelling
from senseir.text.scanner import find_chains, scan
from senseir.text.strings import as_array, pack_spans, unpack
from senseir.text.terms import STOP, escape

_CONNECTORS = re.compile(r"[-_,'‘’\u2010\u2011]|\.(?:(?<!\d.)|(?!\d))")
_REMEMBERED_TOKENS = 100_000

SplitTexts = tuple[list[str], Longs]
"""The tokens of some short texts as they are written, and the place of each text's first token."""


class Token(NamedTuple):
    start: int  # offsets into the Python string
    end: int
    word: str
    term: str
    is_stop: bool


def encode(text: str) -> bytes:
    return text.encode("utf-8", "replace")  # a lone surrogate becomes one "?", so offsets hold


class Analyzer:
    """Normalises, folds, stops and stems. An index stores its own; threads may share one."""

    def __init__(
        self, language: str = "en", stem: bool = True, stop_words: Iterable[str] | None = None,
        tokenized: bool = False,
    ):  # fmt: skip
        """With `tokenized`, only white space divides tokens."""
        self.language = languages.language_code(language)
        self.stem, self.tokenized = stem, tokenized
        listed = languages.stop_words(self.language) if stop_words is None else stop_words
        self.stop_words = frozenset(self.spellings(list(listed)))
        self._unaccented_stop_words = frozenset(map(fold, self.stop_words)) - self.stop_words
        self._thread = threading.local()  # a stemmer is not thread-safe
        self._term_of_token: dict[str, str] = {}

    def settings(self) -> dict[str, Any]:
        """Return the arguments that make this analyzer again."""
        return {
            "language": self.language,
            "stem": self.stem,
            "stop_words": sorted(self.stop_words),
            "tokenized": self.tokenized,
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return Analyzer, tuple(self.settings().values())

    def scan(self, texts: Sequence[bytes]) -> tuple[bytes, UInts, Longs]:
        """Return the texts joined, each token's span in bytes, and each text's first token."""
        data = b"".join(texts)
        bounds = np.array([0, *accumulate(map(len, texts))])
        return data, *scan(as_array(data), bounds, character_roles(data.isascii(), self.tokenized))

    def chains(self, data: bytes, spans: UInts, firsts: Longs) -> tuple[Longs, UInts]:
        """From the result of scan(), return each chain's first and last token, and its span."""
        chains = find_chains(as_array(data), spans, firsts, self.language not in languages.ELIDING)
        return chains, np.stack([spans[chains[:, 0], 0], spans[chains[:, 1], 1]], axis=1)

    def joined_terms(self, chains: list[str]) -> list[str]:
        """Return each chain's term as one word: "email" for "e-mail". "3.10" keeps its dot."""
        words = _CONNECTORS.sub("", "\0".join([*chains, ""])).split("\0")[:-1]
        return [
            word.lower() if "." in word else term
            for word, term in zip(words, self.normalise(words)[1], strict=True)
        ]

    def is_unaccented_stop_word(self, word: str) -> bool:
        return word in self._unaccented_stop_words

    def spellings(self, tokens: list[str]) -> list[str]:
        """Return each token normalised and in lower case, with its accents."""
        if self.language == "tr":
            tokens = [token.replace("I", "ı").replace("İ", "i") for token in tokens]
        if self.tokenized:
            return [normalize("NFKC", token).lower() for token in tokens]
        if (joined := "".join(tokens)).isascii() and "." not in joined:
            return list(map(str.lower, tokens))
        unusual = [place for place, token in enumerate(tokens) if not token.isascii() or "." in token]
        return for_each(spelling, list(map(str.lower, tokens)), unusual)

    def normalise(self, tokens: list[str]) -> tuple[list[str], list[str]]:
        """Return the spelling and the term of each token."""
        words, stop_words = self.spellings(tokens), self.stop_words
        stems = fold_all(self._stems(words)) if self.stemmer_reads_accents else self._stems(fold_all(words))
        pairs = zip(words, stems, strict=True)
        if self.tokenized:
            return words, [STOP + escape(fold(w)) if w in stop_words else escape(s or w) for w, s in pairs]
        return words, [STOP + fold(w) if w in stop_words else s or w for w, s in pairs]

    @property
    def stemmer_reads_accents(self) -> bool:
        return self.stem and self.language != "en" and self.language in languages.STEMMERS

    def unaccented_terms(self, words: list[str]) -> list[str]:
        """Return the term that each spelling has when it is typed without accents, stop word or not.

        It can differ from the word's own term, since a stemmer knows its endings with their accents.
        """
        folded = fold_all(words)
        terms = [stem or word for word, stem in zip(folded, fold_all(self._stems(folded)), strict=True)]
        return list(map(escape, terms)) if self.tokenized else terms

    def _stems(self, words: list[str]) -> list[str]:
        if not self.stem:
            return words
        if self.tokenized:  # only such a token can hold a lone surrogate, which the stemmer refuses
            words = [encode(word).decode() for word in words]
        if not hasattr(self._thread, "stemmer"):
            self._thread.stemmer = Stemmer.Stemmer(languages.STEMMERS.get(self.language, "english"), 0)
        stems: list[str] = self._thread.stemmer.stemWords(words)
        return stems

    def terms_of(self, tokens: list[str]) -> list[str]:
        """Return each token's term. Recent tokens are cached."""
        known = self._term_of_token
        try:
            return [*map(known.__getitem__, tokens)]
        except KeyError:
            pass
        if len(known) > _REMEMBERED_TOKENS:
            known = self._term_of_token = {}
        new = [*{token for token in tokens if token not in known}]
        known.update(zip(new, self.normalise(new)[1], strict=True))
        return [known[token] for token in tokens]

    def split(self, texts: Sequence[str]) -> SplitTexts:
        data, spans, firsts = self.scan([*map(encode, texts)])
        return unpack(pack_spans(as_array(data), spans)), firsts

    def sequences(self, texts: Sequence[str]) -> tuple[list[str], Longs]:
        """Return the terms of some short texts in order, stop words included, and each text's first."""
        tokens, firsts = self.split(texts)
        return self.terms_of(tokens), firsts

    def terms(self, text: str) -> list[str]:
        """Return the terms that are indexed for this text."""
        return [term for term in self.sequences([text])[0] if term[0] != STOP]

    def spans(self, text: str) -> tuple[list[str], UInts]:
        """Return every token's term, and its (start, end) in the string."""
        data, spans, _ = self.scan([encode(text)])
        return self.terms_of(unpack(pack_spans(as_array(data), spans))), in_characters(data, spans)

    def token_spans(self, texts: Sequence[str]) -> tuple[UInts, Longs]:
        """Return each token's (start, end) in its own string, and each text's first token."""
        data, spans, firsts = self.scan([encode(text) for text in texts])
        starts = np.cumsum([0, *map(len, texts)], dtype=np.uint32)[:-1]
        return in_characters(data, spans) - np.repeat(starts, np.diff(firsts))[:, None], firsts

    def tokens(self, text: str) -> list[Token]:
        terms, spans = self.spans(text)
        return [
            Token(start, end, spelling(text[start:end]), term, term[0] == STOP)
            for term, (start, end) in zip(terms, spans.tolist(), strict=True)
        ]
