"""The collection's whole words and titles, for completion and spelling. Postings know only stems."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from senseir.arrays import Bytes, Ints, Longs
from senseir.lexicon.word_list import WordList
from senseir.storage.segment.reader import Segment, reading
from senseir.storage.snapshot import Snapshot
from senseir.text.folding import fold, spelling
from senseir.text.strings import pack
from senseir.text.terms import STOP

_LONGEST_TITLE = 200
_MOST_RESPELLINGS = 12
_SPARE_WORDS = 20  # some of the commonest will be stop words, or only in deleted documents

# How likely each kind of slip is, beside any other one edit.
_SWAP, _DOUBLING, _FIRST_LETTER, _SECOND_EDIT = 4.0, 4.0, 0.25, 0.002


class Entry(NamedTuple):
    word: str
    term: str
    uses: int  # of this word, in any case
    documents: int  # that hold its term; 0 for a stop word


def _spellings(segment: Segment, _: None) -> tuple[Bytes, Ints]:
    with reading(segment.file):
        return segment.forms.spellings()


def _word_list(parts: Iterable[tuple[Bytes, Ints | Longs]]) -> WordList:
    packed, counts = zip((pack([]), np.zeros(0, np.int64)), *parts, strict=True)
    return WordList(np.concatenate(packed), np.concatenate(counts))


def _without_doubles(word: str) -> list[str]:
    return [letter for place, letter in enumerate(word) if word[place - 1 : place] != letter]


def _slip_likelihood(typed: str, meant: str, edits: int) -> float:
    likelihood = _SECOND_EDIT ** (edits - 1) * (_FIRST_LETTER if typed[0] != meant[0] else 1)
    if sorted(typed) == sorted(meant):
        return likelihood * _SWAP
    return likelihood * (_DOUBLING if _without_doubles(typed) == _without_doubles(meant) else 1)


class Dictionary:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @cached_property
    def _words(self) -> WordList:
        return _word_list([live.segment.remember(_spellings, None) for live in self._snapshot.segments])

    @cached_property
    def _titles(self) -> WordList:
        parts = []
        for live in self._snapshot.segments:
            titles, documents, codes = live.segment.column("title")
            lines = (" ".join(str(title).replace("\0", " ").split()) for title in titles)
            packed = pack(line if len(line) <= _LONGEST_TITLE else "" for line in lines)
            parts.append((packed, np.bincount(codes[live.live[documents]], minlength=len(titles))))
        return _word_list(parts)

    def _entries(self, numbers: Longs) -> list[Entry]:
        """Leave out the words that only deleted documents hold."""
        words = self._words.strings(numbers)
        terms = self._snapshot.analyzer.normalise(words)[1]
        rows = zip(
            words,
            terms,
            self._words.counts[numbers].tolist(),
            self._snapshot.locate(terms)[1].tolist(),
            strict=True,
        )
        return [entry for entry in map(Entry._make, rows) if entry.documents or entry.term[0] == STOP]

    def entry(self, word: str) -> Entry | None:
        numbers = np.array([number for number, _ in self._words.near(word, 0)], np.int64)
        return next(iter(self._entries(np.sort(numbers))), None)

    def starting_with(self, prefix: str, limit: int) -> list[Entry]:
        """Return the commonest words with this start, in any case and with any accents, but no stop word."""
        numbers, found = self._words.starting_with(spelling(prefix)), list[Entry]()
        while len(numbers) and len(found) < limit:
            found += [entry for entry in self._entries(numbers[: limit + _SPARE_WORDS]) if entry.documents]
            numbers = numbers[limit + _SPARE_WORDS :]
        return sorted(found, key=lambda entry: (-entry.uses, entry.word))[:limit]

    def titles_starting_with(self, prefix: str, limit: int) -> list[str]:
        """Return the titles with this start that most documents have; among equals, the shortest."""
        numbers = self._titles.starting_with(prefix)[: 50 * limit]
        counted = zip(self._titles.counts[numbers].tolist(), self._titles.strings(numbers), strict=True)
        return [
            title for _, title in sorted(counted, key=lambda pair: (-pair[0], len(pair[1]), pair[1]))[:limit]
        ]

    def respellings(self, word: str, edits: int, least_uses: int = 1) -> list[tuple[Entry, float]]:
        """Return the words that may have been meant, likeliest first, each with its slip's likelihood."""
        distances = {
            number: distance for number, distance in self._words.near(word, edits, least_uses) if distance
        }
        if not distances:
            return []
        numbers = np.array(
            sorted(distances, key=lambda number: (distances[number], number))[:_MOST_RESPELLINGS], np.int64
        )
        by_word = dict(
            zip(self._words.strings(numbers), map(distances.__getitem__, numbers.tolist()), strict=True)
        )
        found = [
            (e, _slip_likelihood(fold(word), fold(e.word), by_word[e.word])) for e in self._entries(numbers)
        ]
        return sorted(found, key=lambda pair: (-pair[0].uses * pair[1], pair[0].word))

    def suggestion(self, word: str) -> str | None:
        """Return the likeliest word within one edit, or two from six letters on."""
        if len(word) < 3 or word.isdigit():
            return None
        found = self.respellings(word, 1 if len(word) < 6 else 2)
        return next((entry.word for entry, _ in found if entry.documents), None)
