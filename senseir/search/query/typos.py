"""Finding the words that were meant, by a noisy channel (Kernighan, Church and Gale 1990).

A respelling is as likely as its slip, times its rate in the documents that the query's other words find.
"""

from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from senseir.arrays import Longs
from senseir.lexicon.dictionary import Entry
from senseir.lexicon.occurrences import marks_of
from senseir.search.options import SearchOptions
from senseir.search.query.leaves import compounds_holding
from senseir.search.query.tree import Group, StandIn, Word, map_words, unquoted_words
from senseir.search.query.weighting import overlay_of, weigh_terms
from senseir.search.reader import Reader
from senseir.search.scoring.terms import WeightedTerms
from senseir.storage.segment.addresses import address_of
from senseir.storage.snapshot import Masks, Snapshot
from senseir.text.analyzer import Analyzer, Token

_LONGEST_QUERY = 40  # words; a longer one was pasted, not typed
_ONE_EDIT, _TWO_EDITS = 5, 8  # the letters that a word needs for so many; a slip may have dropped one
_CONTEXT_DOCUMENTS = 100
_PRIOR = 0.3  # the weight of a word's rate in the whole collection, beside that in the context

# A word that some documents have is taken for a slip only if another is this many times as likely.
_ODDS_IN_CONTEXT, _ODDS_ALONE = 3, 20

_BY_WORDS = SearchOptions(mode="word")


class Correction(NamedTuple):
    tree: Group
    text: str  # the query with its slips mended
    notes: list[str]
    as_typed: Longs  # the addresses of the documents that have every word as it was typed


class _Slip(NamedTuple):
    word: Word
    token: Token
    meant: str
    documents: int  # that have it as typed


def _most_documents(snapshot: Snapshot) -> int:
    """Return how many documents can share one slip."""
    return 2 + snapshot.document_count // 100_000


def may_have_slips(snapshot: Snapshot, terms: WeightedTerms) -> bool:
    return min(terms.frequencies.tolist(), default=np.inf) <= _most_documents(snapshot)


def _is_typed_word(text: str, token: Token) -> bool:
    """Numbers, identifiers and abbreviations are spelled as they are on purpose."""
    written = text[token.start : token.end]
    has_inner_capitals = written[1:] != written[1:].lower() and not (
        written.isupper() and len(written) > _ONE_EDIT
    )
    is_identifier = any(mark in text.strip(".,;:?!") for mark in "_.@/\\:")
    return (
        len(written) >= _ONE_EDIT - 1
        and written.isalpha()
        and not (token.is_stop or has_inner_capitals or is_identifier)
    )


def _weighed(snapshot: Snapshot, terms: list[str], starts: list[int]) -> WeightedTerms:
    return weigh_terms(snapshot, terms, [1] * len(terms), np.array(starts), _BY_WORDS)


class _Speller:
    def __init__(self, reader: Reader, context: list[str]) -> None:
        self._reader, self._snapshot, self._context = reader, reader.snapshot, context

    def _counts_in_context(self, terms: list[str]) -> tuple[list[int], int]:
        """Return how many of the context's best documents hold each term, and how many there are."""
        reader, snapshot = self._reader, self._snapshot
        context = _weighed(snapshot, self._context, [0, len(self._context)])
        best = reader.top_k(context, _CONTEXT_DOCUMENTS, _BY_WORDS, snapshot.live)[0]
        if not len(best):
            return [0] * len(terms), 0
        masks = Masks([*marks_of(snapshot, best)])
        each = _weighed(snapshot, terms, list(range(len(terms) + 1)))
        return np.diff(reader.top_k(each, _CONTEXT_DOCUMENTS, _BY_WORDS, masks)[2]).tolist(), len(best)

    def _rate(self, entry: Entry, count: int, among: int) -> float:
        everywhere = min((entry.documents or entry.uses) / self._snapshot.document_count, 1)
        if not entry.documents:  # a stop word is as common in one place as in another
            return everywhere * (bool(among) + _PRIOR)
        return (count / max(among, 1) + _PRIOR * everywhere) * min(entry.uses / entry.documents, 1)

    def meant(self, token: Token, documents: int) -> str | None:
        dictionary, word = self._reader.dictionary, token.word
        if documents:
            if not (found := dictionary.respellings(word, 1, _ODDS_IN_CONTEXT * documents)):
                return None
            typed = dictionary.entry(word) or Entry(word, token.term, 0, documents)
            if typed.uses > documents:  # a slip is not repeated within a document
                return None
            # A rare word often differs from a common one at an end, as "heron" does. A slip seldom does.
            found = [
                pair
                for pair in found
                if not typed.uses or (pair[0].word[0], pair[0].word[-1]) == (word[0], word[-1])
            ]
        else:
            found = dictionary.respellings(word, 1) or (
                dictionary.respellings(word, 2) if len(word) >= _TWO_EDITS else []
            )
        found = [
            pair
            for pair in found
            if pair[0].term != token.term and max(len(word), len(pair[0].word)) >= _ONE_EDIT
        ]
        if not found or (len(found) == 1 and not documents):
            return found[0][0].word if found else None
        [own, *counts], among = self._counts_in_context([token.term, *(entry.term for entry, _ in found)])
        odds, count, best = max(
            (self._rate(entry, count, among) * slip, count, entry.word)
            for (entry, slip), count in zip(found, counts, strict=True)
        )
        if documents and typed.uses:
            is_backed = count >= _ODDS_IN_CONTEXT if among else True
            needed = (_ODDS_IN_CONTEXT if among else _ODDS_ALONE) * self._rate(typed, own, among)
            return best if is_backed and odds >= needed else None
        return best


def _is_in_a_compound(snapshot: Snapshot, token: Token) -> bool:
    compounds = overlay_of(snapshot).counts(compounds_holding(snapshot, token.word, None))
    return any(len(found.documents) for counts in compounds for found in counts)


def _tokens(analyzer: Analyzer, words: list[Word]) -> list[tuple[Word, Token]]:
    """Return each word's tokens, with offsets into that word. One call of the analyser finds them all."""
    starts = [0, *accumulate(len(word.text) + 1 for word in words)]
    tokens = analyzer.tokens("\n".join(word.text for word in words))
    places = [bisect_right(starts, token.start) - 1 for token in tokens]
    return [
        (words[place], token._replace(start=token.start - starts[place], end=token.end - starts[place]))
        for place, token in zip(places, tokens, strict=True)
    ]


def correct(reader: Reader, query: str, tree: Group) -> Correction | None:
    """Return the query with its slips mended, or None if it seems to have none."""
    snapshot = reader.snapshot
    words = [word for word in unquoted_words(tree) if not (word.is_prefix or word.is_exact or word.stand_ins)]
    if len(words) > _LONGEST_QUERY:
        return None
    tokens = _tokens(snapshot.analyzer, words)[: 2 * _LONGEST_QUERY]
    terms = list(dict.fromkeys(token.term for _, token in tokens if not token.is_stop))
    frequencies = dict(zip(terms, snapshot.locate(terms)[1].tolist(), strict=True))
    slips = []
    for word, token in tokens:
        if _is_typed_word(word.text, token) and (documents := frequencies[token.term]) <= _most_documents(
            snapshot
        ):
            speller = _Speller(reader, [term for term in terms if term != token.term and frequencies[term]])
            if not _is_in_a_compound(snapshot, token) and (meant := speller.meant(token, documents)):
                slips.append(_Slip(word, token, meant, documents))
    if not slips:
        return None
    mended: dict[Word, Word] = {}
    for word, token, meant, documents in reversed(slips):
        query = query[: word.start + token.start] + meant + query[word.start + token.end :]
        latest = mended.get(word, word)
        typed = (StandIn(token.word, meant, 1, was_typed=True),) if documents else ()
        text = latest.text[: token.start] + meant + latest.text[token.end :]
        mended[word] = replace(latest, text=text, stand_ins=latest.stand_ins + typed)
    notes = list(dict.fromkeys(map(_note, slips)))
    return Correction(
        map_words(tree, lambda word: mended.get(word, word)),
        query,
        notes,
        _holding_all(snapshot, frequencies),
    )


def _note(slip: _Slip) -> str:
    if not slip.documents:
        return f"No document has {slip.token.word!r}, so {slip.meant!r} was searched for."
    which = "one document has" if slip.documents == 1 else f"{slip.documents} documents have"
    return f"Only {which} {slip.token.word!r}, so {slip.meant!r} was searched for too."


def _holding_all(snapshot: Snapshot, frequencies: dict[str, int]) -> Longs:
    if not all(frequencies.values()):
        return np.zeros(0, np.int64)
    marks = [live.live for live in snapshot.segments]
    for term in frequencies:
        marks = [
            one & other
            for one, other in zip(marks, _weighed(snapshot, [term], [0, 1]).holding(), strict=True)
        ]
    return np.concatenate(
        [address_of(segment, np.flatnonzero(marked)) for segment, marked in enumerate(marks)]
    )
