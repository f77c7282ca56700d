"""Choosing the correction of one word, by a noisy channel model (Kernighan, Church and Gale 1990).

A candidate's score is the likelihood of the typo, times the candidate's rate in the context. The context is
the top documents for the query's other words.
"""

import re
from collections.abc import Callable

import numpy as np

from senseir.arrays import Bools, Longs
from senseir.lexicon.dictionary import Entry, Respelling, respellings
from senseir.lexicon.spellings.near_spellings import LONGEST_WORD
from senseir.lexicon.spellings.word_frequencies import lists_rare_words, word_frequency
from senseir.search.query.compounds import compounds_holding
from senseir.search.query.weighting import overlay_of
from senseir.search.query.word_search import top_documents, weigh_words
from senseir.search.reader import Reader
from senseir.storage.visible import count_pair, holding_among
from senseir.text.analyzer import Token
from senseir.text.terms import STOP

_SHORTEST_WORD = 3  # letters
_ANY_EDIT, _TWO_EDITS = 5, 8  # the letters that a word needs for an unusual typo, and for two typos
_FEW_DOCUMENTS = 3

# The lowest frequency, in the collection or the language, of the correction of a usual and an unusual typo.
_RAREST_MISSPELLED, _RAREST_MISTYPED = 3e-7, 3e-6

_CONTEXT_DOCUMENTS, _ENOUGH_PAIRS = 100, 50
_WORDS_PER_CHANCE_PAIR = 25_000_000  # a large collection has almost any two words side by side somewhere
_PRIOR = 0.3  # the weight of a word's rate in the whole collection, relative to its rate in the context
_STOP_WORD_RATE = 0.1

# A word that some documents have is a typo only if another word is this many times as likely.
_ODDS_IN_CONTEXT, _ODDS_ALONE = 3, 20

# The language's word list includes popular misspellings. A listed word may be one if it is rarer than
# _COMMONEST_TYPO, and has at most this share of its correction's frequency.
_COMMONEST_TYPO, _USUAL_TYPO_SHARE, _OTHER_TYPO_SHARE = 1e-6, 1 / 50, 1 / 3_000

_DIGITS = re.compile(r"\d+")


class Speller:
    """Corrects the tokens of one query. It reads only the live documents of its reader."""

    def __init__(self, reader: Reader, tokens: list[Token]) -> None:
        self._reader, self._snapshot, self._dictionary = reader, reader.snapshot, reader.dictionary
        self._analyzer, self.tokens = reader.snapshot.analyzer, tokens
        terms = list(dict.fromkeys([token.term for token in tokens if not token.is_stop]))
        self.frequencies = dict(zip(terms, self._snapshot.locate(terms)[1].tolist(), strict=True))

    def correction(self, place: int) -> str | None:
        """Return the correction of a rare or absent token, or None to keep it as typed."""
        token = self.tokens[place]
        if self.frequencies[token.term]:
            meant = self._for_rare(token)
        else:
            meant = None if self._dictionary.fields_holding(token.term) else self._for_absent(place)
        return None if not meant or self._is_in_a_compound(token.word) else meant

    def identifier_part(self, parts: list[str], place: int) -> tuple[int, str]:
        """Return how many documents have an identifier once one part is corrected, and the corrected part."""
        if len(_DIGITS.sub("", parts[place])) < _SHORTEST_WORD:
            return 0, ""

        def documents(part: str) -> int:
            identifier = "_".join([*parts[:place], part, *parts[place + 1 :]])
            return int(self._snapshot.locate(self._analyzer.joined_terms([identifier]))[1][0])

        entries = self._candidates(parts[place], 1, documents)
        found = [(documents(entry.word), entry.uses, entry.word) for entry in entries]
        return max(found)[::2] if found else (0, "")

    def documents_as_typed(self) -> Longs:
        """Return the addresses of the documents that have every term of the query. One term is rare."""
        count, rarest = min((count, term) for term, count in self.frequencies.items())
        addresses = np.sort(top_documents(self._reader, weigh_words(self._snapshot, [rarest]), count))
        return addresses[self._holding([*self.frequencies], addresses).all(axis=0)]

    def _holding(self, terms: list[str], addresses: Longs) -> Bools:
        return holding_among(self._snapshot.table, self._snapshot.collection.locate(terms)[0], addresses)

    def _is_in_a_compound(self, word: str) -> bool:
        compounds = compounds_holding(self._snapshot, word, None)
        by_compound = overlay_of(self._snapshot).counts(compounds) if compounds else []
        return any(len(found.documents) for counts in by_compound for found in counts)

    def _candidates(self, word: str, edits: int, keep: Callable[[str], object] = bool) -> list[Entry]:
        """Return the words within `edits` of this one that have the same digits and pass `keep`."""
        digits = _DIGITS.findall(word)

        def is_candidate(other: str) -> object:
            return _DIGITS.findall(other) == digits and keep(other)

        stop_words = [one for one in self._dictionary.stop_words_near(word, edits) if is_candidate(one.word)]
        return self._dictionary.near(word, edits, is_candidate) + stop_words

    def _for_rare(self, token: Token) -> str | None:
        word, documents = token.word, self.frequencies[token.term]
        if len(word) < _ANY_EDIT - 1 or not word.isalpha():
            return None
        # A real rare word often differs from a common one at an end, as "heron" does. A typo seldom does.
        entries = self._dictionary.near(word, 1, same_ends=True)
        typed = next((entry for entry in entries if entry.word == word), None)
        if typed is None:  # only its stem is in the documents, so it is treated like an absent word
            entries = self._dictionary.near(word, 1)
        elif typed.uses > documents:  # a typo is not repeated within a document
            return None
        commoner = [
            entry
            for entry in entries
            if min(entry.uses, entry.documents) >= _ODDS_IN_CONTEXT * documents
            and max(len(word), len(entry.word)) >= _ANY_EDIT
        ]
        if not (found := respellings(word, commoner)):
            return None
        if typed is None:
            best = self._likeliest(token, found)
            return best.entry.word if self._is_typo_by_word_list(word, best) else None
        context = self._context(token)
        [(own_rate, _), *rates] = self._rates([typed, *(one.entry for one in found)], context)
        score, count, best = _best(found, rates)
        if len(context):
            is_likelier = score >= _ODDS_IN_CONTEXT * own_rate and count >= _ODDS_IN_CONTEXT
        else:
            is_likelier = score >= _ODDS_ALONE * own_rate
        return best.entry.word if is_likelier else None

    def _for_absent(self, place: int) -> str | None:
        word = self.tokens[place].word
        digits, letters = _DIGITS.findall(word), len(_DIGITS.sub("", word))
        if letters < (_ANY_EDIT if digits else _SHORTEST_WORD):  # a number or a code
            return self._split(word)
        if meant := self._respelled(place, 1) or self._split(word):
            return meant
        if len(digits) == 1 and word.endswith(digits[0]):  # "pyhton3", where documents say "Python 3"
            return self._commonest(
                [(one.word, digits[0]) for one in self._dictionary.near(word[:letters], 1)]
            )
        return self._respelled(place, 2) if letters >= _TWO_EDITS else None

    def _respelled(self, place: int, edits: int) -> str | None:
        token = self.tokens[place]
        found = respellings(token.word, self._candidates(token.word, edits))
        # Finding the context is the slowest step, so it is skipped if no candidate would be accepted.
        acceptable = (
            one
            for one in found
            if self._is_typo_by_word_list(token.word, one) and self._is_evident(place, one)
        )
        if (first := next(acceptable, None)) is None:
            return None
        best = self._likeliest(token, found)
        return best.entry.word if best is first or best in acceptable else None

    def _is_evident(self, place: int, one: Respelling) -> bool:
        """Say whether a typo is plausible by itself, or else whether a neighbouring word supports it.

        Unlisted names and jargon are often near a short word, near a rare word, two edits from some word,
        or a word with a letter added at one end, as "rsplit" and "fluentd" are.
        """
        word, entry, language = self.tokens[place].word, one.entry, self._analyzer.language
        if len(word) <= _SHORTEST_WORD:
            return one.is_usual and self._fits_a_neighbour(place, entry)
        is_small_change = one.edits == 1 and max(len(word), len(entry.word)) >= _ANY_EDIT
        listed = word_frequency(entry.word, language)
        frequency = max(listed, entry.uses / self._snapshot.word_count) if entry.uses else 1  # a stop word
        if one.is_usual:
            is_plausible = frequency >= _RAREST_MISSPELLED
        else:
            is_common = frequency >= _RAREST_MISTYPED and (listed > 0 or entry.documents > _FEW_DOCUMENTS)
            is_plausible = (
                is_small_change and is_common and entry.word not in word and lists_rare_words(language)
            )
        return is_plausible or self._fits_a_neighbour(place, entry)

    def _fits_a_neighbour(self, place: int, entry: Entry) -> bool:
        """Say whether a document has the entry next to the query's previous or next word."""
        before, after = self.tokens[:place][-1:], self.tokens[place + 1 : place + 2]
        pairs = [(one.term, entry.term) for one in before] + [(entry.term, one.term) for one in after]
        return any(count_pair(self._snapshot, pair, self._snapshot.live, 1) for pair in pairs)

    def _is_typo_by_word_list(self, word: str, best: Respelling) -> bool:
        """Say whether a word is rare enough in the language, compared with its correction, to be a typo."""
        frequency = word_frequency(word, self._analyzer.language)
        if not frequency or any(map(str.isdigit, word)):
            return True
        share = _USUAL_TYPO_SHARE if best.is_usual and best.edits == 1 else _OTHER_TYPO_SHARE
        return frequency <= min(
            share * word_frequency(best.entry.word, self._analyzer.language), _COMMONEST_TYPO
        )

    def _split(self, word: str) -> str | None:
        """Return a word as two that documents have side by side, as in "ice cream"."""
        return self._commonest(
            [
                (word[:cut], word[cut:])
                for cut in range(2, min(len(word), LONGEST_WORD))
                if not word[cut - 1 : cut + 1].isdigit() and (len(word) - cut > 1 or word[cut:].isdigit())
            ]
        )

    def _commonest(self, pairs: list[tuple[str, str]]) -> str | None:
        """Return the pair of words that most documents have side by side, unless that may be chance."""
        snapshot, terms = (
            self._snapshot,
            self._analyzer.normalise([word for pair in pairs for word in pair])[1],
        )
        frequencies = snapshot.collection.locate(terms)[1].tolist()
        found = [
            (count_pair(snapshot, terms[at : at + 2], snapshot.live, _ENOUGH_PAIRS), " ".join(pairs[at // 2]))
            for at in range(0, len(terms), 2)
            if frequencies[at] and frequencies[at + 1]
        ]
        count, pair = max(found, default=(0, ""))
        return pair if count > snapshot.word_count // _WORDS_PER_CHANCE_PAIR else None

    def _context(self, token: Token) -> Longs:
        others = [term for term, count in self.frequencies.items() if count and term != token.term]
        return top_documents(self._reader, weigh_words(self._snapshot, others), _CONTEXT_DOCUMENTS)

    def _rates(self, entries: list[Entry], context: Longs) -> list[tuple[float, int]]:
        """Return each entry's smoothed rate in the context, and how many of those documents hold it."""

        def rate(entry: Entry, count: int) -> float:
            if entry.term[0] == STOP:  # equally common everywhere
                return _STOP_WORD_RATE * (bool(len(context)) + _PRIOR)
            everywhere = entry.documents / self._snapshot.document_count
            return (count / max(len(context), 1) + _PRIOR * everywhere) * min(entry.uses / entry.documents, 1)

        counts = self._holding([entry.term for entry in entries], context).sum(axis=1).tolist()
        return [(rate(entry, count), count) for entry, count in zip(entries, counts, strict=True)]

    def _likeliest(self, token: Token, found: list[Respelling]) -> Respelling:
        if len(found) == 1:
            return found[0]
        return _best(found, self._rates([one.entry for one in found], self._context(token)))[2]


def _best(found: list[Respelling], rates: list[tuple[float, int]]) -> tuple[float, int, Respelling]:
    """Return the highest score, with that candidate's count in the context and the candidate."""
    return max((rate * one.likelihood, count, one) for one, (rate, count) in zip(found, rates, strict=True))
