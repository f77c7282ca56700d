"""The whole words and titles of the live documents, for completion and spelling. Postings have only stems.

No answer depends on a deleted document, not even in the order of ties. Filters rely on that.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from senseir.arrays import Bytes, Ints, Longs
from senseir.lexicon.spellings.near_spellings import NearSpellings, SpellingIndex, spelling_index
from senseir.lexicon.spellings.word_list import WordList
from senseir.storage.form_counts import FormCounts
from senseir.storage.segment.reader import Segment, reading
from senseir.storage.snapshot import Snapshot
from senseir.text.folding import fold, spelling
from senseir.text.strings import pack
from senseir.text.terms import STOP, field_prefix, term_prefix

_LONGEST_TITLE = 200
_MOST_RESPELLINGS, _MOST_BATCHES = 12, 50
_LONG_WORD = 6  # letters; a shorter word is often one vowel or letter away from another real word
_DOCUMENTS_PER_COUNT = 20_000  # reading this many takes about as long as one count of a few words
_UNCOUNTED = -1

# The likelihood of each kind of typo, relative to any other single edit.
_MECHANICAL, _FIRST_LETTER, _SECOND_EDIT = 4.0, 0.25, 0.002

_DOUBLED = re.compile(r"(.)\1+")
_INNER_VOWELS = re.compile(r"(?<=.)[aeiouy]")


class Entry(NamedTuple):
    word: str
    term: str
    uses: int  # of this word, in any case; 0 for a stop word
    documents: int  # that hold its term; 0 for a stop word


class Respelling(NamedTuple):
    entry: Entry
    edits: int
    likelihood: float  # of the typo
    is_usual: bool  # the typo swaps or doubles letters or, in a long word, drops a letter or mistakes vowels


def _respelling(typed: str, entry: Entry) -> Respelling:
    from rapidfuzz.distance import OSA

    typed, meant = fold(typed), fold(entry.word)
    edits, singles = max(OSA.distance(typed, meant), 1), [_DOUBLED.sub(r"\1", one) for one in (typed, meant)]
    is_mechanical = sorted(typed) == sorted(meant) or singles[0] == singles[1]
    likelihood = _SECOND_EDIT ** (edits - 1) * (_FIRST_LETTER if typed[0] != meant[0] else 1)
    has_same_consonants = _INNER_VOWELS.sub("", singles[0]) == _INNER_VOWELS.sub("", singles[1])
    drops_a_letter = len(meant) - len(typed) == edits and (typed[0], typed[-1]) == (meant[0], meant[-1])
    is_usual = is_mechanical or (len(meant) >= _LONG_WORD and (has_same_consonants or drops_a_letter))
    return Respelling(entry, edits, likelihood * (_MECHANICAL if is_mechanical else 1), is_usual)


def _spelling_index(segment: Segment, _: None) -> SpellingIndex:
    return spelling_index(segment.tokens.forms, segment.tokens.form_offsets, segment.forms.counts)


def _spellings(segment: Segment, _: None) -> tuple[Bytes, Ints]:
    with reading(segment.file):
        packed, counts = segment.forms.spellings()
    places = np.arange(segment.forms.size, dtype=np.int32)
    places[counts[: len(places)] == 0] = np.arange(len(places), len(counts))
    return packed, places


def _titles(segment: Segment, _: None) -> tuple[Bytes, Longs, Longs]:
    titles, documents, codes = segment.column("title")
    lines = (" ".join(str(title).replace("\0", " ").split()) for title in titles)
    return pack(line if len(line) <= _LONGEST_TITLE else "" for line in lines), documents, codes


# These lists cover deleted documents too, so that all filters share them. Each filter counts its own uses.
_word_lists: WeakKeyDictionary[Snapshot, tuple[WordList, list[Ints]]] = WeakKeyDictionary()
_title_lists: WeakKeyDictionary[Snapshot, WordList] = WeakKeyDictionary()


def _in_order(strings: WordList, numbers: Longs, ranks: Longs, batch: int) -> Iterator[list[tuple[str, int]]]:
    """Yield batches of strings with their numbers, by rising rank and then in alphabetical order."""
    while len(numbers):
        is_next = ranks <= np.partition(ranks, min(batch, len(ranks) - 1))[min(batch, len(ranks) - 1)]
        chosen = numbers[is_next]
        rows = sorted(zip(ranks[is_next].tolist(), strings.strings(chosen), chosen.tolist(), strict=True))
        for first in range(0, len(rows), batch):
            yield [row[1:] for row in rows[first : first + batch]]
        numbers, ranks = numbers[~is_next], ranks[~is_next]


class Dictionary:
    """Completion and spelling. Only completion builds a list of all words; spelling reads segments' forms."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._counts_made = 0

    @cached_property
    def _form_counts(self) -> list[FormCounts]:
        return list(map(FormCounts, self._snapshot.segments))

    @cached_property
    def _words(self) -> tuple[WordList, list[Ints], Ints]:
        """The list of all words, each segment's map from form to word, and a cache of each word's count."""
        whole = self._snapshot.collection
        if whole not in _word_lists:
            parts = [live.segment.remember(_spellings, None) for live in whole.segments]
            words = WordList([packed for packed, _ in parts])
            _word_lists[whole] = (
                words,
                [own[rows] for own, (_, rows) in zip(words.numbers, parts, strict=True)],
            )
        words, form_words = _word_lists[whole]
        return words, form_words, np.full(len(words.sizes), _UNCOUNTED, np.int32)

    def _uses(self, numbers: Longs) -> Ints:
        """Return how often each of these words is used.

        Under a filter, words are counted on demand until that has cost as much as counting them all.
        """
        _, form_words, uses = self._words
        if (uses[numbers] == _UNCOUNTED).any():
            self._counts_made += 1
            unread = sum(counter.unread_documents for counter in self._form_counts)
            counts_all = unread <= _DOCUMENTS_PER_COUNT * self._counts_made
            is_wanted, totals = np.full(len(uses), counts_all), np.zeros_like(uses)
            is_wanted[numbers] = True
            for counter, words in zip(self._form_counts, form_words, strict=True):
                if counts_all:
                    forms = np.flatnonzero((counts := counter.of_all()) > 0)
                    np.add.at(totals, words[forms], counts[forms])
                else:
                    forms = np.flatnonzero(is_wanted.take(words))
                    np.add.at(totals, words[forms], counter.of(forms))
            np.copyto(uses, totals, where=is_wanted)
        return uses[numbers]

    @cached_property
    def _titles(self) -> tuple[WordList, Ints]:
        segments, whole = self._snapshot.segments, self._snapshot.collection
        parts = [live.segment.remember(_titles, None) for live in segments]
        titles = _title_lists[whole] = _title_lists.get(whole) or WordList([part[0] for part in parts])
        uses = np.zeros(len(titles.sizes), np.int32)
        for live, numbers, (_, documents, codes) in zip(segments, titles.numbers, parts, strict=True):
            np.add.at(uses, numbers.take(codes), live.live.take(documents).astype(np.int32))
        return titles, uses

    def starting_with(self, prefix: str, limit: int, field: str | None = None) -> list[Entry]:
        """Return the commonest words with this start, in any case and with any accents, but no stop word.

        With a field, return those that it holds, among the first few thousand.
        """
        marks = term_prefix(field)
        words, _, uses = self._words
        numbers, found = words.starting_with(spelling(prefix)), list[Entry]()
        numbers = numbers[self._uses(numbers) > 0]
        batches = _in_order(words, numbers, -uses[numbers].astype(np.int64), limit + limit // 2 + 1)
        for batch in islice(batches, _MOST_BATCHES if marks else None):
            terms = self._snapshot.analyzer.normalise([word for word, _ in batch])[1]
            counts = self._snapshot.locate([marks + term for term in terms])[1].tolist()
            rows = zip(batch, terms, counts, strict=True)
            found += [Entry(word, term, int(uses[at]), count) for (word, at), term, count in rows if count]
            if len(found) >= limit:
                break
        return found[:limit]

    def titles_starting_with(self, prefix: str, limit: int) -> list[str]:
        """Return the titles with this start that most documents have; among equals, the shortest."""
        titles, uses = self._titles
        numbers = titles.starting_with(prefix)
        numbers = numbers[uses[numbers] > 0]
        ranks = titles.sizes[numbers] - (uses[numbers].astype(np.int64) << 16)
        return [title for title, _ in next(_in_order(titles, numbers, ranks, limit or 1), [])][:limit]

    def fields_holding(self, term: str) -> list[str]:
        """Return the fields other than the title and the text that hold a term, the commonest first."""
        names = [name for name in self._snapshot.text_fields if name not in ("title", "text")]
        counts = self._snapshot.locate([field_prefix(name) + term for name in names])[1].tolist()
        return [name for count, name in sorted(zip((-n for n in counts), names, strict=True)) if count]

    @cached_property
    def _near_spellings(self) -> NearSpellings:
        return NearSpellings(
            [live.segment.remember(_spelling_index, None) for live in self._snapshot.segments]
        )

    def near(
        self, word: str, edits: int, keep: Callable[[str], object] = bool, same_ends: bool = False
    ) -> list[Entry]:
        """Return the words that NearSpellings finds, the word itself included, but no stop word.

        `keep` chooses among them before their uses are counted, which is the slow step under a filter.
        """
        snapshot, found = self._snapshot, self._near_spellings.find(word, edits, same_ends)
        if not (distinct := list(set(found.strings))):
            return []
        words, terms = snapshot.analyzer.normalise(distinct)
        rows = zip(distinct, words, terms, snapshot.locate(terms)[1].tolist(), strict=True)
        entries = {form: Entry(one, term, 0, count) for form, one, term, count in rows if count and keep(one)}
        if hiding := [segment for segment, mask in enumerate(snapshot.live.masks) if mask is not None]:
            is_kept = np.array([form in entries for form in found.strings])
            for segment in hiding:
                if (own := is_kept & (found.segments == segment)).any():
                    found.counts[own] = self._form_counts[segment].of(found.forms[own])
        uses = dict.fromkeys(entries.values(), 0)
        for form, count in zip(found.strings, found.counts.tolist(), strict=True):
            if form in entries:
                uses[entries[form]] += count
        return sorted(Entry(one.word, one.term, count, one.documents) for one, count in uses.items() if count)

    @cached_property
    def _folded_stop_words(self) -> dict[str, str]:
        return {word: fold(word) for word in sorted(self._snapshot.analyzer.stop_words)}

    def stop_words_near(self, word: str, edits: int) -> list[Entry]:
        """Return the stop words within `edits` edits, whether or not the collection has them."""
        from rapidfuzz import distance, process

        found = process.extract(
            fold(word), self._folded_stop_words, scorer=distance.OSA.distance, score_cutoff=edits, limit=None
        )
        return sorted(Entry(stop_word, STOP + folded, 0, 0) for folded, _, stop_word in found)

    def suggestion(self, word: str) -> str | None:
        """Return the likeliest word within one edit or else, if `word` has six letters or more, two."""
        if len(word) < 3 or word.isdigit():
            return None
        found = respellings(word, self.near(word, 1) or (self.near(word, 2) if len(word) >= 6 else []))
        return found[0].entry.word if found else None


def respellings(word: str, entries: list[Entry]) -> list[Respelling]:
    """Return the entries other than the word itself as its candidate corrections, the likeliest first."""
    found = [_respelling(word, entry) for entry in entries if entry.word != word]
    found.sort(key=lambda one: -one.likelihood * (one.entry.uses or np.inf))
    return found[:_MOST_RESPELLINGS]
