"""The whole words and titles of the live documents, for completion and spelling. Postings know only stems.

No answer depends on a deleted document, not even in the order of ties. A filter relies on that.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from senseir.arrays import Bools, Bytes, Ints, Longs
from senseir.lexicon.near_spellings import SpellingIndex, near, spelling_index
from senseir.lexicon.word_list import WordList
from senseir.storage.segment.lookup import SPAN_END, SPAN_START
from senseir.storage.segment.reader import Segment, reading
from senseir.storage.snapshot import Snapshot
from senseir.storage.visible import form_counts
from senseir.text.folding import fold, spelling
from senseir.text.strings import offsets_of, pack
from senseir.text.terms import STOP, field_prefix

_LONGEST_TITLE = 200
_MOST_RESPELLINGS, _MOST_BATCHES = 12, 50
_LONG_WORD = 6  # letters; a shorter word is often a vowel or a letter away from another real one

# How likely a slip is, beside any other one edit.
_USUAL_SLIP, _FIRST_LETTER, _SECOND_EDIT = 4.0, 0.25, 0.002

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
    likelihood: float  # of the slip
    is_usual: bool  # it swaps or doubles letters or, in a long word, drops a letter or mistakes vowels


def _respelling(typed: str, entry: Entry) -> Respelling:
    from rapidfuzz.distance import OSA

    typed, meant = fold(typed), fold(entry.word)
    edits, singles = max(OSA.distance(typed, meant), 1), [_DOUBLED.sub(r"\1", one) for one in (typed, meant)]
    is_mechanical = sorted(typed) == sorted(meant) or singles[0] == singles[1]
    likelihood = _SECOND_EDIT ** (edits - 1) * (_FIRST_LETTER if typed[0] != meant[0] else 1)
    has_same_consonants = _INNER_VOWELS.sub("", singles[0]) == _INNER_VOWELS.sub("", singles[1])
    drops_a_letter = len(meant) - len(typed) == edits and (typed[0], typed[-1]) == (meant[0], meant[-1])
    is_usual = is_mechanical or (len(meant) >= _LONG_WORD and (has_same_consonants or drops_a_letter))
    return Respelling(entry, edits, likelihood * (_USUAL_SLIP if is_mechanical else 1), is_usual)


def _spelling_index(segment: Segment, _: None) -> SpellingIndex:
    return spelling_index(segment.tokens.forms, segment.tokens.form_offsets)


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


# These lists cover deleted documents too, so that all filters can share them. Each counts its own uses.
_word_lists: WeakKeyDictionary[Snapshot, WordList] = WeakKeyDictionary()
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
    """Only completion lists the collection's words. Respelling reads each segment's own forms."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @cached_property
    def _words(self) -> tuple[WordList, Ints]:
        segments, whole = self._snapshot.segments, self._snapshot.collection
        parts = [live.segment.remember(_spellings, None) for live in segments]
        words = _word_lists[whole] = _word_lists.get(whole) or WordList([packed for packed, _ in parts])
        uses = np.zeros(len(words.sizes), np.int32)
        for live, numbers, (_, rows) in zip(segments, words.numbers, parts, strict=True):
            counts = form_counts(live)
            forms = np.flatnonzero(counts > 0)
            np.add.at(uses, numbers[rows[forms]], counts[forms])
        return words, uses

    @cached_property
    def _titles(self) -> tuple[WordList, Ints]:
        segments, whole = self._snapshot.segments, self._snapshot.collection
        parts = [live.segment.remember(_titles, None) for live in segments]
        titles = _title_lists[whole] = _title_lists.get(whole) or WordList([part[0] for part in parts])
        uses = np.zeros(len(titles.sizes), np.int32)
        for live, numbers, (_, documents, codes) in zip(segments, titles.numbers, parts, strict=True):
            np.add.at(uses, numbers[codes[live.live[documents]]], np.int32(1))
        return titles, uses

    def starting_with(self, prefix: str, limit: int, field: str | None = None) -> list[Entry]:
        """Return the commonest words with this start, in any case and with any accents, but no stop word.

        With a field, return those that it holds, among the first few thousand.
        """
        marks = "" if field in (None, "text") else field_prefix(str(field))
        (words, uses), found = self._words, list[Entry]()
        numbers = words.starting_with(spelling(prefix))
        numbers = numbers[uses[numbers] > 0]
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
        """Return the fields beside the title and the text that hold a term, the commonest first."""
        names = [name for name in self._snapshot.text_fields if name not in ("title", "text")]
        counts = self._snapshot.locate([field_prefix(name) + term for name in names])[1].tolist()
        return [name for count, name in sorted(zip((-n for n in counts), names, strict=True)) if count]

    def _holders(self, terms: list[str]) -> list[Bools | None]:
        """Mark the documents that hold any of these terms in any field, in segments that have deletions."""
        snapshot, marks = self._snapshot, list[Bools | None]()
        if all(mask is None for mask in snapshot.live.masks):
            return [None] * len(snapshot.segments)
        names = {name for live in snapshot.segments for name in live.segment.text_fields[2:]}
        prefixes = ["", *map(field_prefix, names)]
        spans = snapshot.collection.locate([prefix + term for prefix in prefixes for term in terms])[0]
        for place, live in enumerate(snapshot.segments):
            marks.append(marked := np.zeros_like(live.live))
            for start, end in spans[:, place, [SPAN_START, SPAN_END]].tolist():
                if start < end:
                    marked[live.segment.postings.documents[start:end]] = True
        return marks

    def near(self, word: str, edits: int, keep: Callable[[Entry], object] = bool) -> list[Entry]:
        """Return the words within so many edits, the word itself included, but no stop word.

        `keep` sees each entry before its uses are counted, which is the costly step under a filter.
        """
        snapshot, segments = self._snapshot, self._snapshot.segments
        found = near([live.segment.remember(_spelling_index, None) for live in segments], word, edits)
        written = [live.segment.forms.strings(forms) for live, forms in zip(segments, found, strict=True)]
        distinct = list({form for forms in written for form in forms})
        words, terms = snapshot.analyzer.normalise(distinct)
        term_of, word_of = dict(zip(words, terms, strict=True)), dict(zip(distinct, words, strict=True))
        rows = zip(term_of.items(), snapshot.locate([*term_of.values()])[1].tolist(), strict=True)
        entries = list(filter(keep, (Entry(one, term, 0, count) for (one, term), count in rows if count)))
        if not entries:
            return []
        uses, holders = Counter[str](), self._holders([*{entry.term for entry in entries}])
        for live, among, forms, strings in zip(segments, holders, found, written, strict=True):
            for form, count in zip(strings, form_counts(live, among)[forms].tolist(), strict=True):
                uses[word_of[form]] += count
        return sorted(entry._replace(uses=uses[entry.word]) for entry in entries if uses[entry.word])

    @cached_property
    def _stop_words(self) -> tuple[list[str], SpellingIndex]:
        packed = pack(words := sorted(self._snapshot.analyzer.stop_words))
        return words, spelling_index(packed, offsets_of(packed))

    def stop_words_near(self, word: str, edits: int) -> list[Entry]:
        """Every collection is taken to have every stop word."""
        words, index = self._stop_words
        return [
            Entry(words[at], STOP + fold(words[at]), 0, 0) for at in near([index], word, edits)[0].tolist()
        ]

    def suggestion(self, word: str) -> str | None:
        """Return the likeliest word within one edit, or else two from six letters on."""
        if len(word) < 3 or word.isdigit():
            return None
        found = respellings(word, self.near(word, 1) or (self.near(word, 2) if len(word) >= 6 else []))
        return found[0].entry.word if found else None


def respellings(word: str, entries: list[Entry]) -> list[Respelling]:
    """Return the other words among these as what may have been meant by a word, the likeliest first."""
    found = [_respelling(word, entry) for entry in entries if entry.word != word]
    found.sort(key=lambda one: -one.likelihood * (one.entry.uses or np.inf))
    return found[:_MOST_RESPELLINGS]
