"""Finding what was meant by one word, by a noisy channel (Kernighan, Church and Gale 1990).

A respelling is as likely as its slip, times its rate in the documents that the query's other words find.
"""

import re

import numpy as np

from senseir.lexicon.dictionary import Entry, Respelling, respellings
from senseir.lexicon.near_spellings import LONGEST_WORD
from senseir.lexicon.occurrences import marks_of
from senseir.search.options import SearchOptions
from senseir.search.query.leaves import compounds_holding
from senseir.search.query.weighting import overlay_of, weigh_terms
from senseir.search.reader import Reader
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.snapshot import Masks
from senseir.storage.visible import count_pair
from senseir.text.analyzer import Token
from senseir.text.terms import STOP
from senseir.text.word_frequencies import lists_rare_words, word_frequency

SHORTEST_WORD = 3  # letters
_ANY_EDIT, _TWO_EDITS = 5, 8  # the letters that a word needs for an unusual slip, and for two slips
_FEW_DOCUMENTS = 3

# The lowest frequency, in the collection or the language, of the correction of a usual and an unusual slip.
_RAREST_MISSPELLED, _RAREST_MISTYPED = 3e-7, 3e-6

_CONTEXT_DOCUMENTS, _ENOUGH_PAIRS = 100, 50
_PRIOR = 0.3  # the weight of a word's rate in the whole collection, beside that in the context
_STOP_WORD_RATE = 0.1

# A word that some documents have is taken for a slip only if another is this many times as likely.
_ODDS_IN_CONTEXT, _ODDS_ALONE = 3, 20

# The language's word list has popular misspellings too. They are rarer than this, and at most this share
# as common as the word that was meant.
_COMMONEST_SLIP, _USUAL_SLIP_SHARE, _OTHER_SLIP_SHARE = 1e-6, 1 / 50, 1 / 3_000

_DIGITS = re.compile(r"\d+")
_BY_WORDS = SearchOptions(mode="word")


class Speller:
    """Reads only the live documents of its reader. `words` are the query's tokens, in order."""

    def __init__(self, reader: Reader, words: list[Token]) -> None:
        self._reader, self._snapshot, self._dictionary = reader, reader.snapshot, reader.dictionary
        self._analyzer, self._words = reader.snapshot.analyzer, words
        terms = list(dict.fromkeys(token.term for token in words if not token.is_stop))
        self.frequencies = dict(zip(terms, self._snapshot.locate(terms)[1].tolist(), strict=True))

    def weighed(self, terms: list[str], starts: list[int]) -> WeightedTerms:
        return weigh_terms(self._snapshot, terms, [1] * len(terms), np.array(starts), _BY_WORDS)

    def pair_frequency(self, pair: str, most: int, among: Masks | None = None) -> int:
        """Count the documents that have two words side by side, up to `most`."""
        terms = self._analyzer.terms(pair)
        return count_pair(self._snapshot, terms, among or self._snapshot.live, most) if len(terms) == 2 else 0

    def best_documents(self, terms: list[str], count: int) -> Masks:
        weighed = self.weighed(terms, [0, len(terms)])
        best = self._reader.top_k(weighed, count, _BY_WORDS, self._snapshot.live)[0]
        return Masks([*marks_of(self._snapshot, best)])

    def _is_in_a_compound(self, word: str) -> bool:
        compounds = overlay_of(self._snapshot).counts(compounds_holding(self._snapshot, word, None))
        return any(len(found.documents) for counts in compounds for found in counts)

    def meant(self, place: int) -> str | None:
        """Return the correction of a rare or absent word, or None to keep it as typed."""
        token = self._words[place]
        is_absent = not self.frequencies[token.term]
        if is_absent and self._dictionary.fields_holding(token.term):
            return None
        meant = self._for_absent(place) if is_absent else self._for_rare(token)
        return None if not meant or self._is_in_a_compound(token.word) else meant

    def _for_rare(self, token: Token) -> str | None:
        word, documents = token.word, self.frequencies[token.term]
        if len(word) < _ANY_EDIT - 1 or not word.isalpha():
            return None

        def is_plausible(entry: Entry) -> bool:
            is_commoner = entry.documents >= _ODDS_IN_CONTEXT * documents
            return entry.word == word or (is_commoner and max(len(word), len(entry.word)) >= _ANY_EDIT)

        entries = self._dictionary.near(word, 1, is_plausible)
        typed = next(
            (entry for entry in entries if entry.word == word), Entry(word, token.term, 0, documents)
        )
        if typed.uses > documents:  # a slip is not repeated within a document
            return None
        if typed.uses:
            # A rare word often differs from a common one at an end, as "heron" does. A slip seldom does.
            entries = [entry for entry in entries if (entry.word[0], entry.word[-1]) == (word[0], word[-1])]
        if not (found := respellings(word, [e for e in entries if e.uses >= _ODDS_IN_CONTEXT * documents])):
            return None
        [own, *counts], among = self._counts_in_context(token, [typed, *(one.entry for one in found)])
        odds, count, best = self._likeliest(found, counts, among)
        if not typed.uses:  # only its stem is known, so it is as good as absent
            return best.entry.word if self._is_a_slip(word, best) else None
        needed = (_ODDS_IN_CONTEXT if among else _ODDS_ALONE) * self._rate(typed, own, among)
        return best.entry.word if odds >= needed and (count >= _ODDS_IN_CONTEXT or not among) else None

    def _for_absent(self, place: int) -> str | None:
        token, digits = self._words[place], _DIGITS.findall(self._words[place].word)
        letters = len(_DIGITS.sub("", token.word))
        if letters < (_ANY_EDIT if digits else SHORTEST_WORD):  # a number or a code
            return self._split(token.word)
        if meant := self._respelled(place, 1) or self._split(token.word):
            return meant
        if len(digits) == 1 and token.word.endswith(digits[0]):  # "pyhton3", where documents say "Python 3"
            stem = token.word[:letters]
            return self._commonest([f"{entry.word} {digits[0]}" for entry in self._dictionary.near(stem, 1)])
        return self._respelled(place, 2) if letters >= _TWO_EDITS else None

    def _respelled(self, place: int, edits: int) -> str | None:
        token, digits = self._words[place], _DIGITS.findall(self._words[place].word)
        word = token.word
        entries = self._dictionary.near(word, edits, lambda entry: _DIGITS.findall(entry.word) == digits)
        found = respellings(word, entries + self._dictionary.stop_words_near(word, edits))
        if not found:
            return None
        best = found[0]
        if len(found) > 1:
            best = self._likeliest(found, *self._counts_in_context(token, [one.entry for one in found]))[2]
        return best.entry.word if self._is_a_slip(word, best) and self._is_evident(place, best) else None

    def _is_evident(self, place: int, one: Respelling) -> bool:
        """Say whether a slip is plausible by itself, or else whether a neighbouring word supports it.

        Names and jargon that no list has are often near a short word, near a rare one, two edits from any,
        or a word with a letter at one end, as "rsplit" and "fluentd" are.
        """
        word, entry, language = self._words[place].word, one.entry, self._analyzer.language
        if len(word) <= SHORTEST_WORD:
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
        """Say whether documents have a word next to the query's word before or after this place."""
        before, after = self._words[:place][-1:], self._words[place + 1 : place + 2]
        pairs = [f"{one.word} {entry.word}" for one in before] + [f"{entry.word} {one.word}" for one in after]
        return any(self.pair_frequency(pair, 1) for pair in pairs)

    def _is_a_slip(self, word: str, best: Respelling) -> bool:
        """Say whether a word is rare enough in the language, beside its respelling, to be a typo."""
        frequency = word_frequency(word, self._analyzer.language)
        share = _USUAL_SLIP_SHARE if best.is_usual and best.edits == 1 else _OTHER_SLIP_SHARE
        most = min(share * word_frequency(best.entry.word, self._analyzer.language), _COMMONEST_SLIP)
        return frequency <= most or any(map(str.isdigit, word))

    def _split(self, word: str) -> str | None:
        """Return a word as two that documents have side by side, as in "ice cream"."""
        cuts = [
            cut for cut in range(2, min(len(word), LONGEST_WORD)) if not word[cut - 1 : cut + 1].isdigit()
        ]
        cuts = [cut for cut in cuts if len(word) - cut > 1 or word[cut:].isdigit()]
        terms = self._analyzer.normalise([part for cut in cuts for part in (word[:cut], word[cut:])])[1]
        is_known = self._snapshot.locate(terms)[1].reshape(-1, 2).min(axis=1).tolist()
        return self._commonest(
            [f"{word[:c]} {word[c:]}" for c, known in zip(cuts, is_known, strict=True) if known]
        )

    def _commonest(self, pairs: list[str]) -> str | None:
        count, pair = max(
            ((self.pair_frequency(pair, _ENOUGH_PAIRS), pair) for pair in pairs), default=(0, "")
        )
        return pair if count else None

    def identifier_part(self, parts: list[str], place: int) -> tuple[int, str | None]:
        """Return how many documents have an identifier once this part is respelled, and the respelling."""
        counts: dict[str, int] = {}

        def makes_an_identifier(entry: Entry) -> int:
            joined = self._analyzer.joined_terms(
                ["_".join([*parts[:place], entry.word, *parts[place + 1 :]])]
            )
            counts[entry.word] = int(self._snapshot.locate(joined)[1][0])
            return counts[entry.word]

        word, digits = parts[place], _DIGITS.findall(parts[place])
        if len(_DIGITS.sub("", word)) < SHORTEST_WORD:
            return 0, None
        entries = self._dictionary.near(word, 1, makes_an_identifier)
        entries += filter(makes_an_identifier, self._dictionary.stop_words_near(word, 1))
        found = [(counts[e.word], e.uses, e.word) for e in entries if _DIGITS.findall(e.word) == digits]
        return max(found)[::2] if found else (0, None)

    def _counts_in_context(self, token: Token, entries: list[Entry]) -> tuple[list[int], int]:
        """Return how many of the other words' best documents hold each entry, and how many there are."""
        others = [term for term, count in self.frequencies.items() if count and term != token.term]
        if not others:
            return [0] * len(entries), 0
        best = self.best_documents(others, _CONTEXT_DOCUMENTS)
        each = self.weighed([entry.term for entry in entries], list(range(len(entries) + 1)))
        starts = self._reader.top_k(each, _CONTEXT_DOCUMENTS, _BY_WORDS, best)[2]
        return np.diff(starts).tolist(), sum(
            int(np.count_nonzero(marks)) for marks in best.masks if marks is not None
        )

    def _rate(self, entry: Entry, count: int, among: int) -> float:
        if entry.term[0] == STOP:  # as common in one place as in another
            return _STOP_WORD_RATE * (bool(among) + _PRIOR)
        everywhere = entry.documents / self._snapshot.document_count
        return (count / max(among, 1) + _PRIOR * everywhere) * min(entry.uses / entry.documents, 1)

    def _likeliest(
        self, found: list[Respelling], counts: list[int], among: int
    ) -> tuple[float, int, Respelling]:
        pairs = zip(found, counts, strict=True)
        return max((self._rate(one.entry, count, among) * one.likelihood, count, one) for one, count in pairs)
